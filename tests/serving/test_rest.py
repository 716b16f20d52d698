"""Rasa's REST channel and HTTP API."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

WEBHOOK = "/webhooks/rest/webhook"


def test_a_form_from_start_to_end(server, sender):
    assert server.say(sender, "明日再配達して") == ["不在票にある6桁の番号を教えてください。"]
    assert server.say(sender, "12345です")[0] == "番号は6桁です。"
    [asked] = server.post(sender, "１２３４５６").json()
    assert server.tracker(sender)["active_loop"]["name"] == "redelivery_form"
    assert server.say(sender, asked["buttons"][2]["payload"]) == ["お荷物123456を、明日の夜にお届けします。"]


def test_a_stream_has_a_line_for_each_message(server, sender):
    response = server.request("POST", f"{WEBHOOK}?stream=true", {"sender": sender, "message": "/ask_status"})
    assert [json.loads(line)["recipient_id"] for line in response.data.splitlines()] == [sender, sender]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b"[]", 400),
        (b'{"message": ', 400),
        ('{"message": "予約"}'.encode("cp932"), 400),
        (b"[" * 100_000, 400),
        (b'{"sender": {}, "message": "a"}', 400),
        (b'{"sender": "%s", "message": "a"}' % (b"x" * 256), 400),
        (b'{"message": "a", "metadata": 3}', 400),
        (b'{"message": "a", "metadata": {"position": {"lat": 139, "lon": 35}}}', 400),
        (b'{"message": "a", "metadata": {"a": %s}}' % (b"[" * 300 + b"]" * 300), 400),
        (b'{"message": "a", "metadata": {"a": "%s"}}' % (b"x" * 20_000), 413),
        (b'{"message": "%s"}' % (b"x" * 2001), 413),
        (b" " * (2 << 20), 413),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input_is_refused_with_its_cause(server, body, status):
    response = server.request("POST", WEBHOOK, body=body)
    assert response.status == status
    assert response.json()["message"]


@pytest.mark.parametrize(
    "text", ["雨だ\ud83d", "明日\x00再配達", "🍣" * 2000, "/inform" + '{"day":' * 200, "/@1.2.3"]
)
def test_awkward_text_gets_an_answer(server, sender, text):
    assert server.say(sender, text)


def test_a_message_that_comes_again_runs_once(server, sender):
    with ThreadPoolExecutor(3) as pool:
        replies = pool.map(lambda _: server.say(sender, '/count{"pause": 0.1}', message_id="m1"), range(3))
    assert list(replies) == [["1"]] * 3
    assert server.post(sender, "/count", headers={"Idempotency-Key": "m1"}).json()[0]["text"] == "1"
    assert server.say(f"{sender}b", "/count", message_id="m1") == ["1"]
    assert server.say(sender, "/count", message_id="m2") == ["2"]
    assert server.effects(sender) == 2


def test_an_action_that_blocks_holds_up_no_other_turn(server, sender):
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(server.say, sender, "/block")
        answered = 0
        while not slow.done():
            answered += bool(server.say(f"{sender}b", "/thanks"))
    assert slow.result() == ["done"]
    assert answered > 10


def test_an_action_sees_the_earlier_turns(server, sender):
    for text in ("/greet", "ありがとう"):
        server.say(sender, text)
    assert server.say(sender, "/recite") == ["/greet|ありがとう|/recite"]


def test_a_trigger_in_the_middle_of_a_turn_waits_for_it(server, sender):
    with ThreadPoolExecutor(2) as pool:
        said = pool.submit(server.say, sender, '/count{"pause": 0.3}')
        triggered = pool.submit(
            server.request, "POST", f"/conversations/{sender}/trigger_intent", {"name": "count"}
        )
    assert {*said.result(), triggered.result().json()["messages"][0]["text"]} == {"1", "2"}
    assert server.tracker(sender)["slots"]["total"] == 2


@pytest.mark.parametrize(
    ("body", "status"), [({}, 400), ({"name": "nope"}, 404), ({"name": "greet", "entities": [1]}, 400)]
)
def test_a_bad_trigger(server, sender, body, status):
    assert server.request("POST", f"/conversations/{sender}/trigger_intent", body).json()["code"] == status


def test_events_can_be_added(server, sender):
    path = f"/conversations/{sender}/tracker/events"
    assert (
        server.request("POST", path, {"event": "slot", "name": "total", "value": 41}).json()["slots"]["total"]
        == 41
    )
    assert server.say(sender, "/count") == ["42"]
    server.request("POST", path, [{"event": "pause"}])
    assert server.say(sender, "/greet") == []
    assert server.request("POST", path, [{"event": "slot"}]).status == 400
    assert server.request("POST", path, [{"event": "user", "timestamp": "today"}]).status == 400


def test_reading_a_tracker_stores_nothing(server, sender):
    assert server.tracker(sender)["latest_action_name"] == "action_listen"
    assert server.request("GET", f"/users/{sender}").status == 404


def test_parse(server):
    parsed = server.request("POST", "/model/parse", {"text": "🍣あしたの夜に再配達して"}).json()
    assert parsed["intent"]["name"] == "redeliver"
    assert [(each["value"], each["start"]) for each in parsed["entities"]] == [("明日", 1), ("夜", 5)]


def test_the_car_agent_gives_commands_and_keeps_its_state(car, sender):
    assert car.say(sender, "目的地を設定して")[0].endswith("？")
    *_, command = car.post(sender, "横浜").json()
    assert command["custom"]["command"]["type"] == "start_guidance"
    assert car.say(sender, "違う、新横浜") == ["新横浜を目的地にしました。"]
    tracker = car.tracker(sender)
    assert tracker["slots"]["destination"]["name"] == "新横浜"
    assert [event["text"] for event in tracker["events"] if event["event"] == "user"][1:] == [
        "横浜",
        "違う、新横浜",
    ]
    assert car.say(sender, "/restart") == []
    assert car.tracker(sender)["slots"]["destination"] is None


def test_a_trigger_leaves_the_open_question_open(car, sender):
    car.say(sender, "横浜に行きたい")
    [question] = car.post(sender, "案内をやめて").json()
    assert car.request("POST", f"/conversations/{sender}/trigger_intent", {"name": "zoom_in"}).status == 200
    car.say(sender, question["buttons"][0]["payload"])
    slots = car.tracker(sender)["slots"]
    assert (slots["destination"], slots["scale_m"]) == (None, 100)


def test_health_and_metrics(server, sender):
    server.say(sender, "/greet", input_channel="made up")
    assert server.request("GET", "/health").json() == {"status": "ok"}
    metrics = server.request("GET", "/metrics").data.decode()
    assert 'annai_turns_total{channel="rest",outcome="understood"}' in metrics
    assert "made up" not in metrics
