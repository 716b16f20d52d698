"""The keys under which names are compared: by their letters, and by their sound."""

import re
import unicodedata
from itertools import islice, product

from annai.nlu.morphemes import morphemes, readings_of
from annai.nlu.normalize import key_of, normalize

KANJI = re.compile("[一-鿿々]")

_IGNORED = re.compile(r"[\s・･'’.,、。!?\"#@~]|(?<!\d)-|-(?!\d)")
_JOINERS = re.compile("(?<=[一-鿿])(?:([ゖゕが])|之)(?=[一-鿿])")
_COUNTED = re.compile(
    "(?:(?<=第)|(?=[一二三四五六七八九十]+(?:丁目|条|番町)))([一二三四五六七八九]?十)?([一二三四五六七八九]?)"
)
_DIGITS = "一二三四五六七八九"
_PLAIN_KANA = str.maketrans("ぁぃぅぇぉゐゑを", "あいうえおいえお", "ーっ\u3099\u309a")
_LONG_VOWELS = re.compile(
    "(?<=[おこそとのほもよろょ])[うお]+|(?<=[うくすつぬふむゆるゅ])う+|(?<=[えけせてねへめれ])[いえ]+"
)
_MAX_READINGS = 48


def name_key(name: str) -> str:
    """Width, case, kana script and punctuation aside. 霞ヶ関 is 霞が関, and 三丁目 is 3丁目."""
    key = _IGNORED.sub("", key_of(name))
    key = _JOINERS.sub(lambda found: "け" if found[1] else "の", key)
    return (
        _COUNTED.sub(_in_digits, key) if "丁目" in key or "条" in key or "番町" in key or "第" in key else key
    )


def sound_key(reading: str) -> str:
    """Without the voicing and the lengths that recognisers and dictionaries disagree on."""
    kana = unicodedata.normalize("NFD", reading.replace("ぢ", "じ").replace("づ", "ず")).translate(
        _PLAIN_KANA
    )
    return _LONG_VOWELS.sub("", kana)


def reading_of(name: str) -> str:
    """UniDic's best guess."""
    if not KANJI.search(name):
        return name_key(name)
    return name_key("".join([word.reading for word in morphemes(normalize(name).text)]))


def sounds_of(text: str) -> list[str]:
    """How a recogniser's spelling may have sounded, likeliest first: 巻く道 may be まくどう."""
    words = morphemes(normalize(text).text)
    choices = [
        dict.fromkeys([word.reading, *readings_of(word.surface)])
        if KANJI.search(word.surface)
        else [word.surface]
        for word in words
    ]
    readings = ("".join(parts) for parts in islice(product(*choices), _MAX_READINGS))
    return list(dict.fromkeys(sound_key(name_key(reading)) for reading in readings))


def phone_key(number: str) -> str:
    """The digits as they are dialled in Japan."""
    written = unicodedata.normalize("NFKC", number).strip()
    digits = re.sub(r"\D", "", written)
    if written.startswith("+81"):
        return "0" + digits[2:].lstrip("0")
    # A spreadsheet drops the leading zero.
    return "0" + digits if len(digits) in (9, 10) and digits[0] != "0" else digits


def _in_digits(found: re.Match[str]) -> str:
    tens, ones = found[1] or "", found[2]
    value = (10 * (_DIGITS.index(tens[0]) + 1 if len(tens) > 1 else len(tens))) + (
        _DIGITS.index(ones) + 1 if ones else 0
    )
    return str(value) if value else ""
