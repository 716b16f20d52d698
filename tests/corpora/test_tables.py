import csv
import gzip
import io
import json
import tracemalloc
import zipfile
from contextlib import suppress
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from annai.corpora.files import read_text
from annai.corpora.tables import read_rows
from annai.errors import DataError

TABLE = "text,intent\n天気を教えて,weather\n東京駅まで行きたい,go\n"
ROWS = [{"text": "天気を教えて", "intent": "weather"}, {"text": "東京駅まで行きたい", "intent": "go"}]
JSON_LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def read(content, name="rows.csv", key="text", **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_rows(folder / name, key, **options))

    return read


def workbook_bytes(workbook):
    data = io.BytesIO()
    workbook.save(data)
    return data.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932", "euc_jp"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.rstrip(),
        TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", ";"),
        TABLE.replace(",", " , "),
        TABLE.replace("text,intent", '"Text","ＩＮＴＥＮＴ"'),
        TABLE.replace("weather\n", "weather\n\n,\ntext,intent\n"),
        "[下書き] 発話の一覧, 一月\n\n" + TABLE,
        JSON_LINES,
        JSON_LINES.replace("\n", "\r\n\r\n").replace("text", "Text"),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2, ensure_ascii=False),
    ],
)
def test_every_way_of_saving_gives_the_same_rows(read, text, encoding, pack):
    assert [row for _, row in read(pack(text.encode(encoding)))] == ROWS


def test_rows_have_the_line_that_they_start_on(read):
    assert [line for line, _ in read('title\ntext,intent\n"a\nb",x\n\nc,y\n')] == [3, 6]
    assert [line for line, _ in read(json.dumps(ROWS, indent=1))] == [2, 6]


def test_any_of_several_keys_marks_the_header_and_short_rows_are_filled(read):
    assert read("発話\t意図\nやあ\n", key=("text", "発話")) == [(2, {"発話": "やあ", "意図": ""})]


def test_a_single_column_keeps_its_commas(read):
    assert read("text\nyes, please\n") == [(2, {"text": "yes, please"})]


def test_json_values_stay_as_they_are(read):
    assert read('{"ID": 1, "A": {"B": null}}', "rows.jsonl") == [(1, {"id": 1, "a": {"B": None}})]


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "utf-16"])
def test_japanese_after_a_long_stretch_of_ascii(read, encoding):
    rows = read(("text\r\n" + "plain words\r\n" * 20_000 + "明日の天気を教えて\r\n" * 9_000).encode(encoding))
    assert len(rows) == 29_000
    assert rows[-1] == (29_001, {"text": "明日の天気を教えて"})


@pytest.mark.parametrize("encoding", ["utf-8", "cp932"])
def test_a_long_array_on_one_line(read, encoding):
    rows = read(json.dumps(ROWS * 5_000, ensure_ascii=False).encode(encoding))
    assert [row for _, row in rows] == ROWS * 5_000


@pytest.mark.parametrize(
    ("content", "name", "line", "cause"),
    [
        ("a,b\n1,2\n", "t.csv", None, "no header row"),
        ("", "t.csv", None, "no header row"),
        ("text,Text\n", "t.csv", 1, "two columns"),
        ("text,intent\na,b,c\n", "t.csv", 2, "more cells"),
        ('text,intent\n"a,b\nc,d\n', "t.csv", 2, "quotes"),
        ('{"text": "a"}\n{"text": "b"\n{"text": "c"}\n', "t.jsonl", 2, "not valid JSON"),
        ('{"text": "a"}\n{"text": "b', "t.jsonl", 2, "not valid JSON"),
        ('[{"text": "a"},', "t.json", 1, "complete"),
        ('["a"]', "t.json", 1, "JSON object"),
        (gzip.compress(TABLE.encode())[:-12], "t.csv.gz", None, "incomplete gzip"),
        (b"PK\x03\x04 and no more", "t.xlsx", None, "not a readable xlsx"),
        (b"\xd0\xcf\x11\xe0", "t.xls", None, "save it as plain xlsx"),
        (TABLE.encode() + b"\x81,x\n", "t.csv", 4, "UTF-8"),
    ],
)
def test_faults_name_their_line_and_cause(read, content, name, line, cause):
    with pytest.raises(DataError, match=cause) as fault:
        read(content, name)
    assert (fault.value.path.name, fault.value.line) == (name, line)


