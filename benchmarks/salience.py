"""`annai topics salience`: evalSal beside rectangular windows and the published recipe, and its cost."""

import sys
import time
from functools import cache
from itertools import islice
from timeit import timeit

from common import json_lines, measured, report, topic_file
from topic_common import ANNAI, SCRATCH, written

from annai.corpora.transcripts import split_sentences
from annai.topics.salience.evaluation import by_model, by_window, eval_sal
from annai.topics.salience.mentions import PART
from annai.topics.salience.model import bundled_model
from annai.topics.salience.references import Step, by_repetition, read_annotated
from annai.topics.salience.tracking import EMPTY, mentions_in, remember, saliences

WINDOWS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30, 50)


def compare(name, discourses, target=""):
    """The best window is chosen on the very data that it is scored on."""
    best, size = max((eval_sal(discourses, by_window(size)), -size) for size in WINDOWS)
    report(f"{name}: best window ({-size} sentences)", f"{best:.3f}")
    for recipe, published in [("default", False), ("as published", True)]:
        score = eval_sal(discourses, by_model(bundled_model()._replace(published=published)))
        report(f"  {recipe}", f"{score:.3f} ({score / best - 1:+.1%})", "" if published else target)


def whole_phrases(discourse):
    """Without the nouns inside compounds."""
    seen, steps = set(), []
    for mentions, referred in discourse:
        steps.append(Step([each for each in mentions if each.role != PART], referred & seen))
        seen.update(each.word for each in steps[-1].mentions)
    return steps


def annotated(*splits):
    for name, split in zip(("wikipedia-annotated-corpus", "j-cre3"), splits, strict=True):
        discourses = read_annotated(topic_file(name, f"{split}.knp.gz"))
        compare(f"{name}, {split}", discourses, "+20%, aim +40%")
        compare("  whole phrases only", list(map(whole_phrases, discourses)))


@cache
def meetings(name):
    """Each as its sentences. Roll calls and agenda lists have no speaker."""
    return [
        [text for turn in row["utterances"] if turn["speaker"] for text in split_sentences(turn["text"])]
        for row in json_lines(topic_file(name, "meetings.jsonl.gz"))
    ]


def assembly(name, first):
    compare(name, list(map(by_repetition, meetings("tokyo-assembly-minutes")[first::2])), "+10%")


def development():
    annotated("dev", "valid")
    assembly("Assembly, the half developed on", 0)


def held_out():
    annotated("test", "test")
    assembly("Assembly, the other half", 1)
    compare("QMSum, in English", list(map(by_repetition, meetings("qmsum-meetings"))))


def costs():
    sentences = [text for meeting in meetings("tokyo-assembly-minutes") for text in meeting]
    for count in (1, 5000, 50_000):
        path = written({"text": text} for text in islice(sentences, count))
        cost = measured(ANNAI, "topics", "salience", path, "--out", SCRATCH / "out")
        report(
            f"salience, {count:,} sentences",
            f"{cost.cpu_seconds:.1f} CPU s, {cost.megabytes:.0f} MB",
            "linear",
        )
    turns = [
        "横浜駅に行きたい",
        "近くのラーメン屋を探して",
        "音量を上げて",
        "渋滞はある？",
        "駐車場は？",
        "はい",
    ]
    memory = EMPTY
    for text in turns * 7:
        memory = remember(memory, mentions_in(text))
    mentions = mentions_in(turns[1])
    for name, call in [
        ("mentions_in", lambda: mentions_in(turns[1])),
        ("remember", lambda: remember(memory, mentions)),
        ("saliences", lambda: saliences(memory)),
    ]:
        microseconds = 1000 * timeit(call, timer=time.process_time, number=1000)
        report(f"{name}, after 42 short turns", f"{microseconds:.0f} µs")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["held_out", "costs"]:
        globals()[part]()
