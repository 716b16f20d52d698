"""Against what Rasa 3.6.21 answered for a project. Needs ANNAI_DATA."""

import json
import shutil

import pytest
from websockets.sync.client import connect

# What depends on the run or the model, and what only Rasa's own components add.
VARYING = {"timestamp", "latest_event_time", "model_id", "model_file", "message_id", "confidence"}
VARYING |= {"text_tokens", "intent_ranking", "extractor"}
RASA_ONLY = {"confidence_entity", "confidence_role", "processors"}
MODEL_DEPENDENT = {"empty", "payload_unknown_intent", "after_empty_message", "unknown_intent"}


def comparable(value):
    if isinstance(value, dict):
        return {
            key: "varies" if key in VARYING else comparable(part)
            for key, part in value.items()
            if key not in RASA_ONLY
        }
    return list(map(comparable, value)) if isinstance(value, list) else value


@pytest.fixture(scope="module")
def recorded(shared):
    return lambda name: json.loads((shared / "rasa" / "recorded" / f"{name}.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def restaurant(shared, serve_once, tmp_path_factory):
    folder = tmp_path_factory.mktemp("restaurant")
    shutil.copytree(shared / "rasa" / "bot", folder / "bot")
    return serve_once("--project", folder / "bot", "--store", folder / "store.sqlite")


@pytest.mark.parametrize("name", ["rest_webhook", "model_parse", "server", "tracker", "trigger_intent"])
def test_http_answers_match(restaurant, recorded, name):
    for case in recorded(name):
        request, expected = case["request"], case["response"]
        response = restaurant.request(
            request["method"],
            request["path"],
            body=request.get("body", "").encode() or None,
            headers=request.get("headers"),
        )
        if expected["status"] == 500:
            assert response.status == 400, case["name"]
            continue
        assert response.status == expected["status"], case["name"]
        assert response.headers["Content-Type"] == expected["content_type"], case["name"]
        if expected["content_type"].startswith("text/plain"):
            assert response.data.decode() == expected["body"]
        elif "html" not in expected["content_type"]:
            ours, theirs = (
                [comparable(json.loads(line)) for line in body.splitlines()]
                for body in (response.data, expected["body"])
            )
            if case["name"] in MODEL_DEPENDENT and name != "rest_webhook":
                assert ours[0].keys() == theirs[0].keys(), case["name"]
            else:
                assert ours == theirs, case["name"]


def test_conversations_match(restaurant, recorded):
    for conversation in recorded("conversations"):
        sender = conversation["sender"]
        for turn in conversation["turns"]:
            assert restaurant.post(sender, turn["user"]).json() == turn["bot"], turn["user"]
            tracker = restaurant.tracker(sender, "?include_events=ALL")
            assert tracker["slots"] == turn["slots"]
            assert tracker["active_loop"].get("name") == turn["active_loop"]
            last = max(index for index, event in enumerate(tracker["events"]) if event["event"] == "user")
            heard, *rest = tracker["events"][last:]
            assert heard["parse_data"]["intent"]["name"] == turn["intent"]
            assert [event["name"] for event in rest if event["event"] == "action"] == turn["actions"]


def test_socket_io_frames_match(restaurant, recorded):
    case = recorded("socketio")["websocket"][1]
    with connect(f"ws://127.0.0.1:{restaurant.port}{case['path']}", proxy=None) as socket:
        for frame in case["frames"]:
            if "client" in frame:
                socket.send(frame["client"])
            elif frame["server"].startswith("42"):
                assert json.loads(socket.recv(5)[2:]) == json.loads(frame["server"][2:])
            else:
                assert socket.recv(5)[:2] == frame["server"][:2]
    for case in recorded("socketio")["http"]:
        assert restaurant.request("GET", case["request"]["path"]).status == case["response"]["status"]
