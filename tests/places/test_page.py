"""The map page, in Chromium."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from annai.places import tiles

# The browser's own speech needs its vendor's servers, so these stand in for it.
SPEECH = """
window.spoken = [];
window.SpeechRecognition = class {
  start() {
    window.listened = true;
    this.onresult({ results: [[{ transcript: "ぬぽげらむ" }, { transcript: "地図を拡大して" }]] });
    this.onend();
  }
};
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
Object.defineProperty(window, "speechSynthesis", { value: {
  getVoices: () => [{ lang: "ja-JP", localService: true }],
  cancel() {},
  speak: said => spoken.push([said.text, said.volume]),
} });
"""


@pytest.fixture
def app(town, command, browser):
    """The page, with the car at the town's corner. It must raise no error and reach no other site."""
    with subprocess.Popen([command, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found for line in server.stderr if (found := re.search(r"(http://\S+)/app", line)))[1]
            context = browser.new_context(
                geolocation={"latitude": 35, "longitude": 137}, permissions=["geolocation"]
            )
            page, errors = context.new_page(), []
            page.outside = []
            context.route(
                lambda each: not each.startswith(url),
                lambda route: (page.outside.append(route.request.url), route.abort()),
            )
            page.on("pageerror", errors.append)
            page.add_init_script(SPEECH)
            page.clock.install()
            page.goto(f"{url}/app")
            page.click("#locate")
            expect(page.locator(".car")).to_be_visible()
            yield page
            assert (errors, page.outside) == ([], [])
        finally:
            server.kill()


def say(page, text):
    count = page.locator("#messages .agent").count()
    page.fill("#text", text)
    page.press("#text", "Enter")
    expect(page.locator("#messages .agent").nth(count)).to_be_visible()


def test_the_imported_roads_are_drawn_offline_and_outside_tiles_take_a_click(app):
    expect(app.locator("canvas.roads").first).to_be_attached()
    expect(app.locator("#credits")).to_contain_text("OpenStreetMap")
    assert app.outside == []
    app.click("#tiles")
    expect(app.locator("#messages .error")).to_contain_text("地理院地図")
    assert app.outside[0].startswith("https://cyberjapandata.gsi.go.jp/")
    app.click("#tiles")
    app.wait_for_timeout(200)
    app.outside.clear()


def test_a_search_shows_markers_and_how_it_was_understood(app):
    say(app, "近くのコンビニ")
    expect(app.locator(".pin.result")).to_have_count(3)
    expect(app.locator("#understanding")).to_contain_text("search_facility")
    expect(app.locator("#understanding mark")).to_contain_text("コンビニ")
    app.locator(".pin.result").nth(1).click()
    expect(app.locator(".pin.goal")).to_be_visible()
    expect(app.locator(".route, .direct")).to_have_count(1)
    app.reload()
    expect(app.locator(".pin.goal")).to_be_attached()


def test_every_display_command_has_its_effect(app):
    def transform():
        app.wait_for_timeout(700)
        return app.evaluate("getComputedStyle(document.getElementById('map')).transform")

    say(app, "縮尺を500メートルにして")
    expect(app.locator("#scale output")).to_have_text("500 m")
    say(app, "音量を上げて")
    expect(app.locator("#volume output")).to_have_text("音量 6")
    say(app, "使い方を教えて")
    expect(app.locator("#panel")).to_contain_text("話しかけ方")
    say(app, "渋滞してる？")
    expect(app.locator("#panel")).to_contain_text("データはありません")
    say(app, "ハイウェイモードにして")
    expect(app.locator("#panel")).to_contain_text("ハイウェイモード")
    say(app, "3Dにして")
    assert transform().startswith("matrix3d")
    say(app, "普通の地図に戻して")
    assert transform() == "none"

    app.click("#dashboard", position={"x": 700, "y": 360})  # due east
    say(app, "進行方向を上にして")
    assert float(transform().split(",")[1]) == pytest.approx(-1, abs=0.01)
    say(app, "北を上にして")
    assert transform() == "none"


def test_the_microphone_waits_for_consent_and_replies_are_spoken(app):
    app.click("#speak")
    app.click("#listen")
    expect(app.locator("#consent")).to_contain_text("サーバーへ送ります")
    app.get_by_text("やめる").click()
    assert not app.evaluate("window.listened")
    app.click("#listen")
    app.get_by_text("同意して使う").click()
    expect(app.locator("#scale output")).to_have_text("100 m")
    say(app, "ミュートにして")
    assert app.evaluate("spoken") == [["100メートルの地図に拡大しました。", 0.5]]


@pytest.mark.skipif(not tiles.can_build(), reason="needs annai[routing]")
def test_a_simulated_drive_is_guided_to_its_end(app):
    say(app, "近くのマクドナルド")
    say(app, "はい")
    expect(app.locator("#banner")).to_contain_text("残り")
    app.click("#drive")
    app.clock.run_for(60_000)
    expect(app.locator("#messages")).to_contain_text("まもなく、")
    expect(app.locator("#messages")).to_contain_text("到着しました")
    expect(app.locator("#banner")).to_be_hidden()


def test_a_phone_needs_no_sideways_scrolling(app):
    app.set_viewport_size({"width": 360, "height": 740})
    say(app, "近くのコンビニ")
    for control in ("#tiles", "#text", "#listen"):
        expect(app.locator(control)).to_be_in_viewport(ratio=1)
