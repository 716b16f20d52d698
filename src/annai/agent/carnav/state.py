"""The car agent's state, and the plugin that its tasks are declared on."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from annai.agent.plugin import Plugin, Reply, Request
from annai.corpora.carnav import CORPUS
from annai.places.routing import Route
from annai.topics.salience.tracking import EMPTY, Memory

Orientation = Literal["north_up", "heading_up"]
View = Literal["normal", "sky", "highway"]
SearchKind = Literal["facility", "parking", "fuel", "restaurant", "cafe", "rest"]


@dataclass(frozen=True)
class Place:
    """The coordinates are None when they are not known."""

    name: str
    lat: float | None = None
    lon: float | None = None

    @property
    def point(self) -> tuple[float, float] | None:
        return None if self.lat is None or self.lon is None else (self.lat, self.lon)


@dataclass(frozen=True)
class Search:
    kind: SearchKind
    keywords: tuple[str, ...]
    near: Place | None
    line: str | None = None
    along_route: bool = False
    offered: tuple[Place, ...] = ()
    """The results that the driver has passed over."""


@dataclass(frozen=True)
class Progress:
    """How far guidance has come."""

    origin: tuple[float, float] | None = None
    """Where the route was asked for."""
    passed_m: int = 0
    cue: int = 0
    """The last announcement: twice its step's index, plus one for the second of its two."""
    has_strayed: bool = False


@dataclass(frozen=True)
class Recalled:
    place: Place
    kind: str
    """Of the search that found it, if one did."""


@dataclass(frozen=True)
class CarState:
    destination: Place | None = None
    results: tuple[Place, ...] = ()
    """The list on offer."""
    volume: int = 5
    muted: bool = False
    scale_m: int = 200
    orientation: Orientation = "north_up"
    view: View = "normal"
    panel: Literal["search", "traffic", "manual"] | None = None
    """What is shown over the map."""
    search: Search | None = None
    home: Place | None = None
    mentioned: Place | None = None
    """The place that そこ refers to."""
    waypoints: tuple[Place, ...] = ()
    avoid_tolls: bool = False
    route: Route | None = None
    progress: Progress = Progress()
    replaced: tuple[Place, ...] = ()
    """The waypoints and destination that the last search result took the place of."""
    recalled: tuple[Recalled, ...] = ()
    """The places that have come up lately, the most salient first."""
    memory: Memory = EMPTY


CarRequest = Request[CarState]
CarReply = Reply[CarState]

plugin = Plugin("carnav", CarState(), corpus=CORPUS)
task = partial(plugin.task, timeout=None, instant=True)
place_task = partial(plugin.task, timeout=None, topic="places")
"""It may wait for a router, which has its own time limit."""
