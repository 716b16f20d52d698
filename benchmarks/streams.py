"""Post streams: next-period perplexity, known events, and the cost of a period."""

import cProfile
import pstats
import sqlite3
import sys
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from statistics import median

import numpy as np
from common import json_lines, measured, report, topic_file
from scipy import sparse
from topic_common import ANNAI, SCRATCH, peer, saved, written

from annai.topics import Post, open_stream
from annai.topics.counting import Counts, count_words
from annai.topics.lda.scores import halves
from annai.topics.streams import state
from annai.topics.streams.fading import LEAST_COUNT
from annai.topics.streams.forecast import UNSEEN_WORDS, unknown_share_after
from annai.topics.streams.model import SWEEPS, StreamModel
from annai.topics.streams.settings import StreamSettings


def tweets():
    rows = json_lines(topic_file("health-news-tweets", "posts.jsonl.gz"))
    return [Post(datetime.fromisoformat(row["time"]), row["text"]) for row in rows]


def chats():
    rows = json_lines(topic_file("real-persona-chat", "dialogues.jsonl.gz"))
    said = [each for row in rows for each in row["utterances"] if each["timestamp"] != "NaT"]
    return [Post(datetime.fromisoformat(each["timestamp"] + "+09:00"), each["text"]) for each in said]


def by_period(posts, every):
    counts, settings, rows = (
        count_words(post.text for post in posts),
        StreamSettings(every=every),
        defaultdict(list),
    )
    for row, post in enumerate(posts):
        rows[settings.period_of(post.time.date())].append(row)
    periods = {
        period: Counts(counts.matrix[own].sign(), counts.words) for period, own in sorted(rows.items())
    }
    return {period: own.only(own.document_frequencies() > 0) for period, own in periods.items()}


def model_perplexities(periods, **settings):
    model = StreamModel(sqlite3.connect(":memory:"), StreamSettings(**settings))
    return {period: model.step(period, counts).perplexity for period, counts in periods.items()}


def unigram_perplexities(periods, kept):
    """On the same tokens, and with the same treatment of unknown words."""
    columns = {
        word: column for column, word in enumerate({w: 0 for each in periods.values() for w in each.words})
    }
    totals, unknown_share, found = np.zeros(len(columns)), 0.5, {}
    for period, counts in periods.items():
        own, scored = [columns[word] for word in counts.words], halves(counts.matrix)[1].sum(0).A1
        is_known, tokens = totals[own] > 0, scored.sum()
        if totals.any() and tokens:
            unknown = scored[~is_known].sum()
            known = scored[is_known] @ np.log((1 - unknown_share) * totals[own][is_known] / totals.sum())
            found[period] = np.exp(-(known + unknown * np.log(unknown_share / UNSEEN_WORDS)) / tokens)
            unknown_share = unknown_share_after(unknown_share, unknown, tokens)
        totals *= kept
        totals[own] += counts.document_frequencies()
        totals[totals < LEAST_COUNT] = 0
    return found