def test_a_change_of_encoding_far_into_the_file_names_its_line(read):
    with pytest.raises(DataError, match=r":30002: .*UTF-8"):
        read(("text\n" + "天気を教えて\n" * 30_000).encode() + "天気\n".encode("cp932"))


@pytest.mark.parametrize(
    ("start", "filler", "pack", "cause"),
    [
        (b"text\n", b"a", bytes, "line is longer"),
        (b'{"text": "', b"a", bytes, "object is longer"),
        (b'{"text": ', b"[", bytes, "nested too deeply"),
        (b'{"text": "a"}', b" ", gzip.compress, "times its size"),
    ],
)
def test_input_past_a_limit_is_refused(read, start, filler, pack, cause):
    with pytest.raises(DataError, match=cause):
        read(pack(start + filler * 17_000_000))


def test_a_workbook_that_unpacks_too_far_is_refused(read):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 9_000_000)
    with pytest.raises(DataError, match="times its size"):
        read(data.getvalue())


@pytest.mark.parametrize("row", ["{0}番の天気を教えて" + "。" * 200, '{{"text": "{0}' + "。" * 200 + '"}}'])
def test_memory_stays_flat(tmp_path, row):
    path = tmp_path / "log"
    header = "" if "text" in row else "text\n"
    path.write_text(header + "\n".join(map(row.format, range(15_000))), "utf-8")
    next(read_rows(path, "text"))
    tracemalloc.start()
    count = sum(1 for _ in read_rows(path, "text"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 15_000
    assert peak < path.stat().st_size / 3


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_workbook_cells_read_as_shown_from_every_sheet_with_the_header(read, pack):
    workbook = Workbook()
    workbook.active.append(["Notes only"])
    first, second = workbook.create_sheet(), workbook.create_sheet()
    for row in [["一覧"], [], ["Text", "Value"], ["a", 3.0], ["b", 0.1 + 0.2], ["c", date(2027, 1, 2)]]:
        first.append(row)
    for row in [["value", "text"], [datetime(2027, 1, 2), "d"], [True, "e"], [None, "f"], [42, "g"]]:
        second.append(row)
    second["A5"].number_format = "0000"
    assert [(line, row["text"], row["value"]) for line, row in read(pack(workbook_bytes(workbook)))] == [
        (4, "a", "3"),
        (5, "b", "0.3"),
        (6, "c", "2027-01-02"),
        (2, "d", "2027-01-02 00:00:00"),
        (3, "e", "TRUE"),
        (4, "f", ""),
        (5, "g", "0042"),
    ]


cells = st.text('あ漢ｱa1 ,;|\t"\n\r\u2028🍣', max_size=8)


@quick
@given(st.lists(st.tuples(cells.filter(str.strip), cells), max_size=6), st.sampled_from("\t,;|"))
def test_tables_round_trip(read, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("text", "intent"), *rows])
    assert [tuple(row.values()) for _, row in read(text.getvalue(), trim=False)] == rows


@quick
@given(
    st.sampled_from([b"", b"text,a\n", b'{"text":', b"\x1f\x8b", b"\xff\xfe", b"PK\x03\x04"]),
    st.binary(max_size=30) | st.text('{}[]",:\n\r\0a1', max_size=30).map(str.encode),
)
def test_any_bytes_give_rows_or_a_data_error(read, start, rest):
    with suppress(DataError):
        read(start + rest)


def test_a_long_line_with_no_ascii_is_read_as_utf8(tmp_path):
    (tmp_path / "long.txt").write_text(text := "川。" * 60_001, "utf-8")
    assert read_text(tmp_path / "long.txt") == text
