"""What speech adds to a request: fillers, self-corrections and negation."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from annai.nlu.preprocess import Token, Utterance

# All patterns apply to folded text.
_FILLER = (
    r"(?:え[ーえ]+っ?とー?|えっとー?|えー+|あのー+|あのう|そのー+|うー+んと?|んー+と?|あー+|あ[っ、]|あの、"
    r"|ほら|なんだっけ|(?:お手数です|恐れ入ります|すみません|申し訳ありません|申し訳ないです)が)"
)
_REPLACEMENT = r"(?:(?:じゃ|では|で|や)(?:なくっ?て|なく|の[うー]て|ね[くぐ]て|ねえや|なかった)|もとい)"
_RETRACTION = (
    r"(?:(?:違|ちが)(?:う|った|います)|ちゃう(?:わ|ちゃう)?|(?:間違|まちが)(?:[えっ]た|えました)|訂正"
    r"|じゃない[やわ]?|いやいや|いや|いいえ|ううん|やっぱ[りし]?|やはり)"
)
_FILLERS = re.compile(_FILLER)
_DISMISSAL = re.compile(
    r"じゃなく|ではなく|やなく|やのうて|じゃのうて|なくても?いい|んでええ|より|、(?:いや|違う|ちがう|じゃない|やっぱ)"
    r"|[はも](?:もう)?(?:いい|ええ|よか|いら|要ら|不要|結構|けっこう|後で|あとで|そのまま|このまま)"
)
_REASON = re.compile("から(?!あげ|おけ)|けど|ので|のに|けん(?!さく)|さかい|ですが|し、|たら、|として、")
_OBJECTION = re.compile(
    "すぎ|過ぎ|やめ|止め|解除|終了|終わ|閉じ|切っ|邪魔|飽き|にくい|づらい|だと|と困|嫌|いやだ"
)
_CORRECTION = re.compile(f"{_REPLACEMENT}|{_RETRACTION}")
_FOLLOWING_CORRECTION = re.compile(
    rf"(?:{_FILLER}|[あ、。. ]|ごめん|すみません|に|へ|まで|は|を)*(?:{_CORRECTION.pattern})"
)
_OPENING = re.compile(rf"(?:{_FILLER}|\W|あ|ごめん|すみません|じゃあ|では|はい|うん|それは)*+")
_CLOSING = re.compile(
    r"(?:\W|の?(?:ほう|方|やつ|近く|ちかく|周辺|あたり|辺り)|(?:お願い|おねがい)(?:します)?|ください|にして|まで|です|って|がいい"
    r"|[だやでにへはかなよねのを])*+"
)
_LONGEST_PHRASE = 20
_PROHIBITION = re.compile(
    r"(?:ないで(?:おいて|いい|ほしい|欲しい)?|んといて|んとって|んで|なくて(?:も)?(?:いい|よい|良い|ええ|大丈夫|だいじょうぶ|結構|けっこう)"
    r"|ん(?:でも?|くても?)(?:ええ|いい|よか)|たくない|たくありません|(?<=し)(?:ない|ません)|(?<=[るすくうつむぶぐ])な"
    r"|[はも](?:いらない|要らない|いりません|要りません|不要|いらん))"
    r"(?:ください|下さい|くれ|もらえ(?:る|ますか)|です|だ|から|[よねなやわ。.!、])*$"
)
_ENGLISH_PROHIBITION = re.compile(
    r"(?:(?:please|no|wait|ok|actually)\W+)*(?:i )?(?:don['’]?t|do not|never)(?: want to)? "
    r"(?!forget|let|know|understand|mind|you|i |have|think|remember)(?P<verb>[a-z]+)"
)
_STOP = re.compile("(?:やめ|止め)(?:て|る|ます|た|と|よう|たい)[ぁ-ゖー。!]{0,7}$")
_REMOVAL = re.compile(
    "やめ|止|きゃんせる|消|削除|解[除約]|切|外|おふ|すとっぷ|終|いらな|要らな|不要|戻|静か|黙"
)
_COURTESY = re.compile(
    r"(?:(?:お願い|おねがい)(?:いた|致|でき|し)?|願い|いただ[けき]|頂[けき]|もら[えい]|貰え|くださ[いる]|下さい|くれ|ちょうだい|[ほ欲]しい)"
    r"(?:ま[すせ]|です|でしょう|たい|ない|へん|けど|[かんるねよなが]|\W)*$"
)
_LONGEST_ENDING = 24
_NEGATORS = frozenset({"ない", "無い", "ず", "へん"})
_LIGHT_VERBS = frozenset(
    {"為る", "居る", "有る", "下さる", "呉れる", "貰う", "頂く", "致す", "願う", "欲しい", "良い", "無い"}
)
CONTENT = frozenset({"名詞", "動詞", "形容詞", "形状詞"})


class Clauses(NamedTuple):
    """Positions in the folded text; 0 where there is no such clause."""

    dismissed: int
    """The end of what the speaker takes back or declines: Aじゃなくて, Aはいいから."""
    reason: int
    """The end of the reason that leads up to the request: Aだから."""
    objection: int
    """Where an objection to the preceding words starts: Aすぎ, Aやめて."""


def clauses(key: str) -> Clauses:
    before_last_words = max(len(key) - 4, 0)
    dismissed = reason = objection = 0
    for found in _DISMISSAL.finditer(key, 0, before_last_words):
        dismissed = found.end()
    for found in _REASON.finditer(key, 0, before_last_words):
        reason = found.end()
    for found in _OBJECTION.finditer(key):
        objection = found.start()
    return Clauses(dismissed, reason, objection)


def courtesy_start(key: str) -> int:
    """Where the closing formula of a request (お願いします) starts; the end of the text without one."""
    found = _COURTESY.search(key, max(len(key) - _LONGEST_ENDING, 2))
    return found.start() if found else len(key)


def without_fillers(utterance: Utterance) -> list[Token]:
    """The tokens without punctuation, and without fillers unless nothing else was said."""
    words = [token for token in utterance.tokens if token.word.pos != "記号"]
    kept = words
    for filler in _FILLERS.finditer(utterance.key):
        start, end = filler.span()
        kept = [token for token in kept if token.start < start or token.end > end]
    return kept or words


def is_retracted(utterance: Utterance, end: int) -> bool:
    """Whether a correction comes right after the words that end here, as in 横浜、あ、違う."""
    return _FOLLOWING_CORRECTION.match(utterance.key, end) is not None


def correction_end(utterance: Utterance) -> int:
    """Where the last self-correction (違う, じゃなくて) ends; 0 without one."""
    ends = [
        found.end()
        for found in _CORRECTION.finditer(utterance.key)
        if any(token.start == found.start() for token in utterance.tokens)
    ]
    return ends[-1] if ends else 0


def core(utterance: Utterance) -> range:
    """The tokens of a short answer without its wrapping: 新横浜 in あ、違う、新横浜でお願い."""
    key, tokens, start = utterance.key, utterance.tokens, correction_end(utterance)
    after = [index for index, token in enumerate(tokens) if token.start >= start]
    if not after or len(after) > _LONGEST_PHRASE:
        return range(0)
    first = max(
        (index for index in after if _OPENING.fullmatch(key, start, tokens[index].start)), default=after[0]
    )
    last = next(index for index in after if index >= first and _CLOSING.fullmatch(key, tokens[index].end))
    return range(first, last + 1)


def is_negated(tokens: Sequence[Token], index: int) -> bool:
    """Whether the auxiliaries after a word negate it: 聞こえない, 予約しません."""
    for token in tokens[index + 1 : index + 5]:
        word = token.word
        if word.lemma in _NEGATORS:
            return True
        if word.pos != "助動詞" and word.lemma not in ("為る", "居る"):
            break
    return False


def is_prohibition(utterance: Utterance) -> bool:
    """Whether the utterance ends by forbidding or declining something: 予約しないでください."""
    return _prohibition_start(utterance) is not None or _ENGLISH_PROHIBITION.match(utterance.key) is not None


def calls_off(key: str) -> bool:
    """Whether the text ends by calling something off: 送金はやめて."""
    return _STOP.search(key, max(len(key) - _LONGEST_ENDING, 0)) is not None


def speaks_of_removal(key: str) -> bool:
    return _REMOVAL.search(key) is not None


def final_predicate(utterance: Utterance) -> str:
    """The last word with a meaning of its own: 予約 in both 予約して and 予約しないで."""
    if english := _ENGLISH_PROHIBITION.match(utterance.key):
        return english["verb"]
    end = _prohibition_start(utterance) or len(utterance.key)
    for token in reversed(utterance.tokens):
        if token.start < end and token.word.pos in CONTENT and token.word.lemma not in _LIGHT_VERBS:
            return token.senses[0].entity if token.senses else token.word.lemma
    return ""


def _prohibition_start(utterance: Utterance) -> int | None:
    found = _PROHIBITION.search(utterance.key, max(len(utterance.key) - _LONGEST_ENDING, 0))
    if found is None:
        return None
    # 読んで ends like the Kansai せんで, but its ん is no negator.
    if found[0].startswith("んで"):
        negators = (token.start for token in utterance.tokens if token.word.lemma in _NEGATORS)
        return found.start() if found.start() in negators else None
    return found.start()
