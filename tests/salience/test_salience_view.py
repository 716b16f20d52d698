import gzip
import json
import re

import pytest
from playwright.sync_api import expect

from annai.corpora.transcripts import Utterance, read_transcript
from annai.topics.salience.graph import salience_graph
from annai.topics.salience.results import write_results


@pytest.fixture
def show(page, tmp_path):
    """Opens the report of some sentences, which must raise no error and load nothing."""
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url)
    )

    def show(sentences, title="meeting", **settings):
        write_results(salience_graph(sentences, **settings), tmp_path, title)
        page.goto((tmp_path / "report.html").as_uri())

    yield show
    assert faults == []


def drag(page, selector, start, end):
    page.locator(selector).scroll_into_view_if_needed()
    box = page.locator(selector).bounding_box()
    page.mouse.move(box["x"] + start * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + end * box["width"], box["y"] + box["height"] / 2)
    page.mouse.up()


def add(page, word):
    page.fill("#word", word)
    page.press("#word", "Enter")


def zoomed(page):
    return [int(number) for number in re.findall(r"\d+", page.inner_text("#range").replace(",", ""))]


def selected(page):
    line = page.locator("#lines [aria-current]")
    return int(line.get_attribute("value")), line.locator("span").text_content()


def test_topics_and_words_come_and_go(page, show, meeting):
    show(list(map(Utterance, meeting)))
    curves = page.locator("#curves .curve")
    expect(curves).to_have_count(3)
    page.locator("#chips button").first.click()
    expect(page.locator("[data-series=topic-0]")).to_have_count(0)
    add(page, "ﾀﾞﾑ")
    page.click("#topics [data-word=給食]")
    expect(curves).to_have_count(4)
    assert set(page.locator("#lines mark").all_inner_texts()) == {"ダム", "給食"}
    page.get_by_label("Remove ダム").click()
    page.locator("#chips button").first.click()
    expect(curves).to_have_count(4)
    assert set(page.locator("#lines mark").all_inner_texts()) == {"給食"}
    add(page, "宇宙")
    expect(page.locator("#notice")).to_contain_text("宇宙")


def test_zooming_and_clicking_through(page, show, meeting):
    show(list(map(Utterance, meeting)))
    drag(page, "#curves", 0.72, 0.95)
    first, last = zoomed(page)
    assert 120 < first < last < 180
    drag(page, "#curves", 0.5, 0.5)
    number, text = selected(page)
    assert first < number < last
    assert text == meeting[number - 1]
    expect(page.locator("#lines [aria-current]")).to_be_in_viewport()
    page.press("#curves", "ArrowRight")
    assert selected(page)[0] == number + 1
    drag(page, "#overview", 0.5, 0.04)
    assert zoomed(page) == [1, 1 + last - first]
    page.click("#zoom-out")
    assert zoomed(page) == [1, 1 + 2 * (last - first)]
    page.click("#whole")
    assert zoomed(page) == [1, 180]


def test_the_path_turns_plays_and_takes_a_word_for_an_axis(page, show, meeting):
    show(list(map(Utterance, meeting)))
    before = page.get_attribute("#space .shadow", "d")
    drag(page, "#space", 0.3, 0.6)
    assert page.get_attribute("#space .shadow", "d") != before
    add(page, "運賃")
    page.get_by_label("Z axis").select_option(label="運賃")
    expect(page.locator("#space text").last).to_have_text("運賃")
    page.click("#play")
    expect(page.locator("#lines [aria-current]")).not_to_have_attribute("value", "1")


def test_users_text_stays_text_even_in_one_sentence_on_a_phone(page, show):
    markup = "</script><!--<img src=x onerror=alert(1)>"
    page.set_viewport_size({"width": 360, "height": 700})
    show([Utterance(f"😀{markup}のダム", markup, markup, markup)], title=markup, topics=1)
    add(page, "ダム")
    assert selected(page) == (1, f"😀{markup}のダム")
    assert page.inner_text("mark") == "ダム"
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_long_assembly_meeting(shared, page, show, tmp_path):
    with gzip.open(shared / "data/topics/tokyo-assembly-minutes/meetings.jsonl.gz") as lines:
        longest = max(lines, key=lambda line: json.loads(line)["sentences"])
    (tmp_path / "meeting.jsonl").write_bytes(longest)
    sentences = read_transcript(tmp_path / "meeting.jsonl")
    assert len(sentences) > 1000
    show(sentences)
    page.locator("#topics [data-word]").first.click()
    expect(page.locator("#curves .curve")).to_have_count(4)
    page.press("#curves", "End")
    assert selected(page) == (len(sentences), sentences[-1].text)
    listed = page.locator("#lines li").count()
    page.click("#earlier")
    assert listed < page.locator("#lines li").count() < 300
    page.click("#zoom-in")
    drag(page, "#curves", 0.5, 0.5)
    number, text = selected(page)
    assert zoomed(page)[0] < number < zoomed(page)[1]
    assert text == sentences[number - 1].text
