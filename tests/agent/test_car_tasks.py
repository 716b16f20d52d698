"""What each of the car agent's tasks does in one turn."""

import re
from dataclasses import asdict
from urllib.parse import unquote

import pytest

from annai.agent import Position
from annai.agent.carnav import CarState, Place

START = CarState(
    destination=Place("出発前の目的地"),
    home=Place("我が家", 35.0, 139.0),
    orientation="north_up",
    view="normal",
)
# The task, what the driver says, fields of its command, and the field of the state that it changes.
TASKS = [
    ("set_destination", "名古屋城まで案内して", {"type": "start_guidance"}, "destination"),
    ("search_facility", "近くの郵便局を探して", {"kind": "facility", "keywords": ("郵便局",)}, "search"),
    ("search_parking", "近くの駐車場を探して", {"type": "search_places", "kind": "parking"}, "search"),
    ("search_fuel", "ガソリンスタンドを探して", {"kind": "fuel"}, "search"),
    ("search_restaurant", "うどんが食べたい", {"kind": "restaurant", "keywords": ("うどん",)}, "search"),
    ("search_cafe", "近くのカフェを探して", {"kind": "cafe"}, "search"),
    ("take_break", "そろそろ休憩したい", {"kind": "rest"}, "search"),
    ("traffic_info", "東名の渋滞情報を教えて", {"type": "show_traffic", "line": "東名高速道路"}, "panel"),
    ("go_home", "自宅に帰りたい", {"destination": asdict(START.home)}, "destination"),
    ("zoom_in", "地図を拡大して", {"type": "set_scale", "scale_m": 100}, "scale_m"),
    ("zoom_out", "地図を縮小して", {"type": "set_scale", "scale_m": 500}, "scale_m"),
    ("set_scale", "縮尺を2キロにして", {"type": "set_scale", "scale_m": 2000}, "scale_m"),
    ("volume_up", "音量を上げて", {"type": "set_volume", "volume": 6, "muted": False}, "volume"),
    ("volume_down", "音量を下げて", {"type": "set_volume", "volume": 4, "muted": False}, "volume"),
    ("mute", "ミュートにして", {"type": "set_volume", "volume": 5, "muted": True}, "muted"),
    ("heading_up", "進行方向を上にして", {"orientation": "heading_up"}, "orientation"),
    ("sky_view", "スカイビューにして", {"type": "set_view", "view": "sky"}, "view"),
    ("highway_mode", "ハイウェイモードにして", {"type": "set_view", "view": "highway"}, "view"),
    ("manual", "ナビの使い方を教えて", {"type": "show_manual"}, "panel"),
]  # fmt: skip
# These three need a turn before them.
UNDOING = [
    (
        "north_up",
        ["進行方向を上にして", "北を上にして"],
        {"type": "set_orientation", "orientation": "north_up"},
    ),
    ("normal_view", ["スカイビューにして", "通常の地図に戻して"], {"type": "set_view", "view": "normal"}),
    ("cancel_guidance", ["名古屋城まで案内して", "案内を中止して", "はい"], {"type": "stop_guidance"}),
]


@pytest.mark.parametrize(("task", "text", "fields", "changed"), TASKS, ids=[row[0] for row in TASKS])
def test_a_task_changes_state_and_gives_a_command(agent, chat_with, task, text, fields, changed):
    chat = chat_with(agent, carnav=START)
    turn = chat(text)
    (command,) = turn.commands
    assert turn.intent == task
    assert fields.items() <= command.as_json().items()
    assert getattr(chat.state, changed) != getattr(START, changed)


@pytest.mark.parametrize(("task", "texts", "command"), UNDOING, ids=[row[0] for row in UNDOING])
def test_a_task_undoes_another(drive, task, texts, command):
    turn = drive(*texts)
    assert (turn.intent, turn.as_json()["commands"]) == (task, [command])
    assert (drive.state.orientation, drive.state.view, drive.state.destination) == (
        "north_up",
        "normal",
        None,
    )


