import random
import signal
import sqlite3
import subprocess
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from feeds.stand_ins import TOKEN, services  # noqa: F401
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from annai.corpora.posts import Post
from annai.errors import InputError, StoreError
from annai.topics import open_stream
from annai.topics.streams.fading import FadingTable
from annai.topics.trends import Trends

START = datetime(2024, 1, 1, 9, tzinfo=ZoneInfo("Asia/Tokyo"))


@pytest.fixture(scope="module")
def posts(subjects):
    """Eight days, of which the fourth is silent. On the last, an earthquake is most of the talk."""
    draw = random.Random(0)

    def text(day):
        if day == 7 and draw.random() < 0.7:
            return "と".join(["地震", "青葉", *draw.sample(["速報", "余震", "震源", "地域"], 2)])
        return "と".join(draw.sample(draw.choice(list(subjects.values())), 4))

    return [
        Post(START + timedelta(day, second), text(day))
        for day in range(8)
        if day != 3
        for second in range(80)
    ]


def run(folder, *batches, **options):
    for batch in batches:
        with open_stream(folder, **{"topics": 6} | options) as stream:
            stream.add(batch)
            rows = stream.update()
    return rows


@pytest.fixture(scope="module")
def whole(posts, tmp_path_factory):
    return run(tmp_path_factory.mktemp("whole"), posts)


def test_a_break_is_hot_at_once_and_its_new_words_are_learned(whole):
    *_, calm, quake = whole
    assert set(quake["hot_words"][:2]) == {"地震", "青葉"}
    assert "地震" in quake["hot_topics"][0]["words"]
    assert quake["vocabulary"] >= calm["vocabulary"]
    assert quake["perplexity"] > 10 * calm["perplexity"]
    assert 10 < calm["perplexity"] < 20


def test_rho_rises_when_the_past_stops_holding(tmp_path, subjects):
    draw = random.Random(0)
    words = [word for each in subjects.values() for word in each]
    regimes = [list(subjects.values())] * 12 + [[words[start::3] for start in range(3)]] * 2
    rows = run(
        tmp_path,
        [
            Post(START + timedelta(day, second), "と".join(draw.sample(draw.choice(groups), 6)))
            for day, groups in enumerate(regimes)
            for second in range(150)
        ],
        topics=12,
    )
    assert rows[-1]["rho"] > 0.7 > rows[-3]["rho"]


def test_an_empty_period_has_its_row(whole):
    assert [row["period"] for row in whole] == [f"2024-01-0{day}" for day in range(1, 9)]
    assert (whole[3]["posts"], whole[3]["perplexity"], whole[3]["hot_words"]) == (0, None, [])


@settings(max_examples=8)
@given(cuts=st.lists(st.integers(1, 559), max_size=3), seed=st.integers(0, 9))
def test_instalments_in_any_order_and_with_repeats_give_one_result(
    posts, whole, tmp_path_factory, cuts, seed
):
    batches = [random.Random(seed).sample(posts[:cut] * 2, 2 * cut) for cut in [*sorted(cuts), len(posts)]]
    assert run(tmp_path_factory.mktemp("parts"), *batches, workers=1 + seed % 3) == whole


def test_a_late_post_is_learned_but_is_not_news(posts, tmp_path):
    late = [Post(START + timedelta(seconds=number), "宇宙と銀河") for number in range(60)]
    rows = run(tmp_path, posts, late, late)
    assert (rows[-1]["late_posts"], rows[-1]["posts"]) == (60, 80)
    assert "宇宙" not in rows[-1]["hot_words"]
    assert any("宇宙" in words for _, words in rows[-1]["topics"])
    assert run(tmp_path, [Post(START + timedelta(8), "電車")], late)[-1]["late_posts"] == 0


def test_smoothing_and_growth_lower_perplexity(posts, whole, tmp_path):
    def total(name, **options):
        return sum(row["perplexity"] for row in run(tmp_path / name, posts, **options)[4:7])

    assert total("a") < total("b", published=True, rho=1, topics=30) < total("c", vocabulary=("電車",))


@given(
    st.lists(
        st.tuples(st.floats(0.01, 1), st.dictionaries(st.sampled_from("abcd"), st.integers(1, 9))), max_size=8
    )
)
def test_lazy_fading_is_fading_every_word(steps):
    table, plain = FadingTable(sqlite3.connect(":memory:"), "words", 1, None), {}
    for kept, added in steps:
        table.fade(kept)
        table.add(
            list(added), sparse.csr_matrix(np.reshape([*added.values()], (-1, 1))), table.rows(list(added))
        )
        plain = {word: plain.get(word, 0) * kept + added.get(word, 0) for word in "abcd"}
        if any(abs(count - 0.1) < 1e-6 for count in plain.values()):
            return
        plain = {word: count * (count >= 0.1) for word, count in plain.items()}
        assert table.rows(list("abcd")).toarray().ravel() == pytest.approx(list(plain.values()), rel=1e-4)
        assert table.size == np.count_nonzero(list(plain.values()))
        assert table.totals[0] == pytest.approx(sum(plain.values()), abs=1e-3)


