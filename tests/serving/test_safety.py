"""Who may reach a server, and its limits."""

import shutil
import socket
import subprocess

import pytest
import urllib3
from websockets.exceptions import InvalidStatus

CHAT = [
    ("POST", "/webhooks/rest/webhook"),
    ("POST", "/v1/chat/completions"),
    ("GET", "/v1/models"),
    ("GET", "/socket.io/?EIO=4&transport=polling"),
    ("GET", "/ws"),
]
ADMIN = [
    ("GET", "/conversations/a/tracker"),
    ("POST", "/conversations/a/trigger_intent"),
    ("POST", "/conversations/a/tracker/events"),
    ("POST", "/model/parse"),
    ("GET", "/status"),
    ("GET", "/domain"),
    ("GET", "/metrics"),
    ("GET", "/users/a"),
    ("DELETE", "/users/a"),
    ("PUT", "/model"),
]
PROXIED = {"X-Forwarded-For": "192.0.2.1"}


def statuses(server, routes, headers=None):
    return {
        server.request(method, path, body="[]" if method != "GET" else None, headers=headers).status
        for method, path in routes
    }


def test_only_loopback_is_listened_on(server):
    assert f"http://127.0.0.1:{server.port}/app" in server.log
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", server.port))


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://stray.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "rebound.example"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
    ],
)
def test_a_stray_page_can_neither_drive_nor_read(server, headers):
    assert statuses(server, CHAT + ADMIN, headers) == {403}


def test_a_stray_page_cannot_open_a_socket(server):
    with pytest.raises(InvalidStatus, match="403"):
        server.socket(origin="https://stray.example")


def test_an_allowed_site_may_chat_but_not_read_trackers(server, sender):
    origin = {"Origin": "https://shop.example"}
    assert server.request("OPTIONS", "/webhooks/rest/webhook", headers=origin).status == 204
    assert (
        server.post(sender, "/greet", headers=origin).headers["Access-Control-Allow-Origin"]
        == origin["Origin"]
    )
    assert statuses(server, ADMIN, origin) == {401}
    assert (
        server.request(
            "OPTIONS", "/webhooks/rest/webhook", headers={"Origin": "https://stray.example"}
        ).status
        == 403
    )


def test_a_request_through_a_proxy_is_not_local(server):
    assert statuses(server, CHAT + ADMIN, PROXIED) == {401}


def test_another_address_needs_the_token(serve, bot, home):
    server = serve("--project", bot, "--host", "0.0.0.0")
    token = (home / "token").read_text().strip()
    assert token not in server.log
    assert (home / "token").stat().st_mode & 0o077 == 0
    assert (
        statuses(server, CHAT + ADMIN)
        == statuses(server, CHAT + ADMIN, {"Authorization": "Bearer é"})
        == {401}
    )
    assert not statuses(server, CHAT + ADMIN, {"Authorization": f"Bearer {token}"}) & {401, 403}
    assert (
        server.request("GET", f"/status?token={token}").status
        == server.request("GET", "/health").status
        == 200
    )


def test_public_channels_leave_the_rest_closed(serve, bot):
    server = serve("--project", bot, "--public", "--allow-host", "bot.example.com", ANNAI_TOKEN="secret")
    assert not statuses(server, CHAT, {"Host": "bot.example.com"}) & {401, 403}
    assert statuses(server, ADMIN) == {401}
    assert server.post("line:U1", "/greet").status == 403


def test_the_rate_is_limited_for_each_address(serve, bot):
    server = serve("--project", bot, "--public", "--rate-limit", "0.4")
    assert [server.post("a", "/greet", headers=PROXIED).status for _ in range(3)] == [200, 200, 429]
    with server.socket() as connection:
        assert [connection.ask(text="/greet").get("status") for _ in range(2)] == [None, 429]


def test_connections_are_limited(serve, bot, wait_for):
    server = serve("--project", bot, "--max-connections", "2")
    with server.socket(), server.socket():
        with pytest.raises(InvalidStatus, match="503"):
            server.socket()
        assert server.request("GET", "/health").status == 200
    wait_for(lambda: server.post("a", "/greet").status == 200)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_tls(serve, bot, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    making = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=annai -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*making.split(), "-out", cert, "-keyout", key], check=True, capture_output=True)
    server = serve("--project", bot, "--tls-cert", cert, "--tls-key", key)
    server.http = urllib3.PoolManager(ca_certs=cert)
    assert server.url.startswith("https:")
    assert server.say("a", "/count") == ["1"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--allow-origin", "example.com"], "https://example.com"),
        (["--tls-cert", "missing.pem"], "missing.pem"),
        (["--store", "postgres://localhost"], "redis://"),
    ],
)
def test_a_wrong_option_is_explained(annai, bot, arguments, cause):
    run = annai("serve", "--project", bot, *arguments)
    assert run.status == 1
    assert cause in run.stderr


def test_a_port_in_use(annai, bot, server):
    assert "choose another" in annai("serve", "--project", bot, "--port", str(server.port)).stderr
