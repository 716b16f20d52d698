"""The report, the tables to fill in, and redaction."""

import csv
import json
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from annai.agent.replay import Outputs, Source, replay
from annai.agent.replay.redaction import Redactor
from annai.corpora import read_dataset
from annai.corpora.tables import read_rows
from annai.errors import DataError

MARKUP = "</script><img src=x onerror=\"document.title='changed'\">"
UNSUPPORTED = ["明日の天気は", "今日の天気を教えて", "週末の天気どう", "音楽をかけて", "静かな音楽を流して"]


def conversation(*texts):
    return [{"conversation": "a", "text": text} for text in texts]


def test_the_report_in_a_browser(page, replayed, car, small_model, tmp_path):
    rows = [{"text": "地図を拡大して", "intent": "zoom_out"}] * 30
    rows += [
        {"text": MARKUP, "intent": "go_home"},
        *({"text": text, "intent": MARKUP} for text in UNSUPPORTED),
    ]
    report = tmp_path / "report.html"
    replayed(rows, baseline=Source(model=small_model), outputs=Outputs(html=report))
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.goto(report.as_uri())
    sections = {"Model changes", "Confusion matrix", "Rejection threshold", "Candidate new tasks"}
    assert sections <= set(page.locator("nav a").all_inner_texts())
    shown = page.locator("#error-rows tbody tr:visible")
    assert shown.count() == 25
    page.click("#error-rows button")
    assert shown.count() == 31
    page.fill("#error-rows input", "ONERROR")
    assert shown.count() == 1
    assert MARKUP in shown.inner_text()
    page.click(".matrix a[data-gold=zoom_out]")
    assert page.inner_text("#error-rows output") == "30 of 31 rows"
    assert page.locator("img").count() == 0
    assert (requests, complaints) == ([report.as_uri()], [])


def test_turned_down_requests_are_grouped(replayed):
    groups = replayed([{"text": text} for text in [*UNSUPPORTED, UNSUPPORTED[0], "地図を拡大"]])["new_tasks"]
    assert [(group["words"][0], group["rows"]) for group in groups] == [("天気", 4), ("音楽", 2)]


def test_rows_to_label_are_doubtful_and_varied(replayed, tmp_path):
    texts = [
        "地図を拡大して",
        "大きくして",
        "大きくして。",
        "大きくしてよ",
        "横浜駅に行きたい",
        "スリープモードにして",
    ]
    replayed([{"text": text} for text in texts], outputs=Outputs(to_label=tmp_path / "a.csv", label_count=2))
    rows = [(row["text"], row["count"]) for _, row in read_rows(tmp_path / "a.csv", "text")]
    assert rows == [("大きくして", "2"), ("スリープモードにして", "1")]


def test_a_filled_table_is_read_by_replay_and_train_and_never_overwritten(replayed, car, tmp_path):
    table = tmp_path / "label.csv"
    outputs = Outputs(to_label=table)
    replayed([{"text": "横浜駅に行きたい"}], outputs=outputs)
    table.write_text(table.read_text("utf-8-sig").replace("行きたい,,", "行きたい,set_destination,"), "cp932")
    (example,) = read_dataset(table).examples
    assert (example.intent, example.spans[0].end, example.spans[0].entity) == ("set_destination", 3, "place")
    replayed([{"text": "横浜駅に行きたい"}, {"text": "拡大"}], outputs=outputs)
    summary = replay(table, car)
    assert (summary["rows"], summary["types"]["1"]) == (2, 1)


