"""Tasks that change the volume."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from annai.agent.carnav.adjusting import steps
from annai.agent.carnav.commands import SetVolume
from annai.agent.carnav.state import CarReply, CarRequest, task
from annai.agent.plugin import Reply

LOUDEST = 10
_HALF = re.compile("(?:半分|はんぶん)(?:[にでく。]|$)")


@task("volume_up", label="音量を上げる操作", topic="sound", repeatable=True)
def volume_up(request: CarRequest) -> CarReply:
    return _adjust(request, +1)


@task("volume_down", label="音量を下げる操作", topic="sound", repeatable=True)
def volume_down(request: CarRequest) -> CarReply:
    return _adjust(request, -1)


@task("mute", label="消音", topic="sound")
def mute(request: CarRequest) -> CarReply:
    return _set(request, "音を消しました。", request.state.volume, muted=True)


@task("unmute", label="消音の解除", topic="sound")
def unmute(request: CarRequest) -> CarReply:
    text = (
        "音を戻しました。"
        if request.state.muted
        else f"音は消していません。音量は{request.state.volume}です。"
    )
    return _set(request, text, request.state.volume, muted=False)


def _adjust(request: CarRequest, direction: int) -> CarReply:
    state = request.state
    level = _stated_level(request)
    if level is not None and level > LOUDEST:
        return Reply(f"音量は1から{LOUDEST}までです。今は{state.volume}です。")
    if level == 0:
        return _set(request, "音を消しました。", state.volume, muted=True)
    wanted = level or min(max(state.volume + direction * _change(request), 1), LOUDEST)
    muted = state.muted and direction < 0 and level is None
    if wanted == state.volume and muted == state.muted and wanted in (1, LOUDEST):
        return _set(
            request, f"音量はすでに{'最大' if wanted == LOUDEST else '最小'}です。", wanted, muted=muted
        )
    return _set(request, f"音量を{wanted}にしました。", wanted, muted=muted)


def _stated_level(request: CarRequest) -> int | None:
    """The level in 8に, 50%に or 半分."""
    for amount, following in _amounts(request):
        if following.startswith(("に", "まで", "で", "へ")) or not following:
            return amount
    is_half = _HALF.search(request.opening.utterance.key)
    return math.ceil(request.state.volume / 2) if is_half else None


def _change(request: CarRequest) -> int:
    """The number of levels in 2上げて, 2つ上げて or 最大."""
    verbs = ("上", "下", "あげ", "さげ", "大き", "小さ", "だけ")
    return next(
        (amount for amount, following in _amounts(request) if following.startswith(verbs)), steps(request)
    )


def _amounts(request: CarRequest) -> Iterator[tuple[int, str]]:
    """Each number or percentage in levels, with the words after it."""
    for entity in request.opening.entities:
        if entity.entity in ("number", "percent") and not isinstance(entity.value, str):
            amount = entity.value * LOUDEST / 100 if entity.entity == "percent" else entity.value
            yield math.ceil(amount), request.opening.text[entity.end :].strip(" \u3000、。.!！")


def _set(request: CarRequest, text: str, volume: int, *, muted: bool) -> CarReply:
    return Reply(text, replace(request.state, volume=volume, muted=muted), [SetVolume(volume, muted)])
