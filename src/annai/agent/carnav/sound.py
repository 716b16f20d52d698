"""Tasks that change the volume."""

import math
from dataclasses import replace

from annai.agent.carnav.adjusting import steps
from annai.agent.carnav.commands import SetVolume
from annai.agent.carnav.state import CarReply, CarRequest, task
from annai.agent.plugin import Reply

LOUDEST = 10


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
    wanted = _wanted(request, direction)
    if wanted is None:
        return Reply(f"音量は1から{LOUDEST}までです。今は{state.volume}です。")
    if wanted == 0:
        return _set(request, "音を消しました。", state.volume, muted=True)
    muted = state.muted and direction < 0
    if wanted == state.volume and muted == state.muted and wanted in (1, LOUDEST):
        return _set(
            request, f"音量はすでに{'最大' if wanted == LOUDEST else '最小'}です。", wanted, muted=muted
        )
    return _set(request, f"音量を{wanted}にしました。", wanted, muted=muted)


def _wanted(request: CarRequest, direction: int) -> int | None:
    """The level asked for (8に, 50%に) or stepped to (2つ上げて). None if there is no such level."""
    understanding = request.understanding
    change = steps(request)
    for entity in understanding.entities:
        if entity.entity in ("number", "percent") and not isinstance(entity.value, str):
            amount = entity.value * LOUDEST / 100 if entity.entity == "percent" else entity.value
            following = understanding.text[entity.end :].lstrip()
            if following.startswith(("に", "まで", "で", "へ")) or not following:
                return math.ceil(amount) if amount <= LOUDEST else None
            if following.startswith(("上", "下", "あげ", "さげ", "大き", "小さ", "だけ")):
                change = math.ceil(amount)
    return min(max(request.state.volume + direction * change, 1), LOUDEST)


def _set(request: CarRequest, text: str, volume: int, *, muted: bool) -> CarReply:
    return Reply(text, replace(request.state, volume=volume, muted=muted), [SetVolume(volume, muted)])
