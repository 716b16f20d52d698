"""What the agent tells the head unit to do."""

from dataclasses import dataclass

from annai.agent.carnav.state import Orientation, Place, SearchKind, View
from annai.agent.plugin import Command
from annai.places.routing import Route, Turn


@dataclass(frozen=True)
class StartGuidance(Command):
    destination: Place
    url: str


@dataclass(frozen=True)
class StopGuidance(Command):
    pass


@dataclass(frozen=True)
class ShowRoute(Command):
    """It replaces any earlier route. None leaves only the straight line to the destination."""

    route: Route | None
    waypoints: tuple[Place, ...]


@dataclass(frozen=True)
class AnnounceTurn(Command):
    turn: Turn
    distance_m: int
    road: str


@dataclass(frozen=True)
class Arrive(Command):
    place: Place
    is_final: bool


@dataclass(frozen=True)
class ShowPlaces(Command):
    """What a search has found, or where traffic is held up."""

    places: tuple[Place, ...]


@dataclass(frozen=True)
class SetHome(Command):
    home: Place


@dataclass(frozen=True)
class SearchPlaces(Command):
    """Search for any of the keywords, around the car unless `near` says otherwise."""

    kind: SearchKind
    keywords: tuple[str, ...]
    near: Place | None
    line: str | None
    url: str


@dataclass(frozen=True)
class ShowTraffic(Command):
    near: Place | None
    line: str | None
    url: str


@dataclass(frozen=True)
class ShowManual(Command):
    pass


@dataclass(frozen=True)
class SetScale(Command):
    scale_m: int


@dataclass(frozen=True)
class SetOrientation(Command):
    orientation: Orientation


@dataclass(frozen=True)
class SetView(Command):
    view: View


@dataclass(frozen=True)
class SetVolume(Command):
    volume: int
    muted: bool
