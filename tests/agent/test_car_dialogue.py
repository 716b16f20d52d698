"""Drives that take several turns."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annai.agent import Position
from annai.agent.carnav import CarState, Place

HOME = CarState(home=Place("我が家", 35.0, 139.0))
IN_TOKYO, IN_HIROSHIMA = pytest.approx(139.5, abs=0.3), pytest.approx(133.2, abs=0.3)


def types(turn):
    return [command.type for command in turn.commands]


@pytest.mark.parametrize(
    ("texts", "name"),
    [
        (["目的地を設定して", "えーと、名古屋城"], "名古屋城"),
        (["目的地を設定して", "2", "名古屋城"], "名古屋城"),
        (["横浜に行きたい", "違う、新横浜"], "新横浜"),
        (["横浜に行きたい", "ありがとう", "違う、新横浜"], "新横浜"),
        (["名古屋城の近くの駐車場を探して", "そこに行く"], "名古屋城"),
        (["コンビニを探して", "そこに行く", "横浜駅"], "横浜駅"),
    ],
)
def test_the_destination_comes_from_context(drive, texts, name):
    assert types(drive(*texts)) == ["start_guidance"]
    assert drive.state.destination.name == name


@pytest.mark.parametrize(
    "answer", ["キャンセル", "中止", "やっぱりいい", "ぬぽげらむ", "2", "地図を拡大して"]
)
def test_an_answer_that_is_no_place_sets_no_destination(drive, answer):
    drive("目的地を設定して", answer)
    assert drive.state.destination is None


def test_asking_for_the_destination(drive):
    assert "設定されていません" in drive("目的地はどこ").replies[0]
    turn = drive("名古屋城に行きたい", "目的地はどこ")
    assert (turn.replies, turn.commands) == (("目的地は名古屋城です。",), ())


@pytest.mark.parametrize(
    ("answers", "lon", "prefecture"),
    [
        (["広島のほう"], IN_HIROSHIMA, "広島県"),
        (["一番目"], IN_TOKYO, "東京都"),
        (["三番目", "二番目"], IN_HIROSHIMA, "広島県"),
        (["広島のほう", "違う、東京のほう"], IN_TOKYO, "東京都"),
    ],
)
def test_namesakes_are_offered(drive, answers, lon, prefecture):
    assert types(drive("府中に行きたい")) == []
    assert [place.lon for place in drive.state.results] == [IN_TOKYO, IN_HIROSHIMA]
    assert f"{prefecture}の府中" in drive(*answers).replies[0]
    assert (drive.state.destination.name, drive.state.destination.lon) == ("府中", lon)
    assert drive.state.results == ()


def test_a_much_nearer_namesake_is_taken_without_asking(agent, chat_with):
    chat = chat_with(agent, Position(34.49, 133.36))
    chat("府中に行きたい")
    assert chat.state.destination.lon == IN_HIROSHIMA


@pytest.mark.parametrize(
    ("answer", "stops"),
    [
        ("はい", True),
        ("うん、お願い", True),
        ("案内を中止して", True),
        ("いいえ", False),
        ("やっぱりいい", False),
        ("やめないで", False),
        ("ぬぽげらむ", False),
        ("", False),
        ("音量を上げて", False),
    ],
)
def test_cancelling_needs_a_yes(drive, answer, stops):
    assert types(drive("名古屋城に行きたい", "案内を中止して")) == []
    assert ("stop_guidance" in types(drive(answer))) == stops
    assert (drive.state.destination is None) == stops


def test_cancelling_without_a_route_asks_nothing(drive):
    assert drive("案内を中止して").replies == ("今は案内していません。",)


def test_going_home_asks_where_it_is_once(drive):
    assert types(drive("家に帰りたい")) == []
    assert types(drive("横浜駅")) == ["set_home", "start_guidance"]
    assert types(drive("名古屋城に行きたい", "家に帰りたい")) == ["start_guidance"]
    assert drive.state.destination.name == drive.state.home.name == "横浜駅"


def test_correcting_a_new_home_changes_it(drive):
    drive("家に帰りたい", "横浜駅", "違う、品川駅")
    assert drive.state.destination.name == drive.state.home.name == "品川駅"


def test_correcting_the_way_home_leaves_the_home(agent, chat_with):
    chat = chat_with(agent, carnav=HOME)
    chat("家に帰りたい", "違う、品川駅")
    assert (chat.state.destination.name, chat.state.home) == ("品川駅", HOME.home)


def test_asking_where_home_is_starts_no_guidance(drive):
    turn = drive("自宅を横浜駅に登録して", "自宅はどこに登録されてる")
    assert (turn.replies, turn.commands) == (("自宅は横浜駅です。",), ())


def test_here_can_be_home_only_with_a_position(agent, chat_with, drive):
    assert "現在地が分かりません" in drive("ここを自宅に登録して").replies[0]
    assert drive.state.home is None
    located = chat_with(agent, Position(35.1, 139.1))
    located("ここを自宅に登録して")
    assert located.state.home == Place("自宅", 35.1, 139.1)


@pytest.mark.parametrize(
    ("texts", "scale_m", "volume"),
    [
        (["地図を拡大して", "もう少し"], 50, 5),
        (["音量を下げて", "ありがとう", "もう少し"], 200, 3),
        (["もう少し"], 200, 5),
        (["縮尺を変えて", "五百メートル"], 500, 5),
        (["縮尺を1メートルにして"], 200, 5),
        (["縮尺を1メートルにして", "1キロ"], 1000, 5),
    ],
)
def test_adjustments(drive, texts, scale_m, volume):
    drive(*texts)
    assert (drive.state.scale_m, drive.state.volume) == (scale_m, volume)


@pytest.mark.parametrize(
    ("texts", "scale_m", "volume"),
    [
        (["大きくして"], 200, 5),
        (["大きくして", "一番目"], 100, 5),
        (["大きくして", "2"], 200, 6),
        (["大きくして", "音量のほう"], 200, 6),
        (["音量を下げて", "大きくして"], 200, 5),
        (["地図を縮小して", "大きくして"], 200, 5),
    ],
)
def test_two_close_tasks_are_settled_by_a_choice_or_by_the_topic(torn, texts, scale_m, volume):
    chat = torn("大きくして", zoom_in=0.5, volume_up=0.45)
    chat(*texts)
    assert (chat.state.scale_m, chat.state.volume) == (scale_m, volume)


def test_a_search_asks_what_to_look_for(drive):
    assert types(drive("近くの施設を探して")) == []
    assert drive("銀行").commands[0].keywords == ("銀行",)


def test_a_corrected_search_keeps_its_area(drive):
    (command,) = drive("名古屋城に行きたい", "目的地の近くのコンビニを探して", "違う、銀行").commands
    assert (command.keywords, command.near.name) == (("銀行",), "名古屋城")


def test_a_search_keeps_its_subject_through_a_choice(drive):
    (command,) = drive("府中の近くで充電できるスタンドを探して", "広島のほう").commands
    assert (command.keywords, command.near.lon) == (("充電スタンド",), IN_HIROSHIMA)


LINES = [
    "名古屋城に行きたい", "府中に行きたい", "目的地を設定して", "横浜駅", "違う、新横浜", "広島のほう",
    "案内を中止して", "はい", "いいえ", "家に帰りたい", "ここを自宅に登録して", "自宅はどこ", "そこに行く",
    "コンビニを探して", "渋滞してる？", "大きくして", "もう少し", "縮尺を変えて", "500", "0メートル",
    "地図を縮小して", "音量を最大にして", "音量を0にして", "ミュートにして", "もう一度言って", "ありがとう",
    "二番目",
]  # fmt: skip


@given(
    st.lists(st.sampled_from(LINES) | st.text(max_size=6), max_size=25),
    st.sampled_from([None, Position(35.681, 139.767)]),
)
def test_a_head_unit_that_obeys_the_commands_agrees_with_the_state(agent, chat_with, texts, position):
    chat = chat_with(agent, position)
    unit = {"destination": None, "home": None, "volume": 5, "muted": False, "scale_m": 200}
    for text in texts:
        last_reply = chat.conversation.last_reply
        turn = chat(text)
        row = json.loads(json.dumps(turn.as_json()))
        for command in row["commands"]:
            unit |= {name: value for name, value in command.items() if name in unit}
            if command["type"] == "stop_guidance":
                assert last_reply.endswith("中止しますか？")
                unit["destination"] = None
        assert turn.error is None or "\ufffd" in text
        assert all(row["replies"])
        assert unit.items() <= row["state"].items()
        assert 1 <= unit["volume"] <= 10
        assert 10 <= unit["scale_m"] <= 200_000
