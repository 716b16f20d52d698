"""What a few examples cannot teach, and the model must get right all the same."""

from datetime import datetime

import pytest

from annai import nlu
from annai.corpora import Dataset, Example

NOW = datetime.fromisoformat("2025-04-01T09:00+09:00")
LINES = {
    "book": [
        "[19時](time)に[4](people)人で予約したい", "[イタリアン](cuisine)を予約したい",
        "[18時](time)に[和食](cuisine)を予約", "[2](people)名で予約をお願い", "席を予約して",
    ],
    "visit": [
        "[明日](day)の[10時](time)に伺います", "[5月3日](day)の[午後3時](time)に伺う",
        "[金曜日](day)に伺いたい",
    ],
    "check": ["[R-1234](code)を確認して", "番号[R-9001](code)の状況", "[7654321](account)の残高"],
    "menu": ["メニューを教えて", "料理を教えて", "デザートはありますか", "コースはありますか"],
    "cancel": ["予約を取り消して", "キャンセルしたい", "予約はやめる"],
    "order": ["order [2](n) pizzas", "get me [three](n) burgers", "order [twenty](n) wings", "order food"],
}  # fmt: skip


@pytest.fixture(scope="module")
def dataset():
    examples = [Example.from_markup(line, intent) for intent, lines in LINES.items() for line in lines]
    return Dataset(examples, regexes={"code": [r"R-\d{4}"]})


@pytest.fixture(scope="module")
def bot(dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small") / "model"
    nlu.train(dataset).save(folder)
    return nlu.Model.load(folder)


def spans(model, text):
    return [(each.entity, text[each.start : each.end]) for each in model.parse(text, now=NOW).entities]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("30分を予約したい", []),
        ("19:00に予約したい", [("time", "19:00")]),
        ("19時半に3人で予約したい", [("time", "19時半"), ("people", "3")]),
        ("3日後に伺いたい", [("day", "3日後")]),
        ("来週の金曜日の朝9時に伺います", [("day", "来週の金曜日"), ("time", "朝9時")]),
        ("order twenty one pizzas", [("n", "twenty one")]),
        ("R-5555を確認して", [("code", "R-5555")]),
        ("XYZを確認して", []),
        ("メニューを090-1234-5678に教えて", []),
    ],
)
def test_a_span_has_the_shape_of_its_examples(bot, text, expected):
    assert spans(bot, text) == expected


def test_an_account_number_is_not_respelled_as_a_postal_code(bot):
    assert [(each.entity, each.value) for each in bot.parse("1234567の残高").entities] == [
        ("account", "1234567")
    ]


@pytest.mark.parametrize("text", ["don't order pizzas", "Please do not order food", "確認はやめて"])
def test_a_request_that_is_called_off_is_rejected(bot, text):
    assert bot.parse(text).rejected


def test_calling_off_can_itself_be_the_request(bot):
    assert bot.parse("予約はやめて").intent.name == "cancel"


def test_a_familiar_ending_does_not_carry_a_foreign_subject(bot):
    subjects = ["天気", "野球", "宇宙", "政治", "洗濯機", "台風", "株価", "数学"]
    assert sum(bot.parse(f"{subject}を教えて").rejected for subject in subjects) >= len(subjects) / 2
    assert bot.parse("コースを教えて").intent.name == "menu"


def test_retraining_keeps_the_regexes(bot, dataset):
    assert spans(nlu.retrain(bot, dataset.examples), "メニューとR-5555") == [("code", "R-5555")]
