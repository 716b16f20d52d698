"""The files that `annai topics salience` writes."""

from pathlib import Path
from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from annai.reports import write_page
from annai.storage import write_json_lines
from annai.topics.salience.graph import SALIENT_WORDS, SalienceGraph

_VIEW = Path(__file__).with_name("view")
_SCRIPTS = [_VIEW / f"{name}.js" for name in ("state", "flow", "path", "transcript", "controls")]


def write_results(graph: SalienceGraph, out: Path, title: str) -> None:
    topics = [
        {"topic": number, "share": round(share, 4), "words": words}
        for number, (share, words) in enumerate(
            zip(graph.plsa.shares.tolist(), graph.topic_words(), strict=True)
        )
    ]
    write_json_lines(out / "utterances.jsonl", graph.rows())
    write_json_lines(out / "topics.jsonl", topics)
    values = {
        "name": title,
        "topics": topics,
        "sentences": len(graph.sentences),
        "speakers": len({each.speaker for each in graph.sentences} - {""}),
        "conversations": len({each.conversation for each in graph.sentences}),
        "kept": SALIENT_WORDS,
        "data": htmlsafe_json_dumps(_page_data(graph), ensure_ascii=False, separators=(",", ":")),
    }
    write_page(out / "report.html", _VIEW / "report.html", values, scripts=_SCRIPTS)


def _page_data(graph: SalienceGraph) -> dict[str, Any]:
    """Probabilities are in thousandths, and pairs and triples are flat, to keep the page small."""
    return {
        "sentences": list(graph.sentences),
        "words": graph.words,
        "topicWords": [words[:3] for words in graph.topic_words()],
        "mixtures": (1000 * graph.plsa.mixtures.T).round().astype(int).tolist(),
        "spans": [[number for span in spans for number in span] for spans in graph.spans],
        "salient": [
            [number for word, value in graph.salient(index) for number in (word, round(1000 * value))]
            for index in range(len(graph.sentences))
        ],
    }
