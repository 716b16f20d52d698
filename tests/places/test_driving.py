"""Routes and guidance, on Valhalla itself. It needs Python 3.12 or newer."""

import json
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from annai.agent import Message, Plugin, Position, load_agent
from annai.agent.carnav.traffic import Incident
from annai.places import tiles
from annai.places.database import open_places
from annai.places.routing import URL_VARIABLE

needs_valhalla = pytest.mark.skipif(not tiles.can_build(), reason="needs annai[routing]")


def drive(car, step_m=15):
    """Follow the route to its end. Gives each announcement with how far along it came."""
    line, said = car.state.route.line, []
    for metres in range(0, int(line.length_m) + step_m, step_m):
        if text := car.move(line.at(metres)):
            said.append((metres, text, car.turn.commands[0].type))
    return said


@needs_valhalla
def test_a_route_has_its_distance_arrival_time_and_first_step(driver):
    text = driver("青葉台中央駅に行きたい", time=datetime(2027, 1, 1, 23, 59))
    assert "道のり約2.4キロ" in text
    assert "0時" in text
    assert text.endswith("方向です。")
    assert "約2.4キロ" in driver("あとどれくらい")
    assert "左方向" in driver("次はどっち")
    assert (
        driver.agent.restore(json.loads(json.dumps(driver.agent.dump(driver.conversation))))
        == driver.conversation
    )


@needs_valhalla
def test_each_turn_is_announced_in_time_and_then_the_arrival(driver):
    driver("青葉台中央駅に行きたい", "近くのマクドナルド", "そこに寄って")
    steps = driver.state.route.steps
    said = drive(driver)
    for step in steps:
        if step.turn in ("left", "right") and step.at_m > 60:
            assert any(30 <= step.at_m - metres <= 400 and step.text in text for metres, text, _ in said)
    arrivals = [text.partition("続いて")[0] for _, text, command in said if command == "arrive"]
    assert arrivals == [
        "経由地のマクドナルドに着きました。案内を続けます。",
        "青葉台中央駅の近くに到着しました。案内を終了します。",
    ]
    assert "show_route" not in [command for *_, command in said]
    assert driver.state.destination is None


@needs_valhalla
def test_one_stray_fix_is_forgiven_and_a_wrong_turn_is_rerouted(driver, town):
    driver("青葉ゼンマイ博物館まで下道で行きたい", "案内をやめて")
    before = driver.state.route
    assert [driver.move(town(*point)) for point in ((1, 0.3), (1.1, 0), (1, 0.3))] == [""] * 3
    assert driver.state.route == before
    assert driver.move(town(1, 0.4)).startswith("ルートを外れました。新しいルートで")
    assert driver("はい") == "案内を中止しました。"


@needs_valhalla
def test_avoiding_tolls(driver):
    assert "有料道路を通ります" in driver("青葉ゼンマイ博物館に行きたい")
    assert "有料道路は通りません" in driver("高速は使わないで")
    assert not driver.state.route.has_toll
    assert "avoid=tolls" in driver.turn.commands[0].url
    driver("やっぱり高速で行って")
    assert driver.state.route.has_toll


@needs_valhalla
def test_a_point_outside_the_roads_gives_no_route(driver, town):
    assert "範囲外" in driver("東京タワーに行きたい")
    driver.position = town(-1.5, 0)
    assert "範囲外" in driver("青葉台中央駅に行きたい")
    assert driver.state.route is None
    assert driver.move(town(0, 0)).startswith("ルートで案内します。")
    assert "範囲外" in driver.move(town(-9, 0))
    assert driver.move(town(-12, 0)) == ""


@pytest.fixture
def router(town, monkeypatch):
    """Valhalla behind HTTP, answering as its service does. `ignores_cutoff` makes it an old version."""
    import valhalla

    actor = valhalla.Actor(tiles.config(open_places().tiles()))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            for location in request["locations"] * server.ignores_cutoff:
                del location["search_cutoff"]
            try:
                status, answer = 200, actor.route(request)
            except valhalla.ValhallaError as error:
                status, answer = error.http_code, {"error_code": error.code, "error": error.message}
            self.send_response(status if self.path == "/route?api_key=k" else 404)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.ignores_cutoff = False
        monkeypatch.setenv(URL_VARIABLE, f"http://127.0.0.1:{server.server_port}/?api_key=k")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@needs_valhalla
@pytest.mark.parametrize("ignores_cutoff", [False, True])
def test_a_router_at_a_url(driver, router, town, ignores_cutoff):
    router.ignores_cutoff = ignores_cutoff
    assert "道のり約2.4キロ" in driver("青葉台中央駅に行きたい")
    driver.position = town(-9, 0)
    assert "範囲外" in driver("青葉台中央駅に行きたい")


def test_a_router_that_is_down_leaves_the_straight_line(town, annai):
    lines = ["青葉台中央駅に行きたい", "@35.0108,137.0131"]
    run = annai("chat", "--json", "--at", "35,137", "--router", "http://127.0.0.1:1/?key=secret", stdin=lines)
    assert run.rows[0]["replies"][0].endswith("ルート検索につながりません。直線で約1.7キロです。")
    assert "secret" not in run.stderr
    assert [command["type"] for command in run.rows[1]["commands"]] == ["arrive", "stop_guidance"]


def test_traffic_comes_from_a_provider(driver, car_with):
    class Provider:
        def incidents(self, *, near, road, route):
            return [Incident(f"{road}で事故です", near)] if road else []

    assert "データは持っていません" in driver("渋滞してる？")
    car = car_with(
        load_agent(plugins=[Plugin("roads", None, services={"traffic": Provider()})]), Position(35, 137)
    )
    assert car("東名は混んでる？") == "東名高速道路で事故です。"
    assert car.turn.commands[1].places[0].point == (35, 137)
    assert car("渋滞してる？") == "渋滞の情報はありません。"


@needs_valhalla
def test_a_stop_that_has_been_reached_is_not_announced_again(driver):
    driver("青葉ゼンマイ博物館に行きたい", "近くのマクドナルド", "そこに寄って")
    said = [text for _, text, _ in drive(driver, step_m=4)]
    assert [text for text in said if "経由地" in text][-1].startswith("経由地のマクドナルドに着きました")
    assert all(text.count("まもなく") < 2 for text in said)


@needs_valhalla
def test_small_talk_waits_for_a_long_stretch_with_no_turn(driver):
    driver("青葉台中央駅に行きたい")
    route, spoke = driver.state.route, {}
    # The first 1.2 km are a toll road that takes 41 s, and the rest takes 89 s.
    for passed in (100, 1300, 2200):
        position = Position(*route.line.at(passed))
        spoke[passed] = bool(
            driver.agent.turn(driver.conversation, Message("", position, is_lull=True)).replies
        )
    assert spoke == {100: False, 1300: True, 2200: False}
