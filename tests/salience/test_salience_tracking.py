import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annai.topics.salience.model import bundled_model
from annai.topics.salience.tracking import (
    EMPTY,
    MAX_MENTIONS,
    MAX_UTTERANCES,
    Mention,
    mentions_in,
    remember,
    role_after,
    saliences,
)

MENTIONS = st.builds(Mention, st.text("駅店aア1あ", max_size=3), st.sampled_from(["wa", "ni", "part", "?"]))
PIECES = [
    "横浜駅",
    "は",
    "ｶﾞｿﾘﾝ",
    "ＥＴＣ",
    "㈱",
    " ",
    "\u200b",
    "𠮷野家",
    "Cafés",
    "İ",
    "\0",
    "\ud800",
    "16号",
    "。",
]


def after(*texts):
    memory = EMPTY
    for text in texts:
        memory = remember(memory, mentions_in(text))
    return saliences(memory)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("横浜駅に行きたい", [("横浜駅", "ni"), ("横浜", "part")]),
        ("ＥＴＣカードは使える？", [("ＥＴＣカード", "wa"), ("ＥＴＣ", "part"), ("カード", "part")]),
        ("堤防の改修を検討します", [("堤防", "no"), ("改修", "wo")]),
        ("京都　大阪が近い", [("京都", "other"), ("大阪", "ga")]),
        ("ｶﾞｿﾘﾝを入れる", [("ｶﾞｿﾘﾝ", "wo")]),
        ("The buttons are at https://example.com/remote", [("buttons", "other")]),
        ("はい、それをお願いします", []),
    ],
)
def test_mentions_are_noun_phrases_as_written(text, expected):
    assert [mention[:2] for mention in mentions_in(text)] == expected


@pytest.mark.parametrize(
    ("following", "role"),
    [("には", "wa"), ("へ", "ni"), ("」を", "wo"), ("（えき）が", "ga"), ("です", "copula"), ("でも", "mo"),
     ("で", "de"), ("だけ", "other"), ("", "copula")],
)  # fmt: skip
def test_the_following_particle_gives_the_role(following, role):
    assert role_after(f"横浜駅{following}", 3) == role


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_every_mention_stands_in_the_text(text):
    assert all(mention.word and mention.word in text for mention in mentions_in(text))


def test_salience_fades_and_repetition_restores_it():
    fresh, faded = after("ダムが心配だ"), after("ダムが心配だ", "はい", "ええ", "はい")
    assert fresh["ダム"] > faded["ダム"]
    assert (
        after("ダムが心配だ", "はい", "ダムが心配だ")["ダム"]
        > after("川が心配だ", "はい", "ダムが心配だ")["ダム"]
    )


def test_the_topic_of_a_sentence_outranks_a_modifier():
    found = after("公園の池は広い")
    assert found["池"] > found["公園"]


def test_the_latest_name_that_the_agent_supplies_comes_first():
    memory = remember(remember(EMPTY, [Mention("横浜駅", role="ni")]), [Mention("東京駅", role="ni")])
    assert list(saliences(memory)) == ["東京駅", "横浜駅"]


def test_memory_is_bounded_and_empties_in_silence():
    memory = remember(EMPTY, [Mention(f"店{number}") for number in range(2 * MAX_MENTIONS)])
    assert len(saliences(memory)) == MAX_MENTIONS
    memory = remember(memory, [Mention("駅")])
    assert list(saliences(memory)) == ["駅"]
    for _ in range(MAX_UTTERANCES):
        memory = remember(memory, [])
    assert memory == EMPTY


@given(st.lists(st.lists(MENTIONS, max_size=6), max_size=12), st.integers(1, 5), st.booleans())
def test_any_history_gives_ordered_probabilities_that_survive_json(history, length, published):
    model = bundled_model()._replace(published=published)
    memory = EMPTY
    for mentions in history:
        memory = remember(memory, mentions, utterances=length)
    found = saliences(memory, model)
    assert set(found) == {mention.word for mentions in history[-length:] for mention in mentions}
    assert list(found.values()) == sorted(found.values(), reverse=True)
    assert all(0 < value < 1 for value in found.values())
    assert saliences(json.loads(json.dumps(memory)), model) == found
    assert {memory} == {tuple(tuple(map(tuple, each)) for each in memory)}


def test_tracking_loads_no_numerical_library():
    script = (
        "import sys; from annai.topics.salience.tracking import *;"
        "saliences(remember(EMPTY, [Mention('駅')])); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "numba", "scipy", "sklearn", "fugashi"} & set(loaded.split())