def test_mistakes_leave_the_run_as_it_was(posts, whole, tmp_path):
    run(tmp_path, posts)
    with pytest.raises(InputError, match="began with every = day"):
        run(tmp_path, [], every="week")
    with pytest.raises(InputError, match="in the future"):
        run(tmp_path, [Post(START, "電車"), Post(START.replace(year=2999), "電車")])
    with open_stream(tmp_path), pytest.raises(StoreError, match="another run"):
        run(tmp_path, [])
    assert run(tmp_path, []) == whole


def test_a_killed_run_resumes_to_the_same_result(command, annai, posts, write_rows, tmp_path):
    rows = [
        {"time": str(post.time + timedelta(8 * lap)), "text": post.text}
        for lap in range(25)
        for post in posts[::4]
    ]
    arguments = ["topics", "stream", write_rows(rows), "--every", "day", "--out"]
    assert annai(*arguments, tmp_path / "whole").status == 0
    with subprocess.Popen(
        [command, *arguments, tmp_path / "killed"], stderr=subprocess.PIPE, text=True
    ) as process:
        assert "Fitting periods\n" in iter(process.stderr.readline, "")
        time.sleep(0.1)
        process.kill()
    assert not (tmp_path / "killed" / "periods.jsonl").exists()
    assert "duplicates" in annai(*arguments, tmp_path / "killed").stderr
    assert (tmp_path / "killed" / "periods.jsonl").read_bytes() == (
        tmp_path / "whole" / "periods.jsonl"
    ).read_bytes()


def test_periods_are_in_the_time_zone(annai, write_rows, rows_in, tmp_path):
    path = write_rows(
        {"time": each, "text": f"電車{each}"} for each in ("2024-01-31", "2024-01-31T20:00:00Z", None)
    )
    for zone, periods in [("Asia/Tokyo", ["2024-01-01", "2024-02-01"]), ("UTC", ["2024-01-01"])]:
        done = annai(
            "topics", "stream", path, "--every", "month", "--timezone", zone, "--out", tmp_path / zone
        )
        assert "1 had no time" in done.stderr
        assert [row["period"] for row in rows_in(tmp_path / zone / "periods.jsonl")] == periods


def test_the_report_and_the_trends(posts, tmp_path, page):
    run(tmp_path, posts)
    page.goto((tmp_path / "report.html").as_uri())
    assert "地震" in page.inner_text("#latest")
    assert page.locator("#model polyline").count() == 3
    trends = Trends.load(tmp_path)
    assert trends.ratios["青葉"] > 10
    assert "青葉" in trends.grave
    assert "電車" not in trends.grave


def test_watching_goes_on_from_its_cursor(command, services, posts, rows_in, tmp_path):  # noqa: F811
    def watch_until(count):
        feeds = [services.specs["bluesky"], services.specs["misskey"]][: 1 if count > 99 else 2]
        arguments = [command, "topics", "watch", *feeds, "--refresh", "0", "--out", tmp_path]
        with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
            lines = []
            while not lines or f": {count} posts" not in lines[-1]:
                lines.append(process.stderr.readline())
                assert lines[-1], lines
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
            assert TOKEN not in "".join(lines) + process.stderr.read()

    for post in posts[:40]:
        services.publish(post.text, post.time)
    watch_until(80)
    for post in posts[40:70]:
        services.publish(post.text, post.time)
    watch_until(110)
    assert [row["posts"] for row in rows_in(tmp_path / "periods.jsonl")] == [110]


def test_trends_from_the_counts_of_x(annai, services, tmp_path):  # noqa: F811
    noon = datetime.now(UTC).replace(hour=12)
    for days, text, count in [*((days, "花火と電車", 5) for days in range(1, 7)), (1, "花火", 40)]:
        for _ in range(count):
            services.publish(text, noon - timedelta(days))
    assert annai("topics", "trends", "花火", "電車", "--out", tmp_path).status == 0
    assert Trends.load(tmp_path).ratios == {"花火": 6}


def test_repeats_under_a_bare_date_are_posts_of_their_own(tmp_path):
    posts = [Post(START.replace(hour=0), "花火")] * 3
    assert [(row["posts"], row["hot_words"]) for row in run(tmp_path, posts, posts)] == [(3, ["花火"])]
