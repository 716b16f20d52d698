"""The files of `annai topics subtopics`."""

from pathlib import Path
from statistics import median

from annai.reports import write_page
from annai.storage import write_json_lines
from annai.topics.labelling import excerpt
from annai.topics.subtopics.splitting import Subtopics

_MOST_LISTED = 20_000


def write_results(found: Subtopics, folder: Path) -> None:
    placed = zip(found.pages, found.topics.tolist(), found.subtopics.tolist(), strict=True)
    write_json_lines(
        folder / "documents.jsonl",
        ({"id": page.id, "topic": topic, "subtopic": subtopic} for page, topic, subtopic in placed),
    )
    subtopics = [
        {"query": query.text, "topic": topic.number, "subtopic": each.number, "pages": len(each.pages)}
        | {"label": each.label, "summary": each.summary, "suggestions": each.suggestions}
        for query in found.queries
        for topic in query.topics
        for each in topic.subtopics
    ]
    write_json_lines(folder / "subtopics.jsonl", subtopics)
    sweep = [{"threshold": threshold, **score._asdict()} for threshold, score in found.sweep.items()]
    if sweep:
        write_json_lines(folder / "sweep.jsonl", sweep)
    else:
        (folder / "sweep.jsonl").unlink(missing_ok=True)
    values = {
        "found": found,
        "subtopic_count": len(subtopics),
        "threshold": median(each for query in found.queries for each in query.thresholds),
        "sweep": sweep,
        "listed": len(found.pages)
        if len(found.pages) <= _MOST_LISTED
        else max(3, _MOST_LISTED // len(subtopics)),
        "excerpt": excerpt,
    }
    write_page(folder / "report.html", Path(__file__).with_name("report.html"), values)
