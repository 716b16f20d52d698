"""The time that the engine takes to reach the log-likelihood of 200 sweeps of tomotopy."""

import time
from functools import cache

from common import json_lines, report, topic_file
from topic_common import peer, saved

from annai.topics import LDA
from annai.topics.counting import count_words

CORPORA = {
    "livedoor": (topic_file("livedoor-news"), 5),
    "tweets": (topic_file("health-news-tweets", "posts.jsonl.gz"), 3),
}


def compare(name, counts, topics):
    @cache
    def reached(sweeps):
        return LDA(topics, sweeps=sweeps).fit(counts).log_likelihood_

    for workers in (1, 2):
        theirs = peer("tomotopy_speed", counts=saved(counts), topics=topics, workers=workers)
        ladder = (60, 80, 100, 120, 140, 170, 200, 250, 300, 400, 600)
        sweeps = next(each for each in ladder if reached(each) >= theirs["log_likelihood"])
        start = time.perf_counter()
        LDA(topics, sweeps=sweeps, workers=workers).fit(counts)
        seconds = time.perf_counter() - start
        measure = f"{name}, K={topics}, {workers} cores: {theirs['log_likelihood']:.3f} in {sweeps} sweeps"
        figure = f"{seconds:.1f} / {theirs['seconds']:.1f} s, {theirs['seconds'] / seconds:.1f}x"
        report(measure, figure, "2x, aim 4x")


if __name__ == "__main__":
    for name, (path, least) in CORPORA.items():
        counts = count_words(row["text"] for row in json_lines(path))
        matrix = counts.only(counts.document_frequencies() >= least).matrix
        report(f"{name}: tokens", f"{matrix.sum():,}")
        LDA(sweeps=1).fit(matrix)
        for topics in (24, 100, 500):
            compare(name, matrix, topics)
