"""Raising a topic, telling more of it, and hearing what the user thinks of it."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from annai.agent.plugin import Command, Reply
from annai.agent.talk.state import TalkReply, TalkRequest, now_of, plugin, task
from annai.topics.grave import is_grave
from annai.topics.proposal.interests import Interests, words_of
from annai.topics.salience.tracking import mentions_in, remember, saliences
from annai.topics.words import content_words

if TYPE_CHECKING:
    from annai.agent.talk.stock import Stock
    from annai.topics.proposal.candidates import Candidate

_CHATTING = ("chitchat", "out_of_scope")
_TASTES = ("food",)
_ASKED_FOR = re.compile(
    r"(.+?)(?:の|って|とか)?(?:話|はなし|について|に関する|豆知識|雑学|うんちく|トリビア|ネタ|(?<=ニュース))"
)
_JUDGED = re.compile(r"(.+)(?:の話|には|は|って|とか|が|興味)")
_INSTEAD = re.compile("(.*)(?:以外|じゃなくて|ではなく|はもういい|はいいから|はやめて|より)(.*)")
_NO_SUBJECT = re.compile(
    "話|相手|暇|退屈|渋滞|別|ほか|続き|豆|知識|雑学|雑談|世間|興味|関心|好み|分野|気分|今後|眠気|運転|[小系類手]$"
)
_RELATIVES = re.compile("[父母娘妻夫兄姉弟妹親孫]|息子|旦那|祖[父母]|両親|友達|友人|上司|同僚|彼[氏女]")
_DISLIKE = re.compile("嫌い|きらい|苦手|にがて|好きじゃな|好きではな|興味[がはも]?(?:な|あり?ま)[いせく]")
_CLAUSE_END = re.compile("(?<=けど)|(?<=ですが)|[。、]")
_FOND = re.compile("好き|すき|趣味|はまって|ハマって|楽し")
_REMEMBERED_UTTERANCES = 5
_RECENT_WORDS = 5
_HEARD_WEIGHT, _FOND_WEIGHT, _MORE_WEIGHT, _LIKE_WEIGHT, _DISLIKE_WEIGHT = 0.5, 1.5, 0.4, 1.0, -1.0


@dataclass(frozen=True)
class ShowTopic(Command):
    id: str | int
    title: str
    link: str
    interests: tuple[str, ...]
    """The user's words that led to it."""
    trends: tuple[str, ...]


@task(
    "raise_topic",
    repeatable=True,
    after_lull=True,
    cues="次|つぎ|(?:他|ほか)には?|(?:それ)?知って[るた]よ?|.{0,4}(?:さっき|前に|もう)も?聞いたよ?",
)
def raise_topic(request: TalkRequest) -> TalkReply:
    from annai.agent.talk import speaking

    state, interests = request.state, Interests.from_json(request.profile)
    if request.is_lull and (interests.is_quiet or state.is_unanswered):
        return Reply("")
    if request.understanding.intent.name == "more":
        return tell_more(request)
    salient = list(saliences(state.recent).items())[:_RECENT_WORDS]
    recent = {word: weight / salient[0][1] for word, weight in salient if interests.words.get(word, 0) >= 0}
    instead = _INSTEAD.match(text := request.understanding.text)
    subject = _subject(_ASKED_FOR, instead[2] if instead else text)
    avoided = [*interests.banned, *(content_words(instead[1]) if instead else ())]
    pick_from = partial(
        current_stock().pick, interests, recent, avoided, f"{request.sender}{len(interests.told)}"
    )
    asked = pick_from(subject) if subject else None
    if not (pick := asked or pick_from([])):
        return Reply("" if request.is_lull else "いまお話しできる話題は、ひととおり話してしまいました。")
    candidate, reasons = pick
    if asked:
        text = speaking.opener(candidate)
    elif subject:
        text = f"{subject[-1]}の話は持ち合わせがないので、別の話をしますね。{speaking.opener(candidate)}"
    else:
        text = speaking.opening(candidate, reasons, set(recent), is_unprompted=request.is_lull)
    interests.told.append(candidate.key)
    interests.learn(subject, _LIKE_WEIGHT, now_of(request))
    interests.banned = [word for word in interests.banned if word not in subject]
    shown = ShowTopic(
        candidate.id, candidate.title, candidate.url, tuple(reasons.interests), tuple(reasons.trends)
    )
    following = replace(
        state, topic=candidate.key, sentences_told=0, is_unanswered=request.is_lull, recent=()
    )
    return Reply(text, following, [shown], profile=interests.to_json())


@task(
    "tell_more",
    repeatable=True,
    cues="なんで|どうして|なぜ|(?:本当|ほんとう?|まじ)[にで]?|それで|(?:うん){2,}",
)
def tell_more(request: TalkRequest) -> TalkReply:
    from annai.agent.talk import speaking

    state = request.state
    if not (candidate := current_stock().get(state.topic)):
        return Reply("何についてお話ししましょうか。「何か話して」と言ってください。")
    if not (rest := speaking.details(candidate)[state.sentences_told :]):
        return Reply("この話は、ここまでです。「次の話」と言っていただければ、別の話をします。")
    profile = _learned(request, candidate.subjects, _MORE_WEIGHT).to_json()
    return Reply(rest[0], replace(state, sentences_told=state.sentences_told + 1), profile=profile)


