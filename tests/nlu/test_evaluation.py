import pytest
from hypothesis import given
from hypothesis import strategies as st

from annai import nlu
from annai.corpora import Example
from annai.errors import InputError
from annai.nlu.evaluation.folds import fold_numbers


def test_each_figure_counts_what_it_says(model):
    result = nlu.evaluate(
        model,
        [
            Example.from_markup("[金沢](place)の天気を教えて", "weather"),
            Example.from_markup("[大阪へ](place)行く", "travel"),
            Example.from_markup("電気をつけて", "greet"),
            Example.from_markup("こんにちは", "greet"),
            Example.from_markup("ぬぽげらむ", "out_of_scope"),
            Example.from_markup("予約して", "out_of_scope"),
        ],
    )
    assert (result.examples, result.intent_accuracy, result.slot_f1, result.exact_match) == (
        6,
        0.75,
        0.5,
        0.5,
    )
    assert (result.rejection.in_scope, result.rejection.out_of_scope_recall) == (4, 0.5)
    assert (result.intents["greet"].precision, result.intents["greet"].recall) == (1, 0.5)
    assert result.confusions == [{"intent": "greet", "predicted": "lights", "count": 1}]
    assert [error.example.text for error in result.errors] == ["大阪へ行く", "電気をつけて", "予約して"]


def test_intent_accuracy_comes_before_rejection(examples):
    strict = nlu.train(examples, settings=nlu.Settings(rejection=nlu.Rejection(threshold=1.1)))
    result = nlu.evaluate(strict, [Example("電気をつけて", "lights")])
    assert (result.intent_accuracy, result.rejection.in_scope_accuracy) == (1, 0)


def test_data_without_spans_has_no_slot_figure(model):
    result = nlu.evaluate(model, [Example("金沢の天気を教えて", "weather")])
    assert (result.slot_f1, result.exact_match) == (None, 1)


def test_cross_validation_never_tests_on_a_training_text():
    # The labels are arbitrary, so only a leak could predict them.
    texts = [f"{first}{second}" for first in "山川海空森" for second in "田中村井本原"]
    examples = [Example(text, "ab"[(index // 6 + index) % 2]) for index, text in enumerate(texts)] * 3
    result = nlu.cross_validate(examples, 3)
    assert result.examples == len(examples)
    assert result.intent_accuracy < 0.6
    assert nlu.evaluate(nlu.train(examples), examples).intent_accuracy > 0.9


def test_more_folds_than_texts_are_refused():
    with pytest.raises(InputError, match="5 folds of 2"):
        nlu.cross_validate([Example("はい", "yes"), Example("いいえ", "no")])


@given(st.lists(st.sampled_from("abc"), min_size=5), st.integers(2, 5), st.integers(0, 9))
def test_folds_share_each_intent_evenly(intents, folds, seed):
    numbers = fold_numbers([Example(str(index), name) for index, name in enumerate(intents)], folds, seed)
    for intent in set(intents):
        own = [number for number, name in zip(numbers, intents, strict=True) if name == intent]
        sizes = [own.count(fold) for fold in range(folds)]
        assert max(sizes) - min(sizes) <= 1