@pytest.mark.parametrize(
    "text",
    [
        "東京 タワー に 行き たい",
        "とうきょうたわーにいきたい",
        "えーと、あのー、東京タワーまでお願い",
        "東京ﾀﾜｰに行きたい",
        "名古屋城、あ、違う、東京タワーに行きたい",
    ],
)
def test_recogniser_text_reaches_the_same_place(drive, text):
    drive(text)
    place = drive.state.destination
    assert (place.name, place.lat, place.lon) == (
        "東京タワー",
        pytest.approx(35.66, abs=0.01),
        pytest.approx(139.75, abs=0.01),
    )


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("郵便番号100-0001に行きたい", "〒100-0001 東京都千代田区千代田"),
        ("電話番号0300001234に行きたい", "03-0000-1234"),
        ("港区芝公園四丁目に行きたい", "港区芝公園4丁目"),
        ("青空台記念病院に行きたい", "青空台記念病院"),
    ],
)
def test_coordinates_are_never_invented(drive, text, name):
    turn = drive(text)
    assert drive.state.destination == Place(name, None, None)
    assert "データがない" in turn.replies[0]
    assert name in unquote(turn.commands[0].url)


def test_an_unknown_postal_code_is_asked_again(drive):
    assert "見つかりません" in drive("郵便番号000-0001に行きたい").replies[0]
    assert drive.state.destination is None


def test_a_search_gives_a_link_and_invents_no_shop(drive):
    turn = drive("横浜駅の近くのマクドを探して")
    (command,) = turn.commands
    assert (command.keywords, command.near.name) == (("マクドナルド",), "横浜駅")
    assert "横浜駅 マクドナルド" in unquote(command.url)
    assert "データがない" in turn.replies[0]
    assert drive.state.results == ()


def test_a_distance_needs_the_position_and_is_called_straight(agent, chat_with, drive):
    assert not re.search(r"\d", drive("横浜駅に行きたい", "あとどれくらいで着く").replies[0])
    located = chat_with(agent, Position(35.681, 139.767))
    assert "直線で約27キロ" in located("横浜駅に行きたい", "あとどれくらいで着く").replies[0]


@pytest.mark.parametrize(
    ("texts", "volume", "muted"),
    [
        (["音量を8にして"], 8, False),
        (["音量を8にして", "音量を半分にして"], 4, False),
        (["音量を20にして"], 5, False),
        (["音量を2つ上げて"], 7, False),
        (["音量を最大にして", "音量を上げて"], 10, False),
        (["音量を最小にして", "音量を下げて"], 1, False),
        (["音量を上げて", "ミュートにして", "ミュートを解除して"], 6, False),
        (["ミュートにして", "音量を上げて"], 6, False),
        (["ミュートにして", "音量を下げて"], 4, True),
        (["ミュートにして", "音量を3にして"], 3, False),
    ],
)
def test_volume(drive, texts, volume, muted):
    drive(*texts)
    assert (drive.state.volume, drive.state.muted) == (volume, muted)


def test_zooming_stops_at_the_closest_scale(drive):
    assert "これ以上" in drive(*["地図を拡大して"] * 6).replies[0]
    assert drive.state.scale_m == 10


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("お母さんに電話をかけて", "電話には対応していません"),
        ("部長にメールを送って", "メッセージには対応していません"),
        ("明日の天気予報を教えて", "天気の情報には対応していません"),
        ("何か音楽をかけて", "ラジオの操作には対応していません"),
        ("おはようございます", "おはようございます"),
        ("どうもありがとう", "どういたしまして"),
        ("案内はやめないで", "そのまま"),
        ("地図を拡大しないで", "そのまま"),
        ("ぬぽげらむ", "分かりませんでした"),
        ("", "聞こえませんでした"),
    ],
)
def test_anything_else_is_answered_and_changes_nothing(agent, chat_with, text, reply):
    chat = chat_with(agent, carnav=START)
    turn = chat(text)
    assert reply in turn.replies[0]
    assert (turn.commands, chat.state) == ((), START)
