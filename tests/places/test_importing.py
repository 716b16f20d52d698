"""`annai places`: every format, and imports that fail or are repeated."""

import functools
import gzip
import io
import json
import os
import signal
import subprocess
import tarfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import osmium
import pytest

from annai.agent.carnav import gazetteer
from annai.errors import DataError
from annai.places.database import open_places
from annai.places.importing import import_places

TABLE = "名称,読み,緯度,経度,電話番号\n高橋商会本店,たかはししょうかい,35.5,139.5,045-000-0001\n"


def imported(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return import_places([path], routing=False)[0]


def points(name):
    return [site.point for site in gazetteer.find(name)]


@pytest.mark.parametrize("suffix", ["osm.gz", "osm.pbf", "osm.bz2", "osm"])
def test_nodes_ways_and_areas(empty, files, tmp_path, suffix):
    with osmium.SimpleWriter(path := tmp_path / f"town.{suffix}") as writer:
        osmium.apply(files / "town.osm.gz", writer)
    [result] = import_places([path], routing=False)
    assert (result.places, result.roads) == (12, 15)
    assert "OpenStreetMap" in result.credit
    assert points("青葉こもれび公園") == [pytest.approx((35.0081, 137.0099))]
    assert [site.name for site in open_places().named("#駐車場")] == ["駐車場"]


@pytest.mark.parametrize(
    "content",
    [
        TABLE.encode("cp932"),
        TABLE.replace(",", "\t").encode("utf-16"),
        gzip.compress(f"取引先一覧\n\n{TABLE}\n,,,,\n".encode("utf-8-sig")),
        "NAME;Latitude;Longitude\n高橋商会本店;35,5;139,5",
        "name,lat,lng\n高橋商会本店,３５．５,139°30′00″E\n未定,,\n失敗,0,0\n不明,#N/A,#N/A",
        '{"name": "高橋商会本店", "lat": 35.5, "lon": 139.5}',
    ],
)
def test_a_table_as_users_save_it(empty, tmp_path, content):
    assert imported(tmp_path / "mine.csv", content).places == 1
    assert points("高橋商会本店") == [(35.5, 139.5)]


def feature(geometry, coordinates, **properties):
    return {
        "type": "Feature",
        "properties": properties,
        "geometry": geometry and {"type": geometry, "coordinates": coordinates},
    }


@pytest.mark.parametrize("one_a_line", [False, True])
def test_geojson_takes_its_kind_from_a_property_or_its_name(empty, tmp_path, one_a_line):
    features = [
        feature("Point", [139, 35], name="みどり屋"),
        feature("Point", [139, 36, 10], amenity="cafe"),
        feature("MultiPolygon", [[[[139, 37], [140, 37], [140, 38], [139, 38], [139, 37]]]], 種別="駐車場"),
        feature(None, None, name="どこか"),
    ]
    text = "\n".join(map(json.dumps, features)) if one_a_line else json.dumps({"features": features})
    assert imported(tmp_path / "tokyo-convenience.geojson.gz", gzip.compress(text.encode())).skipped == 1
    found = [open_places().named(f"#{kind}")[0].point for kind in ("コンビニ", "カフェ", "駐車場")]
    assert found == [(35, 139), (36, 139), (37.5, 139.5)]


def test_the_published_sets(empty, tmp_path):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        rows = json.dumps([{"town": "若葉三丁目", "koaza": "", "lat": 35.1, "lng": 139.1}]).encode()
        member = tarfile.TarInfo("api/ja/神奈川県/若葉市.json")
        member.size = len(rows)
        archive.addfile(member, io.BytesIO(rows))
    imported(tmp_path / "towns.tar.gz", packed.getvalue())
    imported(
        tmp_path / "cities.csv", "pid,pref,city,citykana,lat,lng\n1,北海道,雪見市 丘区,ゆきみし おかく,43,141"
    )
    imported(
        tmp_path / "gsi.csv", "JP_Kanji,JP_Kana,Classification,lon,lat\n雲見岳,くもみだけ,Mountain,138,36"
    )
    assert [*points("若葉市若葉3-2-1"), *points("雪見市丘区"), *points("くもみだけ")] == [
        (35.1, 139.1),
        (43, 141),
        (36, 138),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "name,lat,lon\nA,35,139\nB,139,35", r"a.csv:3: .* swapped"),
        ("a.csv", "name,lat,lon\nA,北,139", "a.csv:2: .* no coordinate"),
        ("a.csv", "name,lat,lon\nA,nan,139", "not on Earth"),
        ("a.csv", "name,address\nA,東京", "add the columns lat and lon"),
        ("a.csv", "", "no header"),
        ("a.geojson", '{"type": "FeatureCollection", "features": [{"geometry": ', "not valid GeoJSON"),
        ("a.geojson", json.dumps({"features": [feature("Point", [15558000, 4256000], name="A")]}), "WGS 84"),
        ("a.geojson", "", "holds no place"),
        ("a.osm", "<osm version='0.6'><node", "OpenStreetMap"),
        ("a.osm.pbf", b"\0\0\0\x0d\n\tOSMHeader\x18", "OpenStreetMap"),
    ],
)
def test_a_bad_file_changes_nothing(empty, tmp_path, files, name, content, cause):
    imported(tmp_path / "mine.csv", TABLE)
    before = {path.name: path.read_bytes() for path in (empty / "places").iterdir()}
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(DataError, match=cause):
        import_places([files / "town.osm.gz", tmp_path / name])
    assert {path.name: path.read_bytes() for path in (empty / "places").iterdir()} == before


