"""Topic proposal: ranking a speaker's own persona, the paper's ablation, and the cost of a choice."""

import os
import sys
import time
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from statistics import mean, median

import numpy as np
from common import json_lines, own, report, topic_file
from sklearn.metrics import roc_auc_score
from topic_common import SCRATCH, written

from annai.agent import load_agent
from annai.agent.talk.stock import stock
from annai.topics import Document, Like, candidate, suggest
from annai.topics.proposal import relatives, shelf
from annai.topics.proposal.expansion import Expansion
from annai.topics.proposal.interests import words_of
from annai.topics.trends import trends_of


def first_chats():
    likes, chats = [], Counter()
    for chat in json_lines(topic_file("real-persona-chat", "dialogues.jsonl.gz")):
        chats.update(chat["interlocutors"])
        likes += [
            Like(each["text"], each["interlocutor_id"])
            for each in chat["utterances"]
            if chats[each["interlocutor_id"]] <= 20
        ]
    return likes


def persona_aucs(likes, candidates, **options):
    ranked = defaultdict(list)
    for each in suggest(likes, candidates, **options):
        ranked[each.user].append((each.id == each.user, each.score))
    return {user: roc_auc_score(*zip(*pairs, strict=True)) for user, pairs in ranked.items()}


def personas():
    rows = json_lines(topic_file("real-persona-chat", "personas.jsonl.gz"))
    speakers, likes = sorted(row["interlocutor_id"] for row in rows), first_chats()
    if "--dev" in sys.argv:
        speakers = speakers[1::2]
        likes = [like for like in likes if like.user in set(speakers)]
    candidates = [
        candidate(row["interlocutor_id"], "", text)
        for row in rows
        if row["interlocutor_id"] in speakers
        for text in row["persona"]
    ]
    start = time.perf_counter()
    aucs = persona_aucs(likes, candidates)
    report(
        f"Persona AUC, {len(aucs)} speakers ({time.perf_counter() - start:.0f} s)",
        f"{mean(aucs.values()):.3f}",
        "0.70, aim 0.75",
    )
    report(
        "  the half that was not developed on",
        f"{mean(aucs[each] for each in speakers[::2] if each in aucs):.3f}",
    )
    sources = {
        "wordnet": topic_file("japanese-wordnet", "synsets.jsonl.gz"),
        "wikipedia": topic_file("jawiki-country-leads", "articles.jsonl.gz"),
    }
    expansions = {name: [Expansion.of(name, relatives.READERS[name](path))] for name, path in sources.items()}
    groups = [set(speakers[start : start + 9]) for start in range(0, len(speakers), 9)]
    for name, chosen in {"no expansion": [], **expansions}.items():
        alone = [
            persona_aucs([like for like in likes if like.user in group], candidates, expansions=chosen)
            for group in groups
        ]
        report(
            f"  each speaker by their own words alone, {name}",
            f"{mean(auc for each in alone for auc in each.values()):.3f}",
        )


def expansions_from(earlier):
    """Earlier questions stand in for a search engine's results, and train the word vectors."""
    from gensim.models import Word2Vec

    texts = [words_of(f"{item['title']}\n{item['text']}") for item in earlier]
    Word2Vec(texts, vector_size=50, sg=1, min_count=3, epochs=20, workers=1).wv.save_word2vec_format(
        SCRATCH / "vectors"
    )
    results = (
        Document(0, item["title"], query=word)
        for item, words in zip(earlier, texts, strict=True)
        for word in words
    )
    return {
        "snippets": [Expansion.of("snippets", relatives.snippet_relatives(results))],
        "vectors": [Expansion.of("vectors", relatives.from_vectors(SCRATCH / "vectors"))],
    }


