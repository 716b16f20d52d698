"""The user's say over small talk: whether there is any, and what is known of their interests."""

import zlib
from dataclasses import dataclass, replace

from annai.agent.plugin import Command, Reply
from annai.agent.talk.state import Talk, TalkReply, TalkRequest, task
from annai.agent.talk.telling import current_stock
from annai.topics.proposal.interests import Interests

_SPOKEN, _SHOWN, _OFFERED = 5, 20, 24


@dataclass(frozen=True)
class Offer:
    key: str
    title: str
    category: str


@dataclass(frozen=True)
class ShowInterests(Command):
    interests: tuple[str, ...]
    topics: tuple[Offer, ...]
    """To pick from. Send their keys as `/like_topic{"topic": [...]}`."""


@task("show_interests")
def show_interests(request: TalkRequest) -> TalkReply:
    interests = Interests.from_json(request.profile)
    words, seed = interests.strongest(_SHOWN), zlib.crc32(request.profile.encode())
    shuffled = sorted(current_stock().candidates, key=lambda each: zlib.crc32(each.key.encode(), seed))
    # One from each category, and some of those that have none.
    varied = {each.category or each.key[0]: each for each in shuffled if each.title}.values()
    offers = [
        Offer(each.key, each.title, each.category)
        for each in varied
        if set(each.words).isdisjoint(interests.banned)
    ]
    text = (
        f"{'、'.join(words[:_SPOKEN])}などに興味がおありだと思っています。"
        if words
        else "まだ、よく存じ上げません。好きなものの話を聞かせてください。"
    )
    return Reply(text, commands=[ShowInterests(tuple(words), tuple(offers[:_OFFERED]))])


@task("forget_interests", confirm="覚えている興味や好みを、すべて消しますか？")
def forget_interests(request: TalkRequest) -> TalkReply:
    return Reply("興味や好みの記録を消しました。", Talk(), profile="")


@task("stop_talk")
def stop_talk(request: TalkRequest) -> TalkReply:
    quiet = replace(Interests.from_json(request.profile), is_quiet=True)
    return Reply(
        "わかりました。こちらからは雑談しません。", replace(request.state, topic=""), profile=quiet.to_json()
    )


@task("start_talk")
def start_talk(request: TalkRequest) -> TalkReply:
    talkative = replace(Interests.from_json(request.profile), is_quiet=False)
    return Reply("はい。ときどき、お話ししますね。", profile=talkative.to_json())
