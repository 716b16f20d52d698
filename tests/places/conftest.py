"""A made-up town: a grid of streets 200 m apart, with a toll road beside it."""

import gzip
import json
from xml.sax.saxutils import quoteattr

import pytest

from annai.agent import Message, Position
from annai.places.importing import import_places

SIZE = 7


def at(east, north):
    """A corner of the grid, or a point between."""
    return Position(round(35 + north * 0.0018, 7), round(137 + east * 0.0022, 7))


SHOPS = [
    ((0.1, 0.9), {"shop": "convenience", "name": "ローソン (LAWSON)"}),
    (
        (2, 0.1),
        {"shop": "convenience", "name": "セブンイレブン", "branch": "青葉店", "phone": "+81 565-00-0001"},
    ),
    ((3.1, 3), {"shop": "convenience", "name": "FamilyMart"}),
    ((6, 4.9), {"shop": "convenience", "name": "みどり屋"}),
    ((0.1, 6), {"shop": "convenience", "name": "ローソン 北町店"}),
    ((1, 2.1), {"amenity": "fast_food", "name": "マクドナルド", "cuisine": "burger"}),
    ((4, 1.1), {"amenity": "restaurant", "name": "ラーメン白虎"}),
    ((5, 5.1), {"amenity": "cafe", "name": "ありがとう"}),
    ((6, 6), {"railway": "station", "name": "青葉台中央", "name:ja-Hira": "あおばだいちゅうおう"}),
    ((6, 0), {"tourism": "museum", "name": "青葉ゼンマイ博物館"}),
    ((2, 2), {"highway": "traffic_signals", "name": "青葉一丁目"}),
]


def town_xml():
    nodes, ways = {}, []

    def node(point, tags=()):
        return nodes.setdefault((at(*point), tuple(dict(tags).items())), len(nodes) + 1)

    def way(points, **tags):
        ways.append(([node(point) for point in points], tags))
        return len(ways)

    for line in range(SIZE):
        way([(east, line) for east in range(SIZE)], highway="residential", name=f"東西{line}号通り")
        way(
            [(line, north) for north in range(SIZE)],
            highway="tertiary" if line == 6 else "residential",
            name=f"南北{line}号通り",
        )
    way([(0, 0), (3, -0.3), (6, 0)], highway="motorway", toll="yes", oneway="no", name="青葉道路")
    way([(1.2, 1.2), (1.4, 1.2), (1.4, 1.4), (1.2, 1.4), (1.2, 1.2)], amenity="parking")
    ring = way([(4.2, 4.2), (4.8, 4.2), (4.8, 4.8), (4.2, 4.8), (4.2, 4.2)])
    for point, tags in SHOPS:
        node(point, tags)

    def tagged(tags):
        return "".join(f"<tag k={quoteattr(key)} v={quoteattr(value)}/>" for key, value in dict(tags).items())

    parts = [
        f'<node id="{n}" version="1" lat="{p.lat}" lon="{p.lon}">{tagged(tags)}</node>'
        for (p, tags), n in nodes.items()
    ]
    for number, (refs, tags) in enumerate(ways, 1):
        members = "".join(f'<nd ref="{ref}"/>' for ref in refs)
        parts.append(f'<way id="{number}" version="1">{members}{tagged(tags)}</way>')
    park = tagged({"type": "multipolygon", "leisure": "park", "name": "青葉こもれび公園"})
    parts.append(
        f'<relation id="1" version="1"><member type="way" ref="{ring}" role="outer"/>{park}</relation>'
    )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<osm version="0.6">{"".join(parts)}</osm>'


STATIONS = """code,id,name,original_name,name_kana,lat,lng,prefecture,postal_code,address,closed
1,1,霧ヶ原(北海道),霧ヶ原,きりがはら,43.5,142.5,1,NULL,上川郡美瑛町字霧,0
2,2,霧ヶ原(宮崎),霧ヶ原,きりがはら,32.0,131.2,45,NULL,宮崎県都城市霧町,0
3,3,はにわの里,はにわの里,はにわのさと,36.1,139.5,11,NULL,行田市埼玉,0
4,4,夢見野,夢見野,ゆめみの,40.1,140.5,5,NULL,大館市,1
"""
TOWNS = """都道府県名,市区町村名,大字町丁目名,小字・通称名,緯度,経度
東京都,渋谷区,渋谷一丁目,,35.662,139.704
東京都,渋谷区,渋谷二丁目,,35.660,139.708
北海道,茅部郡森町,字駒ケ岳,,42.06,140.60
北海道,茅部郡森町,字砂原,,,
"""


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("geo")
    (folder / "town.osm.gz").write_bytes(gzip.compress(town_xml().encode()))
    (folder / "station.csv").write_text(STATIONS, "utf-8")
    (folder / "latest.csv").write_text(TOWNS, "utf-8")
    far = {"type": "Feature", "properties": {}, "geometry": {"type": "Point", "coordinates": [137.5, 35.2]}}
    (folder / "fuel.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [far]}))
    return folder


@pytest.fixture
def empty(agent, home, tmp_path, monkeypatch):
    """An ANNAI_HOME with no places, which shares the trained model."""
    folder = tmp_path / "home"
    folder.mkdir()
    (folder / "cache").symlink_to(home / "cache")
    monkeypatch.setenv("ANNAI_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def filled(agent, home, files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("filled")
    (folder / "cache").symlink_to(home / "cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANNAI_HOME", str(folder))
        import_places(sorted(files.iterdir()))
    return folder


@pytest.fixture
def town(filled, monkeypatch):
    """The made-up places are imported. Gives the function that names a point of the grid."""
    monkeypatch.setenv("ANNAI_HOME", str(filled))
    return at


class Car:
    def __init__(self, agent, position=None):
        self.agent, self.position, self.conversation = agent, position, agent.start()

    def __call__(self, *texts, **fields):
        for text in texts:
            self.turn = self.agent.turn(self.conversation, Message(text, self.position, **fields))
            assert self.turn.error is None
            self.conversation = self.turn.conversation
        return "".join(self.turn.replies)

    def move(self, position):
        self.position = Position(*position)
        return self("", is_move=True)

    @property
    def state(self):
        return self.conversation.states["carnav"]

    @property
    def names(self):
        return [place.name for place in self.state.results]


@pytest.fixture(scope="session")
def car_with():
    return Car


@pytest.fixture
def driver(agent, town):
    """At the grid's south-west corner."""
    return Car(agent, at(0, 0))
