"""Tasks that change what the screen shows."""

from dataclasses import replace

from annai.agent.carnav import wording
from annai.agent.carnav.adjusting import steps
from annai.agent.carnav.commands import SetOrientation, SetScale, SetView, ShowManual
from annai.agent.carnav.state import CarReply, CarRequest, Orientation, View, task
from annai.agent.plugin import Reply, Slot

SCALES_M = (10, 25, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 200_000)


@task("zoom_in", label="地図の拡大", topic="map", repeatable=True)
def zoom_in(request: CarRequest) -> CarReply:
    return _zoom(request, [scale for scale in reversed(SCALES_M) if scale < request.state.scale_m], "拡大")


@task("zoom_out", label="地図の縮小", topic="map", repeatable=True)
def zoom_out(request: CarRequest) -> CarReply:
    return _zoom(request, [scale for scale in SCALES_M if scale > request.state.scale_m], "縮小")


@task("set_scale", label="縮尺の指定", slots=[Slot("scale", "縮尺は何メートルにしますか？")], topic="map")
def set_scale(request: CarRequest) -> CarReply:
    metres = request["scale"]
    if isinstance(metres, str) or not SCALES_M[0] <= metres <= SCALES_M[-1]:
        smallest, largest = wording.length(SCALES_M[0]), wording.length(SCALES_M[-1])
        return Reply(f"縮尺は{smallest}から{largest}までです。いくつにしますか？", ask="scale")
    return _scale(request, round(metres), f"縮尺を{wording.length(round(metres))}にしました。")


@task("north_up", label="ノースアップ", topic="map")
def north_up(request: CarRequest) -> CarReply:
    return _orient(request, "north_up", "北を上にしました。")


@task("heading_up", label="ヘディングアップ", topic="map")
def heading_up(request: CarRequest) -> CarReply:
    return _orient(request, "heading_up", "進行方向を上にしました。")


@task("sky_view", label="スカイビュー", topic="map")
def sky_view(request: CarRequest) -> CarReply:
    return _show(request, "sky", "スカイビューにしました。")


@task("highway_mode", label="ハイウェイモード", topic="map")
def highway_mode(request: CarRequest) -> CarReply:
    return _show(request, "highway", "ハイウェイモードにしました。")


@task("normal_view", label="通常の地図", topic="map")
def normal_view(request: CarRequest) -> CarReply:
    return _show(request, "normal", "通常の地図に戻しました。")


@task("manual", label="使い方の説明")
def manual(request: CarRequest) -> CarReply:
    text = "「東京駅に行きたい」「近くのコンビニ」「地図を拡大」「音量を下げて」のように話しかけてください。"
    return Reply(text, replace(request.state, panel="manual"), [ShowManual()])


def _zoom(request: CarRequest, beyond: list[int], verb: str) -> CarReply:
    if not beyond:
        return _scale(request, request.state.scale_m, f"これ以上は{verb}できません。")
    metres = beyond[: steps(request)][-1]
    return _scale(request, metres, f"{wording.length(metres)}の地図に{verb}しました。")


def _scale(request: CarRequest, metres: int, text: str) -> CarReply:
    return Reply(text, replace(request.state, scale_m=metres), [SetScale(metres)])


def _orient(request: CarRequest, orientation: Orientation, text: str) -> CarReply:
    return Reply(text, replace(request.state, orientation=orientation), [SetOrientation(orientation)])


def _show(request: CarRequest, view: View, text: str) -> CarReply:
    return Reply(text, replace(request.state, view=view, panel=None), [SetView(view)])
