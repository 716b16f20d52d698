"""The car agent's state, and the plugin that its tasks are declared on."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from annai.agent.plugin import Plugin, Reply, Request
from annai.corpora.carnav import CORPUS

Orientation = Literal["north_up", "heading_up"]
View = Literal["normal", "sky", "highway"]
SearchKind = Literal["facility", "parking", "fuel", "restaurant", "cafe", "rest"]


@dataclass(frozen=True)
class Place:
    """The coordinates are None when they are not known."""

    name: str
    lat: float | None = None
    lon: float | None = None


@dataclass(frozen=True)
class Search:
    kind: SearchKind
    keywords: tuple[str, ...]
    near: Place | None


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


CarRequest = Request[CarState]
CarReply = Reply[CarState]

plugin = Plugin("carnav", CarState(), corpus=CORPUS)
task = partial(plugin.task, timeout=None)  # no handler here waits for anything
