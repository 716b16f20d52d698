import shutil


def test_a_row_has_the_shape_of_rasas(annai):
    (row,) = annai("parse", "🍣の後でマクドを探して").rows
    assert row["text"] == "🍣の後でマクドを探して"
    assert row["intent"] == row["intent_ranking"][0]
    assert row["intent"]["name"] == "search_facility"
    assert 0 < row["intent"]["confidence"] <= 1
    assert row["entities"] == [{"entity": "facility", "start": 4, "end": 7, "value": "マクドナルド"}]


def test_each_input_line_gets_one_row(annai):
    lines = ["地図を拡大して", "", "ぬぽげらむ", "音量を\u2028上げて"]
    run = annai("parse", stdin=lines)
    assert [row["text"] for row in run.rows] == lines
    assert [row["intent"]["name"] for row in run.rows] == [
        "zoom_in",
        "nlu_fallback",
        "nlu_fallback",
        "volume_up",
    ]
    assert (run.status, run.stderr) == (0, "")


def test_an_overlong_line_keeps_the_rows_in_step(annai):
    run = annai("parse", stdin=["今日は晴れ。" * 30_000, "地図を拡大して"])
    assert [row["intent"]["name"] for row in run.rows] == ["nlu_fallback", "zoom_in"]
    assert "2,000 characters" in run.rows[0]["error"]
    assert "line 1" in run.stderr
    assert run.status == 1


def test_a_saved_model(annai, model, tmp_path):
    model.save(tmp_path / "model")
    (row,) = annai("parse", "--model", tmp_path / "model", "電気をつけて").rows
    assert row["intent"]["name"] == "lights"


def test_a_folder_that_is_no_model(annai, tmp_path):
    run = annai("parse", "--model", tmp_path, "こんにちは")
    assert (run.status, run.stdout) == (1, b"")
    assert f"{tmp_path} is not a model" in run.stderr


def test_a_cached_model_needs_no_scikit_learn(annai):
    run = annai("parse", "地図を拡大して", PYTHONPROFILEIMPORTTIME=1)
    assert "numpy" in run.stderr
    assert "sklearn" not in run.stderr


def test_an_installed_unidic_without_its_data_is_ignored(annai, tmp_path):
    (tmp_path / "unidic.py").write_text(f"DICDIR = {str(tmp_path / 'dicdir')!r}\nVERSION = '0'\n")
    (row,) = annai("parse", "地図を拡大して", PYTHONPATH=tmp_path).rows
    assert row["intent"]["name"] == "zoom_in"


def test_a_damaged_cache_is_trained_again_with_progress_and_to_the_same_result(annai, home, tmp_path):
    copy = shutil.copytree(home, tmp_path / "home")
    for path in copy.rglob("*"):
        if path.is_file():
            path.write_bytes(b"")
    run = annai("parse", "横浜駅に行きたい", ANNAI_HOME=copy, PYTHONHASHSEED=12345)
    assert "Training the model" in run.stderr
    assert "[1/" in run.stderr
    assert run.rows == annai("parse", "横浜駅に行きたい").rows
    assert annai("parse", "はい", ANNAI_HOME=copy).stderr == ""


def test_an_unusable_home_names_the_variable(annai, tmp_path):
    (tmp_path / "file").touch()
    run = annai("parse", "はい", ANNAI_HOME=tmp_path / "file")
    assert run.status == 1
    assert "set ANNAI_HOME" in run.stderr
