import html
import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annai.errors import InputError
from annai.topics import Document, SubtopicSettings, find_subtopics
from annai.topics.subtopics.lexrank import summarise


@pytest.fixture(scope="module")
def pages(articles):
    return [
        Document(
            row["id"],
            row["text"],
            labels=(row["label"],),
            query="趣味",
            suggestions=(f"趣味 {row['label']}",),
        )
        for row in articles
    ]


def test_the_default_finds_the_senses_without_suggestions(pages, subjects):
    found = find_subtopics(page._replace(suggestions=()) for page in pages)
    assert found.score.macro_f == 1
    for topic in found.queries[0].topics:
        (subtopic,) = topic.subtopics
        words = subjects[subtopic.pages[0].labels[0]]
        assert set(subtopic.label.split(" / ")) <= set(words)
        assert any(word in subtopic.summary[0] for word in words)


def test_labels_only_score_and_queries_are_analysed_alone(pages):
    alone = find_subtopics(page._replace(labels=()) for page in pages)
    both = find_subtopics([*pages, *(page._replace(query="別") for page in pages[:9])])
    assert both.subtopics[: len(pages)].tolist() == alone.subtopics.tolist()
    assert both.subtopics[len(pages) :].min() > alone.subtopics.max()
    assert (alone.score, alone.sweep) == (None, {})


@pytest.mark.parametrize("similarity", ["word2vec", "doc2vec"])
def test_the_published_similarities_and_their_sweep(pages, similarity):
    settings = SubtopicSettings(similarity=similarity, published=True)
    found = find_subtopics(pages, settings)
    assert list(found.sweep)[:2] == [-1, -0.98]
    recalls = [score.micro_recall for score in found.sweep.values()]
    assert recalls[0] == 1
    assert recalls == sorted(recalls, reverse=True)
    assert max(score.macro_f for score in found.sweep.values()) > 0.8
    assert find_subtopics(pages, settings).subtopics.tolist() == found.subtopics.tolist()


def test_pretrained_vectors_join_suggestions_that_the_pages_cannot(tmp_path):
    (tmp_path / "vectors.txt").write_text("3 3\n汽車 9 0 0\n列車 9 1 0\n豆腐 0 0 9\n", "utf-8")
    pages = [Document(word, "", query="旅", suggestions=(f"旅 {word}",)) for word in ("汽車", "列車", "豆腐")]
    found = find_subtopics(pages, SubtopicSettings(vectors=tmp_path / "vectors.txt", threshold=0.9))
    assert found.subtopics.tolist() == [0, 0, 1]
    with pytest.raises(InputError, match="no page has any"):
        find_subtopics([Document(1, "電車")], SubtopicSettings(similarity="word2vec"))


def test_many_pages_go_through_lda_first(subjects):
    draw = random.Random(0)
    pages = [
        Document(number, "と".join(draw.sample(words, 6)), labels=(label,))
        for label, words in subjects.items()
        for number in range(1600 if label == "野球" else 200)
    ]
    found = find_subtopics(pages, SubtopicSettings(topics=3))
    assert len({(page.labels, topic) for page, topic in zip(pages, found.topics, strict=True)}) == 3


@given(st.lists(st.text("電車と野菜。 a", max_size=12), min_size=1, max_size=6))
def test_subtopics_nest_in_topics(texts):
    found = find_subtopics(Document(number, text) for number, text in enumerate(texts))
    assert len(set(zip(found.topics, found.subtopics, strict=True))) == found.subtopics.max() + 1


def test_a_summary_starts_with_the_central_sentence_and_does_not_repeat_it():
    texts = [
        "野菜と豆腐の味噌汁。電車と線路と切符。",
        "電車の車両と特急。線路の踏切と改札。",
        "切符と電車と線路！切符の運賃と駅員。",
    ]
    summary = summarise(texts)
    assert summary[0] == "電車と線路と切符。"
    assert "切符と電車と線路！" not in summary


def test_the_report_drills_down(annai, pages, write_rows, rows_in, tmp_path, page):
    rows = [{"id": each.id, "text": each.text, "title": "<b>題</b>", "label": each.labels} for each in pages]
    assert annai("topics", "subtopics", write_rows(rows), "--out", tmp_path / "out").status == 0
    assert rows_in(tmp_path / "out" / "documents.jsonl")[1] == {"id": "料理0", "topic": 1, "subtopic": 1}
    assert len(rows_in(tmp_path / "out" / "sweep.jsonl")) == 101
    page.goto((tmp_path / "out" / "report.html").as_uri())
    first = page.locator(".subtopic li").first
    assert not first.is_visible()
    page.locator(".topic > summary").first.click()
    page.locator(".subtopic > summary").first.click()
    assert first.inner_text().startswith("<b>題</b>")
    assert page.locator("#sweep polyline").count() == 6


@pytest.fixture
def searxng(pages, subjects):
    """Answers as SearXNG does. `refusals` holds the statuses that a search gets before its results."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            text = parse_qs(address.query)["q"][0]
            status, answer = 200, [text, [f"趣味 {label}" for label in [*subjects, "!!A&B"]]]
            if address.path == "/search":
                server.searched.append(text)
                status = server.refusals[text].pop() if server.refusals.get(text) else 200
                found = [each for each in pages if text in each.suggestions] or pages[:2]
                results = [
                    {"url": f"https://example.com/{each.id}", "title": "", "content": each.text}
                    for each in found
                ]
                answer = {"query": text, "results": results, "unresponsive_engines": []}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(html.escape(json.dumps(answer), quote=False).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.searched, server.refusals = [], {}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_collecting_resumes_after_a_refusal(annai, searxng, rows_in, tmp_path):
    url = f"http://127.0.0.1:{searxng.server_port}/search"
    command = ["topics", "subtopics", "趣味", "--searxng", url, "--pause", "0", "--out", tmp_path]
    searxng.refusals |= {"趣味 野球": [429], "趣味 鉄道": [403]}
    assert "search.formats" in annai(*command).stderr
    searxng.searched.clear()
    assert annai(*command).status == 0
    assert searxng.searched == ["趣味 鉄道", "趣味 A&B"]
    results = rows_in(tmp_path / "results.jsonl")
    assert (len(results), results[0]["suggestions"]) == (120, ["趣味 野球", "趣味 !!A&B"])
    assert annai("topics", "subtopics", tmp_path / "results.jsonl", "--out", tmp_path / "again").status == 0
    assert rows_in(tmp_path / "again" / "documents.jsonl") == rows_in(tmp_path / "documents.jsonl")
