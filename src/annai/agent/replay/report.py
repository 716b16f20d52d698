"""A replay's summary as a web page, and as lines for a terminal."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annai.agent.replay.changes import CHANGES_KEPT
from annai.agent.replay.judging import Type
from annai.agent.replay.scores import ERRORS_KEPT, REJECTED
from annai.reports import percent, write_page

_LISTED = 10
_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " ")


def write_report(path: Path, summary: dict[str, Any]) -> None:
    confusion = summary["confusion"]
    golds = sorted(confusion, key=_intents_first)
    taken = {name for row in confusion.values() for name in row} | summary["per_task"].keys()
    values = {
        "type_names": {str(kind.value): kind.description for kind in Type},
        "golds": golds,
        "taken": sorted(taken, key=_intents_first),
        "rejected_name": REJECTED,
        "errors_kept": ERRORS_KEPT,
        "changes_kept": CHANGES_KEPT,
    }
    write_page(path, Path(__file__).with_name("report.html"), summary | values)


def _intents_first(name: str) -> tuple[bool, str]:
    return name.startswith("("), name


def summary_lines(summary: dict[str, Any]) -> list[str]:
    """Users' words cannot steer the terminal: control characters become spaces."""
    lines = [
        "Rows: {rows:,} ({labelled:,} labelled, {rejected:,} rejected). Conversations: {conversations:,}. "
        "Model: {model}".format_map(summary),
        *(_labelled(summary) if summary["labelled"] else ()),
        *_new_tasks(summary["new_tasks"]),
    ]
    if logged := summary["logged"]:
        lines += ["", "{changed:,} of {compared:,} turns differ from the logged result".format_map(logged)]
        lines += change_lines(logged["rows"], "logged")
    if comparison := summary["comparison"]:
        heading = "Against model {model}: {changed:,} changed, {fixed:,} fixed, {broken:,} broken"
        lines += ["", heading.format_map(comparison), *change_lines(comparison["rows"], "baseline")]
    if summary["corrections"] and "added_to_review" not in summary:
        lines += ["", f"Corrections and choices: {summary['corrections']:,}; --review FILE lists them"]
    return [line.translate(_CONTROLS) for line in lines]


def _labelled(summary: dict[str, Any]) -> Iterator[str]:
    yield ""
    for kind in Type:
        count = summary["types"][str(kind.value)]
        line = f"  {kind.value}  {kind.description:<22}{count:>9,}{percent(count / summary['labelled']):>8}"
        handling = summary["out_of_scope"].get(str(kind.value)) if count else None
        yield line + (
            "   {rejected:,} rejected, {triggered:,} triggered a task".format_map(handling)
            if handling
            else ""
        )
    yield ""
    yield f"Task accuracy {percent(summary['task_accuracy'])} (type 1 of types 1 and 2)"
    yield f"Right task    {percent(summary['intent_accuracy'])} (types 1 and 3 of types 1 to 4)"
    if tasks := summary["per_task"]:
        width = max(4, *map(len, tasks))
        yield from ["", f"  {'task':<{width}}{'rows':>9}{'accuracy':>10}{'right task':>12}"]
        for name, task in tasks.items():
            accuracies = f"{percent(task['task_accuracy']):>10}{percent(task['intent_accuracy']):>12}"
            yield f"  {name:<{width}}{task['rows']:>9,}{accuracies}"


def _new_tasks(groups: list[dict[str, Any]]) -> Iterator[str]:
    if groups:
        yield from ["", "Candidate new tasks"]
    for group in groups[:_LISTED]:
        yield f"{group['rows']:>9,}  {' '.join(group['words'])}  「{group['examples'][0]['text'][:40]}」"


def change_lines(rows: list[dict[str, Any]], other: str, *, numbered: bool = True) -> Iterator[str]:
    for row in rows[:_LISTED]:
        before, now = row[other], row["result"]
        shown = next((name for name in before["differs"] if name in now), "queries")
        old, new = (_brief(each[shown]) for each in (before, now))
        verdict = "" if before["verdict"] == "changed" else f" ({before['verdict']})"
        where = f"line {row['line']}: " if numbered else ""
        yield f"  {where}「{row['text'][:40]}」 {shown}: {old} → {new}{verdict}".translate(_CONTROLS)
    if len(rows) > _LISTED:
        yield "  … and more, which --json lists"


def _brief(value: Any) -> str:
    return (value if isinstance(value, str) else " | ".join(map(str, value)))[:120] or "none"