def test_another_table_is_left_alone(replayed, write_log):
    with pytest.raises(DataError, match="another kind of table"):
        replayed([{"text": "拡大"}], outputs=Outputs(review=write_log("text,intent\na,b\n", "mine.csv")))


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl"])
def test_no_table_holds_a_formula(replayed, car, tmp_path, suffix):
    table, texts = tmp_path / f"label.{suffix}", ["=SUM(A1:A9)", "@拡大", "-2+3"]
    for text in texts:
        replayed([{"text": text}], outputs=Outputs(to_label=table))
    if suffix == "xlsx":
        assert all(cell.data_type != "f" for row in load_workbook(table).active for cell in row)
    elif suffix != "jsonl":
        lines = table.read_text("utf-8-sig").splitlines()
        cells = csv.reader(lines, delimiter="," if suffix == "csv" else "\t")
        assert not any(cell.startswith(tuple("=+-@")) for row in cells for cell in row)
    replay(table, car, outputs=Outputs(rows=tmp_path / "rows"))
    assert [json.loads(line)["text"] for line in (tmp_path / "rows").read_text("utf-8").splitlines()] == texts


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["ぬぽげらむ", "地図を拡大して"], [("ぬぽげらむ", "zoom_in", "rephrasing")]),
        (["大きくして", "二番目"], [("大きくして", None, "choice")]),
        (["ガソリン入れたい", "違う、カフェを探して"], [("ガソリン入れたい", "search_cafe", "correction")]),
        (["地図を拡大", "違う", "音量を上げて"], [("地図を拡大", "volume_up", "denial")]),
        (["横浜駅に行きたい", "違う、新横浜"], []),
        (["地図を拡大", "音量を上げて"], []),
        (["横浜駅に行きたい", "案内を中止", "いいえ", "地図を拡大"], []),
        (["目的地を設定して", "ぬぽげらむ", "新横浜"], []),
    ],
)
def test_corrections_become_candidates(replayed, tmp_path, texts, expected):
    replayed(conversation(*texts), outputs=Outputs(review=tmp_path / "review.csv"))
    rows = [row for _, row in read_rows(tmp_path / "review.csv", "text")]
    assert len(rows) == len(expected)
    for row, (text, intent, reason) in zip(rows, expected, strict=True):
        assert (row["accept"], row["text"], row["reason"]) == ("", text, reason)
        assert intent in (None, row["intent"])


def test_a_long_pause_is_no_rephrasing(replayed):
    first, second = conversation("ぬぽげらむ", "地図を拡大して")
    assert replayed([first | {"time": 0}, second | {"time": 3600}])["corrections"] == 0


def test_redaction_reaches_every_output(annai, tmp_path, small_model):
    texts = [
        "東京都港区芝公園4丁目2番8号に行きたい", "03-1234-5678に行きたい", "〒530-0001に行って",
        "目的地はどこ",
        "ぬぽげらむ、09087654321、ぬぽ", "地図を拡大", "あざみ野2-9-13の天気は", "あざみ野2-9-13の明日の天気",
    ]  # fmt: skip
    log = tmp_path / "log.jsonl"
    annai("chat", "--log", log, stdin=texts)
    rows = [
        json.loads(line) | {"conversation": "+819087654321"} for line in log.read_text("utf-8").splitlines()
    ]
    rows[0] |= {"intent": "mute", "queries": ["芝公園4丁目2番8号"]}
    rows[2]["result"]["intent"] = "mute"
    log.write_text("".join(json.dumps(row) + "\n" for row in rows))
    files = {"--html": "a.html", "--rows": "a.jsonl", "--to-label": "a.csv", "--review": "b.csv"}
    options = [part for option, name in files.items() for part in (option, tmp_path / name)]
    run = annai("replay", log, "--redact", "--json", "--against", small_model, *options)
    assert run.status == 0
    for output in [run.text + run.stderr, *((tmp_path / name).read_text("utf-8") for name in files.values())]:
        for secret in ("芝公園", "港区", "1234-5678", "530-0001", "梅田", "87654321", "あざみ", "2-9-13"):
            assert secret not in unquote(output)
    assert "〔住所〕に行きたい" in run.text


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("埼玉県川越市元町1丁目3番に設定", "〔住所〕に設定"),
        ("うちは緑が丘三の五の十二だよ", "うちは〔住所〕だよ"),
        ("つくば市天王台1の1の1のメゾンさくら201へ", "〔住所〕へ"),
        ("東京都 港区 芝公園 4 の 2 の 8 まで", "〔住所〕 まで"),
        ("世田谷区の桜新町に住んでる", "〔住所〕に住んでる"),
        ("とうきょうとみなとくしばこうえんよんちょうめまで", "〔住所〕まで"),
        ("ぜろきゅうぜろいちにさんよんごろくななはちです", "〔電話番号〕です"),
        ("郵便番号は１００ー０００１", "郵便番号は〔郵便番号〕"),
        *(
            (text, text)
            for text in ["国道16号の渋滞", "2番目にして", "横浜駅に行きたい", "縮尺を500メートルに"]
        ),
    ],
)
def test_masking(text, masked):
    assert Redactor().text(text) == masked


@given(
    st.text("あのに電話横浜 、🍣ｶﾞ\0", max_size=6),
    st.from_regex(r"0[1-9]0[-ー の]?[0-9]{4}[-ー の]?[0-9]{4}", fullmatch=True),
    st.text("にですよ。 ㍿", max_size=4),
)
def test_no_digit_of_a_phone_number_is_left(before, number, after):
    assert not any(map(str.isdigit, Redactor().text(before + number + after)))
