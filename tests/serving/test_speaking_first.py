import json

import pytest
import socketio


@pytest.fixture(scope="module")
def talkative(serve_once, agent):
    return serve_once("--lull", "0.3")


def test_a_socket_hears_one_topic_after_a_lull_and_none_while_muted(talkative):
    with talkative.socket() as socket:
        socket.ask(text="ミュートして")
        with pytest.raises(TimeoutError):
            socket.connection.recv(timeout=1)
        assert socket.ask(text="ミュート解除")["type"] == "reply"
        pushed = socket.receive()
        assert (pushed["type"], pushed["intent"], pushed["triggered"]) == ("push", "raise_topic", True)
        with pytest.raises(TimeoutError):
            socket.connection.recv(timeout=1)


def test_a_widget_hears_it_too_and_rest_does_not(talkative, sender):
    talkative.say(sender, "こんにちは")
    with socketio.SimpleClient() as widget:
        widget.connect(talkative.url, transports=["polling"])
        widget.emit("user_uttered", {"message": "こんにちは"})
        assert "こんにちは" in widget.receive(20)[1]["text"]
        assert widget.receive(20)[1]["text"].startswith("ところで")
    assert talkative.say(sender, "もう一度言って")[0].startswith("こんにちは")


def test_a_profile_follows_its_user_and_goes_with_them(serve, annai, store, sender):
    server = serve(*(where := ["--store", store]))

    def new_chat(user, text):
        body = {"model": "annai", "user": user, "messages": [{"role": "user", "content": text}]}
        return server.request("POST", "/v1/chat/completions", body).json()["choices"][0]["message"]["content"]

    new_chat(sender, "私は温泉が大好きなんです")
    server.kill()
    server.start()
    assert "温泉" in new_chat(sender, "私の興味を教えて")
    assert "温泉" not in new_chat("another", "私の興味を教えて")
    assert "温泉" in annai("topics", "profile", "show", "--user", sender, *where).rows[0]["words"]
    assert (
        "温泉"
        in json.loads(annai("conversations", "export", sender, *where).rows[0]["profiles"]["talk"])["words"]
    )
    annai("conversations", "erase", sender, *where)
    assert annai("topics", "profile", "show", "--user", sender, *where).rows[0]["words"] == {}


def test_the_page_lets_the_user_pick_interests(car, page):
    page.goto(f"{car.url}/app")
    page.click("#interests")
    page.locator("#offers label", has_text="宇宙").first.click()
    page.click("#picker [value=pick]")
    page.get_by_text("選んだものに近い話").wait_for()
    page.click("#interests")
    assert "宇宙" in page.wait_for_selector("#picker[open] #known").inner_text()
