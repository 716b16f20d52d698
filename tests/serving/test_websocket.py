"""annai's own protocol."""

import pytest
from websockets.exceptions import ConnectionClosedError


def test_a_reply_has_commands_and_the_state(car):
    with car.socket() as socket:
        reply = socket.ask(id=7, text="地図を拡大して")
    assert (reply["type"], reply["id"], reply["turn"], reply["intent"]) == ("reply", 7, 1, "zoom_in")
    assert reply["replies"] == ["100メートルの地図に拡大しました。"]
    assert reply["commands"] == [{"type": "set_scale", "scale_m": 100}]
    assert reply["state"]["scale_m"] == 100


@pytest.mark.parametrize(
    ("nbest", "intent"),
    [
        (["ぬぽげらむ", "地図を拡大して"], "zoom_in"),
        (["地図を縮小して", "地図を拡大して"], "zoom_out"),
        (
            [{"text": "地図を縮小して", "confidence": 0.1}, {"text": "地図を拡大して", "confidence": 0.8}],
            "zoom_in",
        ),
        (["地図を拡大しないで", "地図を拡大して"], "nlu_fallback"),
    ],
)
def test_a_later_guess_counts_only_if_the_first_means_nothing(car, nbest, intent):
    with car.socket() as socket:
        assert socket.ask(nbest=nbest)["intent"] == intent


def test_the_position_reaches_the_task(car):
    with car.socket() as socket:
        socket.send(type="position", position={"lat": 35.681, "lon": 139.767})
        assert "東京" in socket.ask(text="今どこ")["replies"][0]


@pytest.mark.parametrize(
    "frame",
    [{}, {"txt": "a"}, {"text": 3}, {"text": "a", "position": {"lat": 100, "lon": 0}}, {"text": "あ" * 2001}],
)
def test_a_bad_frame_costs_only_itself(server, frame):
    with server.socket() as socket:
        error = socket.ask(id="a", **frame)
        assert (error["type"], error["id"], error["status"] // 100) == ("error", "a", 4)
        socket.connection.send("{")
        assert socket.receive()["status"] == 400
        assert socket.ask(text="/count")["replies"] == ["1"]


def test_an_oversized_frame_closes_the_socket(server):
    with server.socket() as socket, pytest.raises(ConnectionClosedError, match="1009"):
        socket.ask(text="a" * 70_000)


def test_messages_are_answered_in_order(server):
    with server.socket() as socket:
        for number in range(20):
            socket.send(id=number, text="/count")
        assert [socket.receive()["replies"] for _ in range(20)] == [[str(number + 1)] for number in range(20)]


def test_a_client_cannot_choose_its_conversation(server, sender):
    server.say(sender, "/count")
    for asked in (sender, "ws:1"):
        with server.socket(f"?conversation={asked}") as socket:
            assert len(socket.conversation) > 32
            assert socket.ready["turn"] == 0


def test_coming_back_gives_what_was_missed_and_runs_nothing_twice(server):
    with server.socket() as socket:
        socket.ask(id="a", text="/count")
    server.request("POST", f"/conversations/{socket.conversation}/trigger_intent", {"name": "count"})
    with server.socket(f"?conversation={socket.conversation}&after=1") as again:
        missed = again.receive()
        assert (missed["type"], missed["replies"]) == ("missed", ["2"])
        assert again.ask(id="a", text="/count")["replies"] == ["1"]
    assert server.effects(socket.conversation) == 2


def test_a_reminder_waits_for_the_turn_under_way(server):
    with server.socket() as socket:
        socket.ask(text='/remind{"pause": 0.2}')
        reply, pushed = socket.ask(text='/count{"pause": 0.8}'), socket.receive()
    assert (reply["replies"], pushed["type"], pushed["replies"]) == (["1"], "push", ["2"])
