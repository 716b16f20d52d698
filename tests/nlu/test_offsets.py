"""Spans are code points into the text as it was sent."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annai.errors import InputError, TooLongError
from annai.nlu import MAX_TEXT_LENGTH

AWKWARD = [*" \u3000\t\n\0\u200b\u0301\u3099\ufe0f\ud83d…⑫㍿￣İﬁ🍣", "ｶﾞ", "ﾊﾞｽ", "東京", "の", "3万", "a"]


def spans(understanding):
    return [(entity.entity, entity.start, entity.end) for entity in understanding.entities]


@pytest.mark.parametrize(
    ("text", "span"),
    [
        pytest.param("金沢の天気を教えて", ("place", 0, 2), id="touching tokens"),
        pytest.param("明日の札幌の天気", ("place", 3, 5), id="dictionary word in unspaced text"),
        pytest.param("えっと…⑫番の渋谷行き", ("place", 7, 9), id="NFKC lengthens the text"),
        pytest.param("ﾊﾞｽで行く", ("vehicle", 0, 3), id="half-width kana"),
        pytest.param("了解(￣ー￣)大阪へ行く", ("place", 7, 9), id="emoticon"),
        pytest.param("東京 から 京都 ", ("place", 6, 8), id="spaces"),
        pytest.param("明日\0大阪へ行く", ("place", 3, 5), id="NUL"),
        pytest.param("🍣を新宿で", ("place", 2, 4), id="emoji"),
        pytest.param("雨だ\ud83d大阪へ行く", ("place", 3, 5), id="lone surrogate"),
    ],
)
def test_span(model, text, span):
    assert span in spans(model.parse(text))


def test_a_dictionary_word_does_not_match_inside_another_word(model):
    for text in ("東京都", "東京都の天気を教えて"):
        assert "京都" not in [entity.value for entity in model.parse(text).entities]


def test_a_result_is_not_changed_by_the_next_call(model):
    first = model.parse("大阪へ行く")
    snapshot = repr((first, first.utterance))
    model.parse("ひらがな")
    assert repr((first, first.utterance)) == snapshot


def test_offsets_hold_at_the_length_limit(model):
    text = ("今日は晴れ。" * 3000)[: MAX_TEXT_LENGTH - 6] + "。札幌の天気"
    assert ("place", MAX_TEXT_LENGTH - 5, MAX_TEXT_LENGTH - 3) in spans(model.parse(text))


def test_text_past_the_limit_is_refused(model):
    with pytest.raises(TooLongError, match=f"{MAX_TEXT_LENGTH:,} characters"):
        model.parse("今日は晴れ。" * 3000)


@pytest.mark.parametrize("value", [None, 3, "天気".encode()])
def test_only_text_is_parsed(model, value):
    with pytest.raises(InputError, match=type(value).__name__):
        model.parse(value)


@given(st.lists(st.sampled_from(AWKWARD) | st.characters(), max_size=30).map("".join))
def test_any_text_gives_ordered_spans_inside_it(model, text):
    understanding = model.parse(text)
    assert understanding.text == text
    assert 0 <= understanding.intent.confidence <= 1
    starts = [entity.start for entity in understanding.entities]
    assert starts == sorted(starts)
    assert all(0 <= entity.start < entity.end <= len(text) for entity in understanding.entities)


@given(
    st.text(st.sampled_from(" \u3000\t\0\u200b\ufeff\ud83d"), max_size=8), st.sampled_from(["", "…", "🍣"])
)
def test_padding_only_shifts_a_span(model, blanks, symbol):
    text = f"{symbol}{blanks}明日の{blanks}札幌{blanks}の天気"
    assert [text[entity.start : entity.end] for entity in model.parse(text).entities] == ["札幌"]
