"""Rasa 3 projects on annai's runtime. The other modules are slow to import; this one only handles files."""

from pathlib import Path
from typing import Literal

from annai.corpora.folders import find_sources
from annai.corpora.partitions import Partition
from annai.errors import DataError

Actions = Literal["auto", "remote", "none"]
"""Where custom actions run: in this process if the project has them, on its action server, or nowhere."""

RASA_VERSION = "3.6.21"
"""The release whose behaviour and API are followed."""
DOMAIN_NAMES = ("domain.yml", "domain.yaml", "domain")


def is_rasa_project(folder: Path) -> bool:
    """One that only understands, and holds no conversation, has no domain."""
    has_config = (folder / "config.yml").is_file() and (folder / "data").is_dir()
    return any((folder / name).exists() for name in DOMAIN_NAMES) or (
        has_config and not any(folder.glob("*.py"))
    )


def data_files(folder: Path) -> list[Path]:
    """The files that hold examples, rules and stories."""
    if not (folder / "data").is_dir():
        raise DataError(folder, "has no data folder; put the NLU examples, rules and stories in data/")
    return [path for path in find_sources([folder / "data"], Partition("train")) if isinstance(path, Path)]


def write_starter(folder: Path) -> list[Path]:
    """Copy the starter project, and return its files' relative paths. Nothing is overwritten."""
    starter = Path(__file__).with_name("starter")
    files = sorted(path.relative_to(starter) for path in starter.rglob("*") if path.suffix in (".yml", ".py"))
    if taken := next((folder / file for file in files if (folder / file).exists()), None):
        raise DataError(taken, "exists already; name a new folder")
    try:
        for file in files:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes((starter / file).read_bytes())
    except OSError as error:
        raise DataError(folder, f"cannot be written ({error.strerror}); name another folder") from error
    return files