def ablation():
    """Each month's new questions are ranked from those that a user acted on before. Own ones do not count."""
    items = {row["id"]: row for row in json_lines(topic_file("ai-stackexchange", "items.jsonl.gz"))}
    events, aucs = json_lines(topic_file("ai-stackexchange", "events.jsonl.gz")), defaultdict(list)
    for month in sorted({item["time"][:7] for item in items.values()})[1:]:
        earlier = [item for item in items.values() if item["time"] < month]
        fresh = [
            candidate(key, item["title"], item["text"])
            for key, item in items.items()
            if item["time"][:7] == month
        ]
        wanted = {
            (e["user"], e["item"])
            for e in events
            if e["action"] != "ask" and items[e["item"]]["time"][:7] == month
        }
        wanted -= (asked := {(e["user"], e["item"]) for e in events if e["action"] == "ask"})
        active = {user for user, _ in wanted}
        past = {
            (e["user"], e["item"]): e["time"] for e in events if e["time"] < month and e["user"] in active
        }
        likes = [
            Like(
                f"{items[key]['title']}\n{items[key]['text']}", user, datetime.fromisoformat(when).timestamp()
            )
            for (user, key), when in past.items()
        ]
        trends = trends_before(earlier, datetime.fromisoformat(f"{month}-01"))
        variants = {
            "trend": ([like._replace(text="") for like in likes], {"trends": trends}),
            "interest": (likes, {}),
            **{
                f"interest, {name}": (likes, {"expansions": each})
                for name, each in expansions_from(earlier).items()
            },
            "interest and trend": (likes, {"trends": trends}),
        }
        for name, (given, options) in variants.items():
            ranked = defaultdict(list)
            for each in suggest(given, fresh, **options):
                if (each.user, each.id) not in asked:
                    ranked[each.user].append(((each.user, each.id) in wanted, each.score))
            for pairs in ranked.values():
                labels, scores = zip(*pairs, strict=True)
                aucs["random"] += [
                    roc_auc_score(labels, np.random.default_rng(len(aucs["random"])).random(len(labels)))
                ]
                aucs[name].append(roc_auc_score(labels, scores))
    for name, found in aucs.items():
        report(
            f"ai-stackexchange AUC: {name}",
            f"{mean(found):.3f} ± {np.std(found) / len(found) ** 0.5:.3f}",
            f"{len(found)} rankings",
        )


def trends_before(items, day):
    recent, older = Counter(), Counter()
    for item in items:
        is_recent = datetime.fromisoformat(item["time"]) >= day - timedelta(14)
        (recent if is_recent else older).update(words_of(f"{item['title']}\n{item['text']}"))
    return trends_of(
        {word: (count, older[word] * recent.total() / older.total()) for word, count in recent.items()},
        day,
        14,
    ).ratios


def choosing():
    agent, said = load_agent(), [like.text for like in first_chats()]
    os.environ["ANNAI_HOME"] = str(SCRATCH)
    articles, ordinary = json_lines(topic_file("livedoor-news")), [row.text for row in own("carnav-tune")]
    pieces = [(row["title"], row["text"][start : start + 120]) for start in (0, 120) for row in articles]
    shelf.add(
        str(
            written(
                {"title": f"{n} {title}", "text": text} for n, (title, text) in enumerate(pieces[:11_000])
            )
        ),
        None,
    )
    conversation = agent.start()
    start = time.perf_counter()
    agent.turn(conversation, "何か話して")
    report("The first topic, which loads the candidates", f"{time.perf_counter() - start:.2f} s")
    for text in said[:1500]:
        conversation = conversation._replace(profiles=agent.turn(conversation, text).conversation.profiles)
    usual, choices = [], []
    for text in ordinary[:500]:
        for times, line in [(usual, text), (choices, "何か話して")]:
            start = time.perf_counter()
            turn = agent.turn(conversation, line)
            times.append(time.perf_counter() - start)
        conversation = turn.conversation

    figure = (
        f"{median(choices) * 1e6:.0f} / {median(usual) * 1e6:.0f} µs, {median(choices) / median(usual):.1f}x"
    )
    report(
        f"A turn that chooses among {len(stock().candidates):,}, with a full profile", figure, "10x, aim 3x"
    )


if __name__ == "__main__":
    for part in [each for each in sys.argv[1:] if each != "--dev"] or ["personas", "ablation", "choosing"]:
        globals()[part]()
