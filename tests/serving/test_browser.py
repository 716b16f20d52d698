"""A real Rasa chat widget, and annai's own page, in Chromium."""

import shutil
import subprocess
import sys
import tarfile

import pytest
from playwright.sync_api import expect

WIDGET = "rasa-webchat@1.0.1"


@pytest.fixture(scope="module")
def widget(request):
    """The widget's script, fetched from npm once."""
    folder = request.config.cache.mkdir("widget")
    if not list(folder.glob("*.tgz")):
        if not shutil.which("npm"):
            pytest.skip("needs npm")
        subprocess.run(["npm", "pack", WIDGET], cwd=folder, check=True, capture_output=True)
    with tarfile.open(next(folder.glob("*.tgz"))) as package:
        return package.extractfile("package/lib/index.js").read()


@pytest.fixture
def site(daemon, widget, tmp_path):
    """Another origin, whose page embeds the widget."""
    (tmp_path / "widget.js").write_bytes(widget)
    (tmp_path / "index.html").write_text(
        '<!DOCTYPE html><meta charset="utf-8"><body><script src="widget.js"></script><script>'
        'WebChat.default({socketUrl: location.hash.slice(1), initPayload: "/greet", '
        "customMessageDelay: () => 0})"
        "</script>"
    )
    served = daemon(sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "{port}", cwd=tmp_path)
    return f"http://127.0.0.1:{served.port}"


def test_the_widget_fills_in_a_form_across_a_restart(page, site, serve, annai, bot):
    server = serve("--project", bot, "--allow-origin", site)
    page.goto(f"{site}/#{server.url}")
    page.click(".rw-launcher")
    page.get_by_text("再配達を頼む").click()
    last = page.locator(".rw-response").last
    expect(last).to_contain_text("6桁")

    server.process.terminate()
    assert server.process.wait(10) == 0
    server.start()
    page.reload()
    for typed, asked in (("123456", "明後日"), ("あしたで", "時間帯")):
        page.fill(".rw-new-message", typed)
        page.press(".rw-new-message", "Enter")
        expect(last).to_contain_text(asked)
    page.locator(".rw-reply").get_by_text("午後").click()
    expect(last).to_have_text("お荷物123456を、明日の午後にお届けします。")

    [stored] = annai("conversations", "list", "--store", server.store).rows
    conversation = stored["conversation"]
    server.request(
        "POST", f"/conversations/{conversation}/trigger_intent?output_channel=latest", {"name": "thanks"}
    )
    expect(last).to_have_text("どういたしまして。")


def test_the_widget_of_a_site_that_is_not_allowed(page, site, server):
    with page.expect_console_message(lambda message: "CORS" in message.text):
        page.goto(f"{site}/#{server.url}")


def test_the_page_chats_and_comes_back_after_a_crash(page, serve, bot):
    server = serve("--project", bot, "--token", "secret")
    page.goto(f"{server.url}/app#token=secret")
    last = page.locator("#messages .agent").last
    typed = '/redeliver{"parcel":"123456","window":"<img src=x>"}'
    page.fill("#text", typed)
    page.press("#text", "Enter")
    expect(last).to_contain_text("明後日")
    server.kill()
    page.fill("#text", "明日")
    page.press("#text", "Enter")
    server.start()
    expect(last).to_have_text("お荷物123456を、明日の<img src=x>にお届けします。", timeout=20_000)
    page.reload()
    expect(page.locator("#messages .agent")).to_have_count(2)
    assert "secret" not in page.url
