"""Names, searches and the talk about their results."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annai.agent import Position
from annai.places.database import open_places
from annai.places.geometry import Line, distance_m
from annai.places.importing import import_places

STATION = (35.0108, 137.0132)


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("青葉台中央駅に行きたい", STATION),
        ("あおばだいちゅうおうえきに行きたい", STATION),
        ("青葉台中央駅西口まで", STATION),
        ("青葉台中央液に行きたい", STATION),
        ("はにわの里駅に行きたい", (36.1, 139.5)),
        ("青葉ゼンマイ博物館", (35, 137.0132)),
        ("宮崎の霧が原駅に行きたい", (32, 131.2)),
        ("渋谷区渋谷2-21-1に行きたい", (35.660, 139.708)),
        ("北海道森町駒ヶ岳に行きたい", (42.06, 140.6)),
        ("郵便番号150-0002に行って", (35.661, 139.706)),
        ("電話番号0565-00-0001に行って", (35.00018, 137.0044)),
        ("東京タワーに行きたい", (35.6586, 139.7454)),
    ],
)
def test_a_destination(driver, text, point):
    driver(text)
    assert driver.state.destination.point == pytest.approx(point)


@pytest.mark.parametrize("text", ["夢見野駅に行きたい", "郵便番号100-0001に行って", "青葉一丁目に行きたい"])
def test_what_is_not_in_the_data_gets_no_coordinates(driver, text):
    assert "位置のデータがない" in driver(text)


def test_part_of_a_name_is_confirmed(driver):
    assert driver("ゼンマイ博物館に行きたい") == "青葉ゼンマイ博物館のことですか？"
    driver("はい")
    assert driver.state.destination.name == "青葉ゼンマイ博物館"


def test_namesakes_are_settled_by_asking_or_by_distance(driver):
    assert "宮崎県の霧ヶ原駅" in driver("きりがはらえきに行きたい")
    driver("北海道のほう")
    assert driver.state.destination.point == (43.5, 142.5)
    driver.position = Position(32.1, 131.2)
    driver("霧ヶ原駅に行きたい")
    assert driver.state.destination.point == (32, 131.2)


def test_a_shop_named_after_an_everyday_word_changes_nothing(driver):
    assert driver("ありがとう") == "どういたしまして。"


def test_an_import_reaches_a_running_agent_and_the_parser(empty, agent, annai, car_with, tmp_path):
    (tmp_path / "mine.csv").write_text("name,lat,lon\nおばあちゃんの畑,35.5,139.5\n", "utf-8")
    import_places([tmp_path / "mine.csv"])
    car = car_with(agent)
    car("おばあちゃんの畑に行きたい")
    assert car.state.destination.point == (35.5, 139.5)
    assert annai("parse", "おばあちゃんの畑まで").rows[0]["entities"][0]["value"] == "おばあちゃんの畑"


def test_results_come_nearest_first_and_a_page_at_a_time(driver):
    assert "ローソンが北へ約180メートル" in driver("近くのコンビニ")
    assert driver.names == ["ローソン", "セブンイレブン 青葉店", "ファミリーマート"]
    driver("他には")
    assert driver.names == ["ローソン 北町店", "みどり屋"]
    assert driver("他には") == "ほかにコンビニは見つかりません。"
    driver("もっと近いところ")
    assert driver("もっと近いところ").startswith("これより近いところはありません。")
    driver("二番目")
    assert driver.state.destination.name == "セブンイレブン 青葉店"
    driver("違う、三番目")
    assert driver.state.destination.name == "ファミリーマート"


@pytest.mark.parametrize(
    ("texts", "first"),
    [
        (["ファミマある？"], "ファミリーマート"),
        (["近くの幕道"], "マクドナルド"),
        (["巻く道に行きたい"], "マクドナルド"),
        (["味噌ラーメンが食べたい"], "ラーメン白虎"),
        (["ハンバーガーが食べたい"], "マクドナルド"),
        (["駐車場を探して"], "駐車場"),
        (["ガソリンを入れたい"], "ガソリンスタンド"),
        (["青葉台中央駅の近くのコンビニ"], "みどり屋"),
        (["青葉台中央駅に行きたい", "目的地の近くのコンビニ"], "みどり屋"),
    ],
)
def test_a_search(driver, texts, first):
    driver(*texts)
    assert driver.names[0] == first


def test_a_search_along_the_way_leaves_out_what_is_behind(driver, town):
    driver.position = town(2.5, 0)
    driver("青葉ゼンマイ博物館に行きたい", "途中でご飯を食べたい")
    assert driver.names == ["ラーメン白虎"]


@pytest.mark.parametrize("choice", [["そこに寄って"], ["一番目", "そこに寄って"], ["一番目に寄って"]])
def test_calling_at_a_result_keeps_the_destination(driver, choice):
    driver("青葉台中央駅に行きたい", "近くのコンビニ", *choice)
    assert (driver.state.destination.name, [each.name for each in driver.state.waypoints]) == (
        "青葉台中央駅",
        ["ローソン"],
    )
    driver("経由地を消して")
    assert driver.state.waypoints == ()


def test_a_waypoint_in_the_same_breath(driver):
    driver("青葉ゼンマイ博物館を経由して青葉台中央駅に行きたい")
    assert [each.name for each in (*driver.state.waypoints, driver.state.destination)] == [
        "青葉ゼンマイ博物館",
        "青葉台中央駅",
    ]


def test_with_no_position_a_search_asks_where(driver):
    driver.position = None
    assert "どこの近く" in driver("コンビニを探して")
    driver("青葉台中央駅")
    assert driver.names[0] == "みどり屋"


def test_a_kind_with_no_data_says_so(driver):
    assert "データがない" in driver("銀行を探して")


def test_the_nearest_are_those_that_a_scan_finds(town):
    places = open_places()

    @given(st.floats(34, 36), st.floats(136, 138))
    def check(lat, lon):
        found = [each.metres for each in places.nearest(["#コンビニ"], (lat, lon), 3)]
        assert found
        assert (
            found
            == sorted(distance_m((lat, lon), site.point) for site in places.named("#コンビニ"))[: len(found)]
        )

    check()


@given(
    st.lists(st.tuples(st.floats(35, 35.05), st.floats(137, 137.05)), min_size=1, max_size=6), st.floats(0, 1)
)
def test_a_point_of_a_line_lies_on_it(points, share):
    line = Line(points)
    along = share * line.length_m
    foot = line.foot(line.at(along), along)
    assert foot.off_m < 1
    assert along - 1 <= foot.along_m <= line.length_m + 1


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("さっきの店に行って", "ラーメン白虎"),
        ("さっきの駅まで案内して", "青葉台中央駅"),
        ("そこに行って", "青葉ゼンマイ博物館"),
    ],
)
def test_an_earlier_place_is_recalled_by_its_kind(driver, text, name):
    for earlier in (
        "近くのラーメン屋",
        "青葉台中央駅に行きたい",
        "地図を拡大して",
        "青葉ゼンマイ博物館に行きたい",
        text,
    ):
        driver(earlier)
    assert driver.state.destination.name == name
