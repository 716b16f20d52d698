"""`annai topics fit` and `subtopics`: accuracy beside gensim and the published recipes, time and memory."""

import sys
from itertools import islice
from statistics import mean

import numpy as np
from common import json_lines, measured, report, topic_file
from topic_common import ANNAI, SCRATCH, peer, peer_command, saved, written

from annai.topics import FitSettings, SubtopicSettings, find_subtopics, fit_topics, read_documents
from annai.topics.counting import Counts, count_words
from annai.topics.refining.scoring import class_score

SEEDS = range(5)


def classes():
    for name, column in [("livedoor-news", "label"), ("20-newsgroups", "label"), ("jmmlu-subjects", "field")]:
        rows = json_lines(topic_file(name))
        counts = count_words(f"{row.get('title', '')}\n{row['text']}" for row in rows)
        labels = [row[column] for row in rows]
        # The defaults were developed on the other half.
        unseen = Counts(counts.matrix[::2], counts.words), labels[::2]
        for part, (corpus, gold) in {"all": (counts, labels), "held-out half": unseen}.items():
            fits = [fit_topics(corpus, FitSettings(seed=seed)) for seed in SEEDS]
            scores = [class_score(gold, each.topics).f for each in fits]
            sizes = [each.model.n_topics for each in fits]
            measure = f"{name}, {part}: F (seed 0: {scores[0]:.3f}), {min(sizes)}-{max(sizes)} topics"
            figure = f"{mean(scores):.3f} ({min(scores):.2f}-{max(scores):.2f})"
            report(measure, figure, "0.60, aim 0.70" if name == "livedoor-news" else "")
        published = fit_topics(counts, FitSettings(published=True))
        report("  as published", f"{class_score(labels, published.topics).f:.3f}")
        order = np.random.default_rng(0).permutation(
            len(labels)
        )  # gensim learns online, and the files are sorted
        frequent = saved(counts.only(counts.document_frequencies() >= 3).matrix[order])
        theirs = peer("gensim_topics", counts=frequent, topics=len(set(labels)))
        report(
            "  gensim, told the number of classes",
            f"{class_score(np.array(labels)[order], theirs['topics']).f:.3f}",
        )


def subtopics():
    queries = json_lines(topic_file("ambient", "queries.jsonl.gz"))
    for part, parity in [("odd queries (developed on)", 1), ("even queries", 0)]:
        rows = (
            row | {"query": query["query"], "label": row["subtopics"]}
            for query in queries
            if int(query["id"]) % 2 == parity
            for row in query["results"]
        )
        pages = list(read_documents([written(rows)]))
        report(f"AMBIENT, {part}: pair F1", f"{find_subtopics(pages).score.macro_f:.3f}", "0.72, aim 0.78")
    labelled = find_subtopics(page for page in pages if page.labels)
    report("  given only the labelled results", f"{labelled.score.macro_f:.3f}")
    published = find_subtopics(pages, SubtopicSettings(published=True))
    report(
        "  doc2vec and connected groups, best threshold",
        f"{max(s.macro_f for s in published.sweep.values()):.3f}",
    )


def costs():
    def cost(measure, *arguments, target=""):
        taken = measured(*arguments)
        report(measure, f"{taken.seconds:.1f} s, {taken.megabytes:,.0f} MB", target)

    out, livedoor = ("--out", SCRATCH / "out"), topic_file("livedoor-news")
    articles = json_lines(livedoor)
    cost("fit, 200 articles", ANNAI, "topics", "fit", written(articles[::37]), *out)
    cost("fit, livedoor", ANNAI, "topics", "fit", livedoor, *out)
    cost("  fugashi and tomotopy, K=32", *peer_command("tomotopy_script", path=livedoor, topics=32))
    chats = json_lines(topic_file("real-persona-chat", "dialogues.jsonl.gz"))
    said = [utterance["text"] for chat in chats for utterance in chat["utterances"]]
    for count in (100_000, 1_000_000):
        runs = ("".join(said[start : start + size]) for size in (2, 3, 4) for start in range(len(said)))
        path = written(
            {"id": f"post-{number}", "text": text} for number, text in enumerate(islice(runs, count))
        )
        cost(f"fit, {count:,} runs of chat turns", ANNAI, "topics", "fit", path, *out, target="2,000 MB")
    for count in (700, 7000):
        path = written(
            {"title": row["title"], "text": row["text"][:200]} for row in articles[:: 7000 // count][:count]
        )
        cost(f"subtopics, {count:,} snippets", ANNAI, "topics", "subtopics", path, *out)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["classes", "subtopics", "costs"]:
        globals()[part]()