def test_importing_again_replaces_only_that_file(empty, annai, tmp_path):
    (tmp_path / "other").mkdir()
    imported(tmp_path / "mine.csv", TABLE)
    imported(tmp_path / "other" / "mine.csv", TABLE.replace("高橋", "鈴木"))
    imported(tmp_path / "mine.csv", moved := TABLE.replace("35.5", "36.5"))
    imported(tmp_path / "copy.csv", moved)
    assert (points("高橋商会本店"), points("鈴木商会本店")) == ([(36.5, 139.5)], [(35.5, 139.5)])
    assert annai("places", "remove", tmp_path / "copy.csv").status == 0
    assert [row["places"] for row in annai("places", "list").rows] == [1]
    assert points("高橋商会本店") == []


def test_a_killed_import_leaves_the_old_places(empty, command, tmp_path):
    imported(tmp_path / "mine.csv", TABLE)
    (tmp_path / "big.csv").write_text("name,lat,lon\n" + "".join(f"店{n},35,139\n" for n in range(200_000)))
    with subprocess.Popen(
        [command, "places", "import", tmp_path / "big.csv"], stderr=subprocess.PIPE
    ) as process:
        assert b"Reading big.csv" in process.stderr.readline()
        process.send_signal(signal.SIGKILL)
    assert len(open_places().sources()) == 1
    assert imported(tmp_path / "more.csv", TABLE.replace("高橋", "鈴木")).places == 1


def test_a_damaged_database_is_named(empty, annai, tmp_path):
    imported(tmp_path / "mine.csv", TABLE)
    (empty / "places" / "places.sqlite").write_bytes(b"x" * 4096)
    assert "import the places again" in annai("places", "list").stderr
    assert annai("chat", "--json", stdin=["地図を拡大して"]).rows[0]["intent"] == "zoom_in"


@pytest.fixture
def publisher(files, tmp_path):
    folder = tmp_path / "published"
    folder.mkdir()
    for name in ("station.csv", "latest.csv"):
        (folder / name).write_bytes((files / name).read_bytes())
    (folder / "localgovjp-utf8.csv").write_text("pref,city,citykana,lat,lng\n北海道,雪見市,ゆきみし,43,141")
    (folder / "prefjp-utf8.csv").write_text("pref,prefkana,lat,lng\n北海道,ほっかいどう,43,141")
    (folder / "GAZETTEER_OF_JAPAN_2007.csv").write_text(
        "JP_Kanji,JP_Kana,Classification,lon,lat\n雲見岳,,Mountain,138,36"
    )
    with osmium.SimpleWriter(folder / "chubu-latest.osm.pbf") as writer:
        osmium.apply(files / "town.osm.gz", writer)

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, code, size=None):
            server.statuses.append(code)

    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as server:
        server.folder, server.statuses, server.url = folder, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_fetch_keeps_credits_and_downloads_only_what_changed(empty, annai, publisher):
    fetch = functools.partial(
        annai, "places", "fetch", "--region", "中部", "--mirror", publisher.url, NO_PROXY="*"
    )
    assert fetch().status == 0
    credits = [row["credit"] for row in annai("places", "list").rows]
    assert (len(credits), all(credits)) == (6, True)
    publisher.statuses.clear()
    assert fetch().status == 0
    assert set(publisher.statuses) == {304}

    os.utime(publisher.folder / "chubu-latest.osm.pbf", (2**31, 2**31))
    (publisher.folder / "chubu-latest.osm.pbf.md5").write_text("0" * 32)
    assert "damaged" in fetch().stderr
    assert len(annai("places", "list").rows) == 6
    assert "kanto" in annai("places", "fetch", "--region", "mars", "--mirror", publisher.url).stderr
