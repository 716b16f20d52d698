"""Abstraction, recommendation, evaluation and the command."""

import json
import subprocess
from datetime import UTC

import pytest
from scipy import sparse

from annai.corpora.directories import Listing, read_directory
from annai.errors import InputError
from annai.topics.browsing import BrowseSettings, Directory, analyse, read_sessions, write_results

FOUR = BrowseSettings(topics=4)


def analysed(log, directory, settings=FOUR):
    pages = Directory(read_directory(directory))
    return analyse(read_sessions([log], pages, UTC), pages, settings)


def log_of(folder, visits):
    rows = "".join(f"{user},{1_712_000_000 + day * 86_400},{url}\n" for user, day, url in visits)
    (folder / "log.csv").write_text(f"user,time,url\n{rows}")
    return folder / "log.csv"


@pytest.mark.parametrize(
    ("session", "by_category", "by_path"),
    [
        ("ab", "a", "ab"),
        ("ad", "a", "a"),
        ("bc", "bc", "b"),
        ("cd", "c", "cd"),
        ("ae", "ae", "ae"),
        ("af", "af", "af"),
        ("aef", "ae", "aef"),
    ],
)
def test_a_broader_match_stands_for_a_narrower(session, by_category, by_path):
    urls = {"a": "a.jp", "b": "b.jp", "c": "b.jp/c", "d": "a.jp/x/d", "e": "e.jp", "f": "f.jp"}
    filed = zip("abcdeff", ["s", "s/t", "s/t", "s/t/u", "st", "s/t", "st/v"], strict=True)
    directory = Directory(Listing(category, urls[page]) for page, category in filed)
    pages = sparse.csr_matrix([[page in session for page in urls]])
    for hierarchy, expected in [(directory.by_category, by_category), (directory.by_path, by_path)]:
        assert "".join("abcdef"[page] for page in hierarchy.abstracted(pages).indices) == expected


@pytest.mark.parametrize("published", [False, True])
def test_planted_interests_are_found(campus, published):
    analysis = analysed(campus.log, campus.directory, BrowseSettings(topics=4, published=published))
    scores = analysis.evaluation.scores
    assert (
        scores["cross-hierarchical" if published else "blend"].hit_rate > 1.5 * scores["popularity"].hit_rate
    )
    users = [user for user in analysis.users if user["user"] in campus.subjects]
    assert all(next(iter(user["interests"])) == campus.subjects[user["user"]] for user in users)
    assert all(len({url.split("/")[2] for url in user["recommended"][:5]}) == 1 for user in users)
    if published:
        assert len({tuple(user["recommended"]) for user in users}) == 4


def test_the_test_period_reaches_neither_weights_nor_recommenders(campus, tmp_path):
    lines = campus.log.read_text().splitlines()
    later = 1 + 12 * 60 * 3
    unseen = [",".join([*line.split(",")[:2], "http://s0.example/p0/"]) for line in lines[later:-2]]
    (tmp_path / "log.csv").write_text("\n".join([*lines[:later], *unseen, *lines[-2:]]))
    analysis = analysed(tmp_path / "log.csv", campus.directory)
    assert analysis.weights == analysed(campus.log, campus.directory).weights is not None
    assert {score.hit_rate for score in analysis.evaluation.scores.values()} == {0}


def test_a_hit_is_weighted_by_rarity(campus, tmp_path):
    earlier = [("u", day, f"s1.example/p{page}") for day in range(3) for page in range(10)]
    log = log_of(
        tmp_path,
        [
            *earlier[1:11],
            *earlier[11:20],
            *earlier[21:],
            ("u", 3, "s1.example/p0"),
            ("u", 3, "s2.example/p0"),
        ],
    )
    evaluation = analysed(log, campus.directory, BrowseSettings(holdout="last-session")).evaluation
    # The hit is in two sessions of four, and the miss in one: log 2 / (log 2 + log 4).
    assert evaluation.scores["popularity"].hit_rate == pytest.approx(1 / 3)


@pytest.mark.parametrize("published", [False, True])
def test_one_visit_is_enough_for_ten_recommendations(campus, tmp_path, published):
    log = log_of(tmp_path, [("u", 0, "s3.example/p7")])
    analysis = analysed(log, campus.directory, BrowseSettings(published=published))
    write_results(analysis, tmp_path, UTC)
    recommended = analysis.users[0]["recommended"]
    assert (recommended[0], len(set(recommended)), analysis.evaluation) == ("http://s3.example/p7/", 10, None)


def test_a_log_with_no_match_is_explained(campus, tmp_path):
    with pytest.raises(InputError, match="--site"):
        analysed(log_of(tmp_path, [("u", 0, "/p1")]), campus.directory)


@pytest.fixture(scope="module")
def results(command, campus, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    options = [
        "--directory",
        campus.directory,
        "--attributes",
        campus.attributes,
        "--topics",
        "4",
        "--out",
        out,
    ]
    done = subprocess.run([command, "topics", "browse", campus.log, *options], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return out, done.stderr


def test_the_command_keeps_its_contract_and_its_secrets(results, campus):
    out, messages = results
    users = [json.loads(line) for line in (out / "users.jsonl").read_text("utf-8").splitlines()]
    assert [user["user"] for user in users] == [*campus.subjects, "<b>idle</b>"]
    assert all(len(set(user["recommended"])) == 10 for user in users)
    assert all(sum(user["topics"]) == pytest.approx(1, abs=1e-4) for user in users)
    assert "log.csv:2883: has no time or url" in messages
    assert "hunter2" not in messages + "".join(file.read_text("utf-8") for file in out.iterdir())
    assert json.loads((out / "summary.json").read_text())["axes"]["age"] > 0.9


def test_the_map_leads_to_a_topics_users(results, page):
    page.goto((results[0] / "report.html").as_uri())
    assert "age →" in page.locator("#map svg").text_content()
    assert "<b>idle</b>" in page.locator("#listed").text_content()
    page.locator("#map svg a").first.click()
    assert page.locator("#listed output").text_content() == "15 of 61 rows"
