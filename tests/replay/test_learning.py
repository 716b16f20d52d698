"""`annai learn`."""

import shutil

import pytest

from annai.agent.learned import Ledger
from annai.agent.learning import ModelLearner, learn, undo
from annai.corpora import read_dataset, write_examples
from annai.errors import AnnaiError
from annai.nlu import Model

REVIEW = """accept,text,intent,queries
○,真っ暗で見えない,lights,
,ぬぽげらむ,book,
yes,盛岡は傘いるかな,weather,盛岡
"""


@pytest.fixture
def folder(small_model, tmp_path):
    return shutil.copytree(small_model, tmp_path / "model")


@pytest.fixture
def data(examples, entries, tmp_path):
    write_examples(path := tmp_path / "train.jsonl", examples)
    return path


@pytest.fixture
def learner(folder, data):
    return ModelLearner(folder, [data])


@pytest.fixture
def check(write_log):
    return write_log("text,intent\n電気をつけて,lights\n予約して,book\n", "check.csv")


def intent_of(folder, text):
    return Model.load(folder).parse(text).intent.name


def test_the_car_agent_learns_from_a_correction_and_forgets_it(annai, home, tmp_path):
    own = {"ANNAI_HOME": shutil.copytree(home, tmp_path / "home")}
    log, review = tmp_path / "chat.jsonl", tmp_path / "review.csv"
    annai("chat", "--log", log, stdin=["ぬぽげらむ", "地図を拡大して"], **own)
    annai("replay", log, "--review", review, **own)
    review.write_text(review.read_text("utf-8").replace("\n,", "\nyes,"), "utf-8")
    run = annai("learn", review, **own)
    assert run.status == 0, run.text
    chat = annai("chat", "--json", stdin=["ぬぽげらむ"], **own)
    assert (chat.rows[0]["intent"], chat.stderr) == ("zoom_in", "")
    assert [each.text for each in read_dataset(tmp_path / "home/learned/examples.jsonl").examples] == [
        "ぬぽげらむ"
    ]
    assert annai("learn", "--undo", **own).status == 0
    assert annai("parse", "ぬぽげらむ", **own).rows[0]["intent"]["name"] == "nlu_fallback"


def test_a_saved_model_learns_only_what_was_accepted(learner, folder, write_log):
    review, first = write_log(REVIEW, "review.csv"), Model.load(folder).id
    assert learn([review], learner, dry_run=True).outcome == "would_learn"
    assert Model.load(folder).id == first
    lesson = learn([review], learner)
    assert (lesson.outcome, lesson.new, lesson.still_missed) == ("learned", 2, ())
    assert intent_of(folder, "真っ暗で見えない") == "lights"
    spans = {each.text: each.spans for each in Ledger.of_model(folder).examples()}
    assert [(span.end, span.entity) for span in spans["盛岡は傘いるかな"]] == [(2, "place")]
    assert learn([review], learner).outcome == "nothing_new"
    assert undo(learner).is_model_restored
    assert Model.load(folder).id == first
    assert len(read_dataset(learner.ledger.undone_path).examples) == 2


@pytest.mark.parametrize("is_given", [True, False])
def test_a_harmful_label_is_refused_and_changes_nothing(annai, folder, data, write_log, check, is_given):
    texts = ["電気をつけて", "電気つけて", "明かりをつけて", "照明をつけてください"]
    table = write_log([{"text": text, "intent": "book"} for text in texts])
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    run = annai("learn", table, "--model", folder, "--data", data, *(["--regression", check] * is_given))
    assert run.status == 3
    assert "lights → book" in run.text
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
    assert not Ledger.of_model(folder).rounds()


def test_a_run_that_died_before_the_swap_is_finished_by_the_next(
    learner, folder, small_model, write_log, check
):
    review = write_log(REVIEW, "review.csv")
    learn([review], learner, regression_set=check)
    shutil.copytree(small_model, folder, dirs_exist_ok=True)
    assert learn([review], learner, regression_set=check).outcome == "learned"
    assert intent_of(folder, "真っ暗で見えない") == "lights"
    assert len(learner.ledger.rounds()) == 1


def test_the_candidates_are_no_regression_set(learner, write_log):
    table = write_log("text,intent\n真っ暗,lights\n", "table.csv")
    with pytest.raises(AnnaiError, match="besides the examples"):
        learn([table], learner, regression_set=table)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("yes,暗い,light,", "review.csv:2: the model has no intent light; write lights"),
        ("yes,暗い,,", "review.csv:2: .*no intent"),
        ("perhaps,暗い,lights,", "review.csv:2: accept is 'perhaps'"),
        ("yes,盛岡の天気,weather,青森", "review.csv:2: the query 青森 is not in the text"),
        ("yes,暗い,lights,\nyes,暗い,book,", "review.csv:3: .*review.csv:2 labels this text lights"),
    ],
)
def test_faults_in_a_review_file(learner, write_log, rows, message):
    with pytest.raises(AnnaiError, match=message):
        learn([write_log(f"accept,text,intent,queries\n{rows}\n", "review.csv")], learner)


def test_masked_rows_are_not_learned(learner, write_log):
    lesson = learn([write_log([{"text": "〔住所〕の天気", "intent": "weather"}])], learner)
    assert (lesson.outcome, lesson.masked) == ("nothing_new", 1)


def test_incomplete_training_data_is_refused(folder, write_log):
    part = write_log("text,intent\n電気,lights\n予約,book\n", "part.csv")
    with pytest.raises(AnnaiError, match="name every file"):
        learn([write_log(REVIEW, "review.csv")], ModelLearner(folder, [part]))
