"""Waypoints, and requests that are easily taken for others."""

import json

import pytest

from annai.agent import Position
from annai.places.database import open_places
from annai.places.importing import import_places
from annai.places.records import Rank

TWO_STOPS = ("横浜駅に行きたい", "川崎駅に寄って", "品川駅を通って")


@pytest.fixture
def car(agent, car_with, empty):
    return car_with(agent, Position(35.658, 139.7016))


def stops(car):
    return [place.name for place in car.state.waypoints]


def imported(path, text):
    path.write_text(text, encoding="utf-8")
    import_places([path])


@pytest.mark.parametrize(
    ("said", "left"),
    [
        (["経由地はどこ"], ["品川駅", "川崎駅"]),
        (["経由地を消して"], ["品川駅", "川崎駅"]),
        (["経由地を消して", "二番目"], ["品川駅"]),
        (["川崎は寄らなくていい"], ["品川駅"]),
        (["川崎は寄らなくていい", "新宿は寄らなくていい"], ["品川駅"]),
        (["最初の経由地を消して"], ["川崎駅"]),
        (["経由地を全部消して"], []),
        (["横浜には行きたくない"], ["品川駅", "川崎駅"]),
    ],
)
def test_only_the_stop_that_is_meant_is_dropped(car, said, left):
    car(*TWO_STOPS, *said)
    assert (stops(car), car.state.destination.name) == (left, "横浜駅")


def test_stops_named_with_the_destination(car):
    car("川崎駅と横浜駅を経由して鎌倉へ")
    assert stops(car) == ["川崎駅", "横浜駅"]
    car("自宅を大宮駅に登録して", "品川駅に寄ってから家に帰る")
    assert (stops(car), car.state.destination) == (["品川駅"], car.state.home)
    car("高速を使わずに横浜駅に行って", "家に寄って")
    assert (stops(car), car.state.destination.name, car.state.avoid_tolls) == (["大宮駅"], "横浜駅", True)


def test_a_result_taken_as_a_stop_keeps_the_earlier_stops(driver):
    driver("青葉台中央駅に行きたい", "青葉こもれび公園に寄って", "近くのコンビニ", "二番目", "そこに寄って")
    assert (len(stops(driver)), driver.state.destination.name) == (2, "青葉台中央駅")


def test_others_are_those_not_yet_offered_wherever_the_car_is(driver, town):
    driver("近くのコンビニ")
    first = set(driver.state.results)
    driver.position = town(6, 6)
    driver("他には")
    assert len(first | set(driver.state.results)) == 5


def test_anothers_home_is_not_the_drivers(car, tmp_path):
    assert "実家はどこですか" in car("自宅を川崎駅に登録して", "実家に行きたい")
    car("大宮駅")
    assert (car.state.home.name, car.state.destination.name) == ("川崎駅", "大宮駅")
    imported(
        tmp_path / "own.csv",
        "顧客名,緯度（度）,経度（度）,電話\n実家,35.1,139,\n第2倉庫,35.2,139,312345678\n空,35,,\n",
    )
    for text, lat in (
        ("実家に行きたい", 35.1),
        ("第二倉庫に行きたい", 35.2),
        ("電話番号03-1234-5678に行きたい", 35.2),
    ):
        car("横浜駅に行きたい", text)
        assert car.state.destination.lat == lat


def test_an_ordinal_is_not_part_of_a_name(car, tmp_path):
    rows = "本屋 駅前店,35.659,139.7016,コンビニ\n本屋 道玄坂1丁目店,35.660,139.7016,コンビニ\n"
    imported(tmp_path / "shops.csv", f"name,Y,X,kind\n{rows}")
    car("近くのコンビニ", "一番目")
    assert car.state.destination.lat == 35.659


def test_a_prefecture_is_known_by_its_short_name(car, tmp_path):
    imported(tmp_path / "pref.csv", "pref,prefkana,lat,lng\n香川県,かがわけん,34.34,134.04\n")
    assert car("香川に行きたい").startswith("香川県を目的地に")
    header = "name,original_name,name_kana,lat,lng,prefecture,closed"
    imported(tmp_path / "station.csv", f"{header}\n香川,香川,かがわ,35.35,139.40,14,0\n")
    assert "どちらですか" in car("香川に行きたい")


def test_features_of_an_unknown_kind_are_the_users_own(empty, tmp_path):
    feature = {"properties": {"name": "青空商事", "type": "顧客"}, "geometry": {"coordinates": [139, 35]}}
    imported(tmp_path / "list.geojson", json.dumps({"features": [feature]}))
    assert [site.rank for site in open_places().named("青空商事")] == [Rank.OWN]
