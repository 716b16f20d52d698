import random
import sqlite3
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annai.topics.proposal.interests import HALF_LIFE_S, MOST_WORDS, Interests
from annai.topics.trends import Trends

CANDIDATES = [
    {"id": "cat", "text": "猫の昼寝"},
    {"id": "car", "text": "自動車の歴史"},
    {"id": 3, "text": "花火の色"},
    {"id": "soup", "text": "味噌汁の具"},
]


@pytest.fixture
def suggest(annai, write_rows, tmp_path):
    def run(likes, *options, candidates=CANDIDATES):
        files = ["--likes", write_rows(likes, "likes.jsonl"), "--candidates", write_rows(candidates)]
        done = annai("topics", "suggest", *files, *options, ANNAI_HOME=tmp_path)
        assert done.status == 0, done.stderr
        return done.rows

    return run


def test_each_user_gets_every_candidate_best_first_with_the_reason(suggest):
    rows = suggest([{"user": "a", "text": "うちの猫"}, {"user_id": 2, "text": "味噌汁を作った"}])
    assert [(row["user"], row["id"]) for row in rows[::4]] == [("a", "cat"), (2, "soup")]
    assert (rows[0]["interests"], rows[1]["interests"], len(rows)) == (["猫"], [], 8)
    assert [row["user"] for row in suggest([{"text": "猫"}], "--top", "1")] == [None]


def test_an_old_like_has_faded(suggest):
    likes = [{"text": "猫", "time": "2020/1/1"}] * 3 + [{"text": "花火", "time": "2021-01-01"}]
    assert [row["id"] for row in suggest(likes)[:2]] == [3, "cat"]


def test_a_trend_raises_an_interest_and_counts_a_little_by_itself(suggest, tmp_path):
    Trends({"花火": 9.0, "味噌": 9.0}, date(2024, 1, 1), 1).save(tmp_path)
    rows = suggest([{"text": "猫と花火"}, {"text": "猫"}], "--trends", tmp_path)
    assert [row["id"] for row in rows] == [3, "cat", "soup", "car"]
    assert (rows[0]["interests"], rows[0]["trends"]) == (["花火"], ["花火"])


def test_among_many_users_what_everyone_says_counts_for_nothing(suggest, subjects):
    draw, names = random.Random(0), list(subjects)
    likes = [
        {"user": user, "text": f"天気、天気、{draw.choice(subjects[names[user % 3]])}"}
        for user in range(12)
        for _ in range(20)
    ]
    candidates = [
        {"id": "天気", "text": "天気"},
        *({"id": name, "text": "と".join(subjects[name][:3])} for name in names),
    ]
    assert [row["id"] for row in suggest(likes, "--top", "1", candidates=candidates)] == names * 4


def wordnet_database(path):
    with sqlite3.connect(path) as database:
        database.executescript("""
            CREATE TABLE word (wordid, lang, lemma);
            INSERT INTO word VALUES (1, 'jpn', '乗用'), (2, 'jpn', '自動車');
            CREATE TABLE sense (synset, wordid); INSERT INTO sense VALUES ('1-n', 1), ('1-n', 2);
        """)


@pytest.mark.parametrize(
    ("source", "name", "content"),
    [
        ("wordnet", "wnjpn.db", wordnet_database),
        ("wordnet", "wnjpn-ok.tab", "1-n\t乗用\thand\n1-n\t自動車\tmono\n"),
        ("wordnet", "synsets.jsonl", '{"lemmas": ["自動車", "乗用"]}'),
        ("wikipedia", "leads.jsonl", '{"title": "乗用", "lead_links": ["自動車 (乗り物)"]}'),
        ("wikipedia", "dump.json",
         '{"index": {}}\n{"title": "乗用", "opening_text": "自動車", "outgoing_link": ["猫", "自動車"]}'),
        ("snippets", "results.csv", "query,text\n乗用,自動車と猫\n乗用,自動車です\n"),
        ("vectors", "vectors.txt", "3 2\n乗用 1 0\n自動車 1 0.1\n猫 0 1\n"),
    ],
)  # fmt: skip
def test_each_expansion_reaches_a_related_word(annai, suggest, tmp_path, source, name, content):
    content(tmp_path / name) if callable(content) else (tmp_path / name).write_text(content, "utf-8")
    assert annai("topics", "expand", source, tmp_path / name, ANNAI_HOME=tmp_path).status == 0
    best, second = suggest([{"text": "乗用"}], "--top", "2")
    assert (best["id"], best["interests"], second["score"]) == ("car", ["乗用"], 0)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.floats(0.1, 3), st.integers(0, 9)), max_size=8))
def test_the_order_of_learning_does_not_matter(events):
    interests = Interests(time=1)
    for word, weight, periods in events:
        interests.learn([word], weight, 1 + periods * HALF_LIFE_S)
    last = max((periods for *_, periods in events), default=0)
    for word, held in interests.words.items():
        assert held == pytest.approx(
            sum(weight / 2 ** (last - when) for each, weight, when in events if each == word)
        )


def test_a_profile_is_bounded_and_keeps_its_strongest_words():
    interests = Interests({"猫": 5.0, "虫": -5.0})
    interests.learn(map(str, range(5000)), 1, 0)
    words = Interests.from_json(interests.to_json()).words
    assert len(words) == MOST_WORDS
    assert {"猫", "虫", "4999"} <= words.keys()
