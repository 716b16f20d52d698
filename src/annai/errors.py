"""Every error that annai raises on purpose. Messages name the cause and the fix."""

from dataclasses import dataclass
from pathlib import Path


class AnnaiError(Exception):
    """The root of annai's errors."""


class InputError(AnnaiError):
    """An utterance or argument that cannot be used."""


@dataclass(eq=False)
class TooLongError(InputError):
    """An utterance past the length limit."""

    limit: int

    def __str__(self) -> str:
        return f"the text is longer than {self.limit:,} characters; send one utterance at a time"


@dataclass(eq=False)
class DataError(AnnaiError):
    """A fault in a file."""

    path: Path
    problem: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.problem}" if self.line else f"{self.path}: {self.problem}"


class ModelError(AnnaiError):
    """A model that cannot be trained, saved or loaded."""


class PluginError(AnnaiError):
    """A plugin that is declared wrongly or cannot be imported."""


class ActionError(AnnaiError):
    """A Rasa project's action that has failed. Its cause says how."""


class StoreError(AnnaiError):
    """A conversation store that cannot be opened, read or written."""


class FeedError(AnnaiError):
    """A live source of posts that fails in a way that trying again will not mend."""


class BusyError(AnnaiError):
    """More messages than the stated limits allow. Sending again later may work."""


@dataclass(eq=False)
class MissingExtraError(AnnaiError):
    """A feature whose optional packages are not installed."""

    feature: str
    extra: str

    def __str__(self) -> str:
        return f"{self.feature} needs an extra; install it with: pip install 'annai[{self.extra}]'"
