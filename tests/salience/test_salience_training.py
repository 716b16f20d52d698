import sys

import numpy as np
import pytest

from annai.errors import DataError, MissingExtraError, ModelError
from annai.topics.salience.evaluation import by_model, by_window, eval_sal
from annai.topics.salience.model import BUNDLED, bundled_model, load_model
from annai.topics.salience.references import by_repetition, read_annotated
from annai.topics.salience.tracking import EMPTY, mentions_in, remember, saliences
from annai.topics.salience.training import train


def block(name, *phrases, comment=""):
    """A sentence in KNP format. A phrase is a word, what follows it, and its tags."""
    lines = [f"# S-ID:{name} {comment}"]
    for number, (word, ending, tags) in enumerate(phrases, 1):
        head = number if number < len(phrases) else -1
        lines += [
            f"* {head}D",
            f"+ {head}D {tags}".strip(),
            f"{word} {word} {word} 名詞 6 普通名詞 1 * 0 * 0 NIL",
        ]
        lines += [f"{ending} {ending} {ending} 助詞 9 格助詞 1 * 0 * 0 NIL"] * bool(ending)
    return "\n".join([*lines, "EOS\n"])


def document(name):
    """池は（いけ）公園にある。Ø広い。魚がいる。その魚を見る。"""
    return (
        block(f"{name}-00-01", ("池", "は", ""), ("公園", "に", ""), ("ある", "。", ""))
        + block(f"{name}-00-02", ("いけ", "", ""), comment="括弧始:（ 括弧終:） 括弧位置:1")
        + block(f"{name}-01", ("広い", "。", f'<rel type="ガ" target="池" sid="{name}-00-01" id="0"/>'))
        + block(f"{name}-02", ("魚", "が", ""), ("いる", "。", ""))
        + block(
            f"{name}-03",
            ("魚", "を", f'<rel type="=" target="魚" sid="{name}-02" id="0"/>'),
            ("見る", "。", ""),
        )
    )


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus.knp").write_text("".join(document(f"text{number}") for number in range(30)), "utf-8")
    return tmp_path / "corpus.knp"


def test_coreference_and_omitted_arguments_are_references(corpus):
    discourses = read_annotated(corpus)
    assert len(discourses) == 30
    assert [step.referred for step in discourses[0]] == [set(), {"池"}, set(), {"魚"}]
    assert [mention[:2] for mention in discourses[0][0].mentions] == [("池", "wa"), ("公園", "ni")]


def test_the_command_learns_what_the_corpus_shows(annai, corpus, tmp_path):
    out = tmp_path / "model.json"
    run = annai(
        "topics", "train-salience", "--written", corpus, "--spoken", corpus, "--out", out, "--credit", "自作"
    )
    assert "30 texts and 30 conversations" in run.stderr
    assert "自作" in out.read_text("utf-8")
    for published in (False, True):
        model = load_model(out)._replace(published=published)
        assert list(saliences(remember(EMPTY, mentions_in("橋は海岸にある")), model)) == ["橋", "海岸"]


def test_a_corpus_with_nothing_to_learn_is_refused(meeting):
    with pytest.raises(ModelError, match="too few references"):
        train([by_repetition(meeting[:9])], [by_repetition(meeting[:9])])


@pytest.mark.parametrize(
    ("text", "message"),
    [("ダムです。\n", "holds no sentences"), ("\n# S-ID:a-00 \nダム\nEOS\n", ":2: the document")],
)
def test_a_file_that_is_not_knp_is_refused(tmp_path, text, message):
    (tmp_path / "a.knp").write_text(text, "utf-8")
    with pytest.raises(DataError, match=message):
        read_annotated(tmp_path / "a.knp")


def test_the_missing_extra_is_named(corpus, monkeypatch):
    monkeypatch.setitem(sys.modules, "rhoknp", None)
    with pytest.raises(MissingExtraError, match=r"annai\[coreference\]"):
        read_annotated(corpus)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"format": 1', '"format": 2'),
        ('"intercept"', '"other"'),
        ('"distance":', '"x": NaN, "y":'),
        ("{", "["),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, old, new):
    (tmp_path / "model.json").write_text(BUNDLED.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(DataError, match="is not a salience model"):
        load_model(tmp_path / "model.json")


def test_eval_sal_is_the_correlation_over_every_word_so_far():
    discourse = by_repetition(["池と池と川", "池と海", "空", "川と空"])
    counts = [2, 1, 1, 0, 1, 0, 0, 0, 1]  # 池 川, 池 川 海, 池 川 海 空
    referred = [1, 0, 0, 0, 0, 0, 1, 0, 1]
    assert eval_sal([discourse], by_window(1)) == pytest.approx(np.corrcoef(counts, referred)[0, 1])


@pytest.mark.parametrize("name", ["wikipedia-annotated-corpus/dev", "j-cre3/valid"])
def test_the_bundled_model_beats_every_window_on_development_data(shared, name):
    discourses = read_annotated(shared / "data" / "topics" / f"{name}.knp.gz")
    best = max(eval_sal(discourses, by_window(size)) for size in range(1, 12))
    assert eval_sal(discourses, by_model(bundled_model())) > 1.2 * best
