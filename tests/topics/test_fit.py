import gzip

import pytest

from annai.topics import LDA, FitSettings, fit_topics
from annai.topics.refining.scoring import class_score


@pytest.fixture
def fit(annai, tmp_path, rows_in):
    def run(*arguments):
        done = annai("topics", "fit", *arguments, "--out", tmp_path / "out")
        assert done.status == 0, done.stderr
        return rows_in(tmp_path / "out" / "documents.jsonl")

    return run


def test_the_number_of_topics_and_the_stop_words_come_from_the_data(articles):
    found = fit_topics(row["text"] for row in articles)
    assert class_score([row["label"] for row in articles], found.topics).f == 1
    assert found.model.n_topics == 3
    assert set(found.stop_words) == {"編集", "編集者"}
    assert set(found.dendrogram.leaf_topics) == {0, 1, 2}


def test_given_thresholds_are_kept(articles):
    texts = [row["text"] for row in articles]
    assert fit_topics(texts, FitSettings(topics=2)).model.n_topics == 2
    assert not fit_topics(texts, FitSettings(stop_above=1)).stop_words
    assert "電車" not in fit_topics(texts, FitSettings(stop_words=frozenset({"電車"}))).model.words_
    published = fit_topics(texts, FitSettings(published=True, stop_above=0.7, initial_topics=6))
    assert (published.dendrogram.cut, len(published.dendrogram.leaf_words)) == (0.6, 6)
    assert class_score([row["label"] for row in articles], published.topics).precision == 1


@pytest.mark.parametrize("texts", [["電車", "野菜"], ["電車と線路"] * 60, ["電車", "電車と野菜", ""]])
def test_the_smallest_corpora_get_topics(texts):
    assert (fit_topics(texts).topics >= 0).tolist() == list(map(bool, texts))


def test_the_papers_score():
    score = class_score("aaab", [0, 0, 1, 1])
    assert (score.recall, score.precision) == (3 / 4, (4 / 2 + 1 / 2) / 4)


def test_the_command_writes_documents_a_model_and_a_report(fit, articles, write_rows, tmp_path, page):
    hostile = {
        "id": 7,
        "title": "<img src=x onerror=alert(1)>",
        "text": articles[0]["text"],
        "url": "javascript:1",
    }
    rows = fit(write_rows([*articles, hostile, {"id": "blank", "text": None}]))
    assert [row["id"] for row in rows] == [*(row["id"] for row in articles), 7, "blank"]
    assert rows[-1]["topic"] == -1
    predicted = LDA.load(tmp_path / "out" / "model").predict([row["text"] for row in articles])
    assert predicted.tolist() == [row["topic"] for row in rows[:-2]]

    page.goto((tmp_path / "out" / "report.html").as_uri())
    assert page.locator("#topics article").count() == 3
    assert "編集者" in page.inner_text("#stop-words")
    assert page.locator("#merging .marker").count() == 1
    page.locator("#topics article a").first.click()
    assert page.inner_text("#listed output") == "41 of 121 rows"
    assert page.locator("main img, a[href^=javascript]").count() == 0


def test_every_kind_of_file_gives_the_same_topics(fit, articles, write_rows, tmp_path):
    texts = [row["text"] for row in articles]
    expected = [row["topic"] for row in fit(write_rows(articles))]
    (tmp_path / "a.csv").write_bytes(
        "\r\n".join(["記事の一覧", "", "番号;本文", *(f"1;{t}" for t in texts)]).encode("cp932")
    )
    (tmp_path / "b.txt").write_bytes("\r\n".join(["ID\tText", *(f"x\t{t}" for t in texts)]).encode("utf-16"))
    (tmp_path / "c.txt.gz").write_bytes(gzip.compress("\n".join(texts).encode()))
    (tmp_path / "site").mkdir()
    for number, text in enumerate(texts):
        html = f"<nav>宇宙</nav><script>var 銀河</script><p>{text}"
        name, content = (f"{number:03}.HTML", html) if number % 2 else (f"{number:03}.txt", text)
        (tmp_path / "site" / name).write_text(content, "utf-8")
    for name in ("a.csv", "b.txt", "c.txt.gz", "site"):
        rows = fit(tmp_path / name)
        assert [row["topic"] for row in rows] == expected, name
    assert rows[1]["id"] == "001.HTML"


@pytest.mark.parametrize(
    ("rows", "name", "options", "message"),
    [
        ([{"message": "電車"}], "rows.jsonl", [], "rows.jsonl:1: has no text"),
        ([{"text": "電車"}], "rows.jsonl", [], "two documents"),
        ([], "rows.jsonl", [], "holds no documents"),
        ([{"text": "電車"}], "documents.jsonl", [], "would be overwritten"),
        ([{"text": "電車"}], "rows.jsonl", ["--stop-above", "70"], "such as 0.1"),
    ],
)
def test_mistakes_are_named(annai, write_rows, tmp_path, rows, name, options, message):
    done = annai("topics", "fit", write_rows(rows, name), "--out", tmp_path, *options)
    assert done.status == 1
    assert message in done.stderr
