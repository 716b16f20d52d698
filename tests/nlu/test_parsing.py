import pytest

from annai import nlu
from annai.errors import ModelError


def meaning(understanding):
    return understanding.intent.name, [(entity.entity, entity.value) for entity in understanding.entities]


@pytest.mark.parametrize(
    "text", ["電気 を つけ て", "電気を、つけて", "えーと、電気をつけて", "でんきをつけて"]
)
def test_recogniser_habits_do_not_change_the_intent(model, text):
    assert meaning(model.parse(text)) == ("lights", [])


def test_spaces_between_words_change_nothing(model):
    spaced, plain = model.parse("明日 の 札幌 の 天気"), model.parse("明日の札幌の天気")
    assert meaning(spaced) == meaning(plain) == ("weather", [("place", "札幌")])
    assert spaced.intent.confidence == pytest.approx(plain.intent.confidence)


def test_a_latin_value_keeps_its_spaces_and_case(model):
    assert meaning(model.parse("Let It Beをかけて")) == ("play", [("song", "Let It Be")])


def test_a_dictionary_name_needs_no_example(model):
    assert meaning(model.parse("那覇の天気")) == ("weather", [("place", "那覇")])


@pytest.mark.parametrize("variant", ["関空", "カンクウ", "ｶﾝｸｳ"])
def test_a_variant_gives_the_canonical_name(model, variant):
    assert meaning(model.parse(f"{variant}へ行く")) == ("travel", [("place", "関西国際空港")])


def test_a_self_correction_keeps_only_the_new_name(model):
    assert meaning(model.parse("大阪じゃなくて金沢の天気を教えて")) == ("weather", [("place", "金沢")])


@pytest.mark.parametrize("text", ["ぬぽげらむ", "", "  ", "。。。", "\0"])
def test_noise_is_rejected(model, text):
    understanding = model.parse(text)
    assert understanding.rejected
    assert understanding.intent.name == "nlu_fallback"
    assert understanding.intent.confidence < 0.3 < model.parse("こんにちは").intent.confidence


@pytest.mark.parametrize("text", ["予約しないでください", "予約しなくていい", "予約せんといて"])
def test_a_negated_request_loses_its_intent(model, text):
    understanding = model.parse(text)
    assert understanding.negated
    assert understanding.intent.name != "book"


def test_the_ranking_is_best_first(model):
    understanding = model.parse("予約してください")
    confidences = [intent.confidence for intent in understanding.ranking]
    assert understanding.ranking[0] == understanding.intent
    assert understanding.intent.name == "book"
    assert confidences == sorted(confidences, reverse=True)
    assert sum(confidences) <= 1.001


def test_the_threshold_decides_rejection(examples, entries):
    strict = nlu.train(examples, entries, settings=nlu.Settings(rejection=nlu.Rejection(threshold=1.1)))
    understanding = strict.parse("電気をつけて")
    assert understanding.rejected
    assert understanding.ranking[0].name == "lights"


def test_training_needs_two_intents(examples):
    with pytest.raises(ModelError, match="two intents"):
        nlu.train([example for example in examples if example.intent == "greet"])