def compare(name, posts, every, held_out_from):
    periods = by_period(posts, every)
    first = StreamSettings(every=every).period_of(datetime.fromisoformat(held_out_from).date())
    tokens = {period: halves(counts.matrix)[1].sum() for period, counts in periods.items() if period >= first}

    def overall(found):
        return np.exp(
            sum(count * np.log(found[period]) for period, count in tokens.items() if count)
            / sum(tokens.values())
        )

    early = tuple({word for counts in list(periods.values())[: len(periods) // 10] for word in counts.words})
    ours = overall(model_perplexities(periods, every=every))
    report(f"{name} by {every}, from {held_out_from}: perplexity", f"{ours:,.0f}")
    for variant, settings, target in [
        ("as published", {"published": True}, ""),
        ("as published, no smoothing", {"published": True, "rho": 1}, "9%, aim 18%"),
        (
            "the same, with a fixed vocabulary",
            {"published": True, "rho": 1, "vocabulary": early},
            "18%, aim 36%",
        ),
        ("the default with rho fixed at 1", {"rho": 1}, ""),
        ("the default with a fixed vocabulary", {"vocabulary": early}, ""),
    ]:
        theirs = overall(model_perplexities(periods, every=every, **settings))
        report(f"  {variant}", f"{theirs:,.0f}; {1 - ours / theirs:.0%} lower", target)
    best = min(
        overall(unigram_perplexities(periods, kept)) for kept in (0.8, 0.9, 0.95, 0.98, 0.99, 0.997, 1)
    )
    report("  a unigram model at its best decay", f"{best:,.0f}; {1 - ours / best:.0%} lower", "lower")


def perplexity():
    compare("tweets", tweets(), "day", "2013-07-01")
    compare("tweets", tweets(), "week", "2013-07-01")
    compare("chats", chats(), "day", "2022-08-25")


def events():
    for posts, every, word, days in [
        (tweets(), "month", "ebola", ["2014-07-01", "2014-08-01"]),
        (tweets(), "week", "ebola", ["2014-07-21", "2014-07-28", "2014-08-04"]),
        (tweets(), "day", "ebola", ["2014-07-28", "2014-07-29", "2014-08-01"]),
        (chats(), "day", "台風", ["2022-08-12", "2022-08-13", "2022-09-19"]),
    ]:
        with open_stream(SCRATCH / f"{word}-{every}", every=every) as stream:
            stream.add(posts)
            hot = {row["period"]: row["hot_words"] for row in stream.update()}
        ranks = [hot[day].index(word) + 1 if word in hot[day] else None for day in days]
        report(f"Rank of {word} by {every}: {', '.join(days)}", str(ranks), "in the top ten")


def generated(posts, words, seed, first_word=0):
    """Posts of eight words from one of 48 Zipfian topics. Words past the 20,000th shift by `first_word`."""
    random = np.random.default_rng(seed)
    ranks = (words ** random.random((posts, 8))).astype(int) - 1
    columns = np.where(ranks < 20_000, (ranks + 400 * random.integers(48, size=(posts, 1))) % 20_000, ranks)
    matrix = sparse.csr_matrix(
        (np.ones(columns.size, np.int32), (np.repeat(range(posts), 8), columns.ravel())), (posts, words)
    )
    counts = Counts(matrix.sign(), [f"w{word + first_word * (word >= 20_000)}" for word in range(words)])
    return counts.only(counts.document_frequencies() > 0)


def timed_steps(folder, periods, **settings):
    """Each period's seconds, with its checkpoint, and the vocabulary after it."""
    with state.opened(SCRATCH / folder) as database:
        model = StreamModel(database, StreamSettings(**settings))
        for period, counts in enumerate(periods, 700_000):
            start = time.perf_counter()
            with state.transaction(database):
                outcome = model.step(period, counts)
                model.save()
            yield time.perf_counter() - start, outcome.vocabulary


def speed():
    days = [generated(1_000_000, 100_000, seed) for seed in range(3)]
    *_, (seconds, _) = timed_steps("million", days)
    theirs = peer(
        "tomotopy_speed", counts=saved(days[-1].matrix), topics=48, workers=2, sweeps=SWEEPS, alpha=0.01
    )
    figure = f"{seconds:.1f} / {theirs['seconds']:.1f} s, {theirs['seconds'] / seconds:.1f}x"
    report("A million generated posts, beside as many sweeps of tomotopy", figure, "2x, aim 4x")

    subset = tweets()[30_000:31_000]
    counts = count_words(post.text for post in subset)
    counts = counts.only(counts.document_frequencies() >= 3)
    slices = [Counts(counts.matrix[start : start + 250], counts.words) for start in range(0, 1000, 250)]
    seconds = sum(taken for taken, _ in timed_steps("subset", slices, topics=5))
    theirs = peer("gensim_sequence", counts=saved(counts.matrix), topics=5, slices=[250] * 4)
    report(
        "1,000 tweets in 4 periods, beside LdaSeqModel",
        f"{seconds:.3f} / {theirs:.0f} s, {theirs / seconds:,.0f}x",
        "100x, aim 1,000x",
    )


def growth():
    days = (generated(300_000, 80_000, day, 60_000 * day) for day in range(19))
    steps = list(timed_steps("growth", days, rho=0.05))
    (early, small), (late, large) = (
        map(median, zip(*part, strict=True)) for part in (steps[2:5], steps[-3:])
    )
    report(
        f"A period's time, from {small:,} words to {large:,}",
        f"{early:.2f}, {late:.2f} s, {late / early - 1:+.0%}",
        "within 25%",
    )
    with cProfile.Profile() as profile:
        total = sum(
            taken for taken, _ in timed_steps("filter", [generated(300_000, 80_000, day) for day in range(4)])
        )
    spent = Counter({name: times[3] for (_, _, name), times in pstats.Stats(profile).stats.items()})
    report("The filter's share, with the period's perplexity", f"{spent['_try'] / total:.1%}", "10%")


def command():
    said, start = [post.text for post in chats()], datetime(2024, 1, 1, tzinfo=UTC)
    for count in (100_000, 1_000_000):
        rows = (
            {"time": str(start + timedelta(seconds=n / 20)), "text": said[n % len(said)]}
            for n in range(count)
        )
        cost = measured(ANNAI, "topics", "stream", written(rows), "--out", SCRATCH / f"command{count}")
        report(
            f"The whole command, a day of {count:,} chat turns",
            f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB",
        )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["perplexity", "events", "speed", "growth", "command"]:
        globals()[part]()