@task("like_topic", background=True, cues="へ[えぇー〜~]+|ほ[うー]|なるほどね?|すご[いー]ね?")
def like_topic(request: TalkRequest) -> TalkReply:
    """The page's picker gives the keys of the topics that were picked."""
    picked = [each for key in request.all("topic") if (each := current_stock().get(str(key)))]
    if not (liked := picked or _current(request)):
        return Reply("いいですね。")
    interests = _learned(request, [word for each in liked for word in each.subjects], _LIKE_WEIGHT)
    text = (
        "ありがとうございます。選んだものに近い話をしますね。"
        if picked
        else "よかったです。また似た話をしますね。"
    )
    return Reply(text, profile=interests.to_json())


@task("dislike_topic", cues="(?:もう)?やめて|もういいよ?")
def dislike_topic(request: TalkRequest) -> TalkReply:
    if not (words := _judged(request) or [word for each in _current(request) for word in each.subjects]):
        return Reply("そうなんですね。")
    interests = _learned(request, words, _DISLIKE_WEIGHT)
    text = "わかりました。こういう話は控えますね。"
    return Reply(text, replace(request.state, topic="", recent=()), profile=interests.to_json())


@task("drop_topic")
def drop_topic(request: TalkRequest) -> TalkReply:
    current = [] if (named := _judged(request)) else _current(request)
    if not (words := named or [word for each in current for word in _named_in(each)]):
        return Reply("わかりました。")
    interests = _learned(
        request, [*words, *(word for each in current for word in each.subjects)], _DISLIKE_WEIGHT
    )
    interests.banned = list(dict.fromkeys([*interests.banned, *words]))
    text = "失礼しました。この話はもうしません。"
    return Reply(text, replace(request.state, topic="", recent=()), profile=interests.to_json())


@plugin.on_turn
def listen(request: TalkRequest) -> TalkReply | None:
    """Commands say nothing about interests, but for what the user likes to eat."""
    state, understanding = request.state, request.understanding
    if state.is_unanswered:
        state = replace(state, is_unanswered=False)
    if understanding.intent.name in _CHATTING:
        return hear(request, understanding.text)
    if tastes := [str(each.value) for each in understanding.entities if each.entity in _TASTES]:
        return Reply(
            "", state, profile=_learned(request, words_of(" ".join(tastes)), _HEARD_WEIGHT).to_json()
        )
    return None if state is request.state else Reply("", state)


def hear(request: TalkRequest, text: str) -> TalkReply:
    """Bad news is no interest, and no time for the agent to speak first."""
    if is_grave(text):
        return Reply("", replace(request.state, recent=(), is_unanswered=True), profile=request.profile)
    interests, now = Interests.from_json(request.profile), now_of(request)
    for clause in _CLAUSE_END.split(text):
        weight = (
            _DISLIKE_WEIGHT
            if _DISLIKE.search(clause)
            else _FOND_WEIGHT
            if _FOND.search(clause)
            else _HEARD_WEIGHT
        )
        interests.learn(_things_in(clause), weight, now)
    mentions = [
        each._replace(word=words[-1]) for each in mentions_in(text) if (words := _things_in(each.word))
    ]
    recent = remember(request.state.recent, mentions, utterances=_REMEMBERED_UTTERANCES)
    return Reply("", replace(request.state, recent=recent, is_unanswered=False), profile=interests.to_json())


def _subject(pattern: re.Pattern[str], text: str) -> list[str]:
    """猫 in 「猫の話して」."""
    named = pattern.match(text.rpartition("、")[2]) or pattern.match(text)
    return _things_in(named[1]) if named else []


def _judged(request: TalkRequest) -> list[str]:
    return _subject(_JUDGED, request.understanding.text)


def _things_in(text: str) -> list[str]:
    return [
        word for word in content_words(text) if not (_NO_SUBJECT.match(word) or _RELATIVES.fullmatch(word))
    ]


def current_stock() -> "Stock":
    from annai.agent.talk.stock import stock  # most conversations never need it

    return stock()


def _current(request: TalkRequest) -> list["Candidate"]:
    candidate = current_stock().get(request.state.topic) if request.state.topic else None
    return [candidate] if candidate else []


def _named_in(candidate: "Candidate") -> list[str]:
    return content_words(candidate.title) or candidate.subjects


def _learned(request: TalkRequest, words: list[str], weight: float) -> Interests:
    """A dislike outweighs whatever liking there was."""
    interests = Interests.from_json(request.profile)
    if weight < 0:
        interests.words |= {word: min(interests.words[word], 0) for word in words if word in interests.words}
    interests.learn(words, weight, now_of(request))
    return interests
