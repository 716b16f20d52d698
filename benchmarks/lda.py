"""The time that the engine takes to reach the log-likelihood of 200 sweeps of tomotopy."""

import time
from statistics import mean

from common import json_lines, report, topic_file
from topic_common import peer, saved

from annai.topics import LDA
from annai.topics.counting import count_words

CORPORA = {
    "livedoor": (topic_file("livedoor-news"), 5),
    "tweets": (topic_file("health-news-tweets", "posts.jsonl.gz"), 3),
}


def compare(name, counts, topics):
    """Which optimum a run finds is partly luck, so each side's log-likelihood is the mean of two runs."""
    peers = {
        cores: peer("tomotopy_speed", counts=saved(counts), topics=topics, workers=cores) for cores in (1, 2)
    }
    target = mean(each["log_likelihood"] for each in peers.values())
    sweeps = next(
        each
        for each in (60, 80, 100, 120, 140, 170, 200, 250, 300, 400, 600)
        if mean(LDA(topics, sweeps=each, seed=seed).fit(counts).log_likelihood_ for seed in (0, 1)) >= target
    )
    for cores, theirs in peers.items():
        start = time.perf_counter()
        LDA(topics, sweeps=sweeps, workers=cores).fit(counts)
        seconds = time.perf_counter() - start
        figure = f"{seconds:.1f} / {theirs['seconds']:.1f} s, {theirs['seconds'] / seconds:.1f}x"
        report(f"{name}, K={topics}, {cores} cores: {target:.3f} in {sweeps} sweeps", figure, "2x, aim 4x")


if __name__ == "__main__":
    for name, (path, least) in CORPORA.items():
        counts = count_words(row["text"] for row in json_lines(path))
        matrix = counts.only(counts.document_frequencies() >= least).matrix
        report(f"{name}: tokens", f"{matrix.sum():,}")
        LDA(sweeps=1).fit(matrix)
        for topics in (24, 100, 500):
            compare(name, matrix, topics)
