import pytest
from hypothesis import given
from hypothesis import strategies as st

FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")


def found(model, text):
    return [(text[entity.start : entity.end], entity.value) for entity in model.parse(text).entities]


@pytest.mark.parametrize(
    ("text", "value"),
    [("3万5000円", 35_000), ("２．５万", 25_000), ("1億2500万", 125_000_000), ("二千五百円", 2500)],
)
def test_digits_with_kanji_units_are_one_span(model, text, value):
    assert found(model, text) == [(text, value)]


@pytest.mark.parametrize(
    ("spoken", "seconds"),
    [("さんぷん", 180), ("じゅうごふん", 900), ("にじかん", 7200), ("四十五秒", 45), ("７分", 420)],
)
def test_a_duration_is_read_in_seconds(model, spoken, seconds):
    assert found(model, f"タイマーを{spoken}") == [(spoken, seconds)]


@pytest.mark.parametrize("text", ["田中さん", "千葉の天気", "一旦こんにちは", "六本木へ行く"])
def test_a_word_that_looks_like_a_numeral_is_not_one(model, text):
    assert [value for _, value in found(model, text) if not isinstance(value, str)] == []


@given(st.integers(1, 999_999))
def test_a_number_in_digits_has_its_value(model, number):
    myriads, rest = divmod(number, 10_000)
    mixed = f"{myriads}万{rest or ''}" if myriads else str(rest)
    for numeral in (str(number), f"{number:,}", str(number).translate(FULL_WIDTH), mixed):
        assert found(model, f"{numeral}円") == [(f"{numeral}円", number)]
