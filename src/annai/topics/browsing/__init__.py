"""Users' interests from browsing logs, by cross-hierarchical directory matching."""

from annai.topics.browsing.analysis import Analysis, analyse, write_results
from annai.topics.browsing.directory import Directory
from annai.topics.browsing.sessions import Sessions, read_sessions
from annai.topics.browsing.settings import BrowseSettings

__all__ = ["Analysis", "BrowseSettings", "Directory", "Sessions", "analyse", "read_sessions", "write_results"]
