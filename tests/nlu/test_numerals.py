import pytest
from hypothesis import given
from hypothesis import strategies as st

from annai import nlu

FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")


@pytest.fixture(scope="module")
def model(examples):
    plain = [example for example in examples if not example.spans]
    return nlu.train(plain, settings=nlu.Settings(measures=True))


def in_kanji(number):
    digits = "〇一二三四五六七八九"
    text = ""
    for size, unit in [(10**8, "億"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")]:
        count, number = divmod(number, size)
        if count:
            text += ("" if count == 1 and size < 10**4 else in_kanji(count)) + unit
    return text + (digits[number] if number else "")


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
def test_a_number_in_any_spelling_has_its_value(model, number):
    myriads, rest = divmod(number, 10_000)
    mixed = f"{myriads}万{rest or ''}" if myriads else str(rest)
    for numeral in (str(number), f"{number:,}", str(number).translate(FULL_WIDTH), mixed, in_kanji(number)):
        assert found(model, f"{numeral}円") == [(f"{numeral}円", number)]
