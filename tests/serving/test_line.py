"""LINE's webhook, against a stand-in for the platform that keeps the Messaging API's rules."""

import base64
import hmac
import json
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

SECRET, TOKEN = "channel-secret", "channel-token"


class Platform(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Api)
        self.tokens, self.retry_keys, self.sent, self.calls, self.outages = {}, set(), [], 0, 0
        self.outage_status = 500
        self.variables = {
            "LINE_CHANNEL_SECRET": SECRET,
            "LINE_CHANNEL_ACCESS_TOKEN": TOKEN,
            "LINE_API_URL": f"http://127.0.0.1:{self.server_port}",
        }

    def event(self, user, text=None, *, source=None, **fields):
        token = uuid.uuid4().hex
        self.tokens[token] = user
        content = {"message": {"type": "text", "id": "1", "quoteToken": "q", "text": text}} if text else {}
        return {
            "type": "message",
            "mode": "active",
            "timestamp": 1,
            "source": source or {"type": "user", "userId": user},
            "webhookEventId": uuid.uuid4().hex[:26].upper(),
            "deliveryContext": {"isRedelivery": False},
            "replyToken": token,
        } | content | fields  # fmt: skip

    def deliver(self, server, *events, secret=SECRET):
        body = json.dumps({"destination": "U0", "events": events}, ensure_ascii=False).encode()
        signature = base64.b64encode(hmac.digest(secret.encode(), body, "sha256")).decode()
        headers = {"x-line-signature": signature, "Host": "bot.example.com"}
        return server.request("POST", "/webhooks/line/webhook", body=body, headers=headers).status

    def messages(self, to):
        return [message for _, recipient, messages in self.sent if recipient == to for message in messages]

    def texts(self, to):
        return [message.get("text") for message in self.messages(to)]

    def judge(self, kind, headers, body):
        self.calls += 1
        key = headers.get("X-Line-Retry-Key")
        if self.outages:
            self.outages -= 1
            return self.outage_status
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401
        if key in self.retry_keys:
            return 409
        recipient = self.tokens.pop(body["replyToken"], None) if kind == "reply" else body["to"]
        if not recipient or not 1 <= len(body["messages"]) <= 5:
            return 400
        self.retry_keys.update(filter(None, [key]))
        self.sent.append((kind, recipient, body["messages"]))
        return 200


class Api(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.judge(self.path.removeprefix("/v2/bot/message/"), self.headers, body)
        content = json.dumps({"sentMessages": [{"id": "1"}]} if status == 200 else {"message": "no"}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def line():
    with Platform() as platform:
        threading.Thread(target=platform.serve_forever, daemon=True).start()
        yield platform
        platform.shutdown()


@pytest.fixture(scope="module")
def server(serve_once, bot, line):
    return serve_once("--project", bot, "--token", "not-needed-by-line", **line.variables)


def test_buttons_become_quick_replies(server, line, sender):
    assert line.deliver(server, line.event(sender, "こんにちは")) == 200
    action = line.messages(sender)[0]["quickReply"]["items"][0]["action"]
    assert (action["type"], action["label"]) == ("postback", "再配達を頼む")
    line.deliver(server, line.event(sender, type="postback", postback={"data": action["data"]}))
    assert "6桁" in line.texts(sender)[1]


def test_a_wrong_signature_runs_nothing(server, line, sender):
    assert line.deliver(server, line.event(sender, "/count"), secret="other") == 401
    assert server.request("POST", "/webhooks/line/webhook", {"events": []}).status == 401
    assert server.effects(f"line:{sender}") == 0


def test_verification_and_other_events_are_acknowledged(server, line, sender):
    sticker = {
        "type": "sticker",
        "id": "1",
        "packageId": "1",
        "stickerId": "1",
        "stickerResourceType": "STATIC",
        "quoteToken": "q",
    }
    others = [
        line.event(sender, type="unfollow"),
        line.event(sender, type="new"),
        line.event(sender, message=sticker),
    ]
    assert (
        line.deliver(server)
        == line.deliver(server, *others, line.event(sender, "/count", mode="standby"))
        == 200
    )
    assert line.texts(sender) == []


def test_a_slow_turn_is_acknowledged_first_and_redelivery_runs_nothing(server, line, sender, wait_for):
    event, calls = line.event(sender, '/count{"pause": 2.5}'), line.calls
    again = event | {"deliveryContext": {"isRedelivery": True}}
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda each: line.deliver(server, each), [event, again, again])) == [200] * 3
    assert line.texts(sender) == []
    wait_for(lambda: line.texts(sender))
    line.deliver(server, again, line.event(sender, "/count"))
    assert line.texts(sender) == ["1", "2"]
    assert line.calls == calls + 2


@pytest.mark.parametrize("status", [429, 500])
def test_a_reply_is_tried_again_after_an_outage(server, line, sender, wait_for, status):
    line.outages, line.outage_status = 1, status
    line.deliver(server, line.event(sender, "/count"))
    assert wait_for(lambda: line.texts(sender)) == ["1"]


def test_a_trigger_that_could_not_be_pushed_can_be_sent_again(server, line, sender):
    path = f"/conversations/line:{sender}/trigger_intent?output_channel=line"
    headers = {"Authorization": "Bearer not-needed-by-line", "Idempotency-Key": "k"}
    line.outages = 3
    assert [server.request("POST", path, {"name": "count"}, headers=headers).status for _ in range(3)] == [
        503,
        200,
        200,
    ]
    assert line.texts(sender) == ["1"]


def test_what_does_not_fit_in_a_reply_is_pushed(server, line, sender):
    line.deliver(server, line.event(sender, "/flood"))
    assert [(kind, len(messages)) for kind, to, messages in line.sent if to == sender] == [
        ("reply", 5),
        ("push", 2),
    ]


def test_a_reminder_is_pushed_to_the_group_it_came_from(server, line, sender, wait_for):
    group = {"type": "group", "groupId": f"C{sender}", "userId": sender}
    line.deliver(server, line.event(sender, "/remind", source=group))
    assert wait_for(lambda: line.texts(f"C{sender}")) == ["1"]


def test_a_shared_location_is_where_the_car_is(serve, agent, line, sender):
    server = serve(**line.variables)
    location = {"type": "location", "id": "1", "latitude": 35.681, "longitude": 139.767}
    line.deliver(server, line.event(sender, message=location), line.event(sender, "今どこ"))
    assert "東京" in line.texts(sender)[-1]


def test_half_the_credentials(annai):
    assert "LINE_CHANNEL_ACCESS_TOKEN" in annai("serve", LINE_CHANNEL_SECRET="a").stderr
