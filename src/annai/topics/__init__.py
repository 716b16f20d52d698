"""Topic models, and the analytics that are built on them. Each part is imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from annai.corpora.documents import Document, read_documents
    from annai.corpora.posts import Post
    from annai.topics.lda.model import LDA
    from annai.topics.proposal.candidates import candidate
    from annai.topics.proposal.suggesting import Like, suggest
    from annai.topics.refining.fitting import FitSettings, fit_topics
    from annai.topics.streams.run import open_stream
    from annai.topics.subtopics.splitting import SubtopicSettings, find_subtopics
    from annai.topics.words import content_words

_HOMES = {
    "LDA": "topics.lda.model",
    "Document": "corpora.documents",
    "FitSettings": "topics.refining.fitting",
    "SubtopicSettings": "topics.subtopics.splitting",
    "Like": "topics.proposal.suggesting",
    "Post": "corpora.posts",
    "candidate": "topics.proposal.candidates",
    "open_stream": "topics.streams.run",
    "suggest": "topics.proposal.suggesting",
    "content_words": "topics.words",
    "find_subtopics": "topics.subtopics.splitting",
    "fit_topics": "topics.refining.fitting",
    "read_documents": "corpora.documents",
}
__all__ = [
    "LDA",
    "Document",
    "FitSettings",
    "Like",
    "Post",
    "SubtopicSettings",
    "candidate",
    "content_words",
    "find_subtopics",
    "fit_topics",
    "open_stream",
    "read_documents",
    "suggest",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"annai.{_HOMES[name]}"), name)
