"""How well the car agent understands. Pass --test for the test splits, --ablate for the published recipe."""

import sys
from statistics import mean

from common import Row, external, own, report

from annai import nlu
from annai.agent import carnav, load_agent
from annai.agent.loading import recipe_of

TASKS = {
    "set_destination", "search_facility", "search_parking", "search_fuel", "search_restaurant",
    "search_cafe", "traffic_info", "go_home", "cancel_guidance", "zoom_in", "zoom_out", "set_scale",
    "volume_up", "volume_down", "mute", "north_up", "heading_up", "sky_view", "take_break", "manual",
    "highway_mode", "normal_view",
}  # fmt: skip
QUERIES = {"place", "address", "postal_code", "phone", "line", "facility", "food", "scale"}
UNRELATED = ("alarm", "calendar", "datetime", "email", "iot", "lists", "news", "play", "social", "weather")
RELATED = {
    "audio_volume_up": "volume_up",
    "audio_volume_down": "volume_down",
    "audio_volume_mute": "mute",
    "transport_traffic": "traffic_info",
}


def calibration_error(outcomes, bins=10):
    """The mean gap between confidence and accuracy, over bins of (confidence, was right)."""
    gaps = [0.0] * (bins + 1)
    for confidence, right in outcomes:
        gaps[int(confidence * bins)] += confidence - right
    return sum(map(abs, gaps)) / len(outcomes)


def score(model, name, rows, *, task="", query="", trigger=""):
    tasks, queries, triggers, outcomes = [], [], [], []
    for row in rows:
        parsed = model.parse(row.text)
        if row.intent not in TASKS:
            triggers.append(parsed.intent.name in TASKS)
        else:
            tasks.append(parsed.intent.name == row.intent)
        if row.queries:
            queries.append(
                [row.text[e.start : e.end] for e in parsed.entities if e.entity in QUERIES] == row.queries
            )
        if parsed.ranking and parsed.ranking[0].name in TASKS:
            outcomes.append((parsed.ranking[0].confidence, parsed.ranking[0].name == row.intent))
    for measure, hits, target in [
        ("right task", tasks, task),
        ("exact queries", queries, query),
        ("out-of-scope lines that trigger a task", triggers, trigger),
    ]:
        if hits:
            report(f"{name}: {measure}", f"{mean(hits):.1%} of {len(hits):,}", target)
    if tasks and triggers:
        report(f"{name}: calibration error", f"{calibration_error(outcomes):.3f}")


def main(options):
    split = "test" if "--test" in options else "dev"
    if "--ablate" in options:
        model = recipe_of([carnav.plugin]).train(lambda step: None, nlu.PUBLISHED)
    else:
        model = load_agent().model
    targets = {"task": "must 93%, aim 97%", "query": "must 92%, aim 97%", "trigger": "must 10%, aim 3%"}
    score(model, "carnav-dev", external("carnav-dev", "dev"), **targets)
    name = "carnav-test" if split == "test" else "carnav-tune"
    score(model, name, own(name), **targets)
    score(model, f"chitchat-ja {split}", external("chitchat-ja", split), trigger="must 3%, aim 1%")
    talk = own("talk")[split == "test" :: 2]
    report(
        "talk: right intent",
        f"{mean(model.parse(row.text).intent.name == row.intent for row in talk):.1%} of {len(talk)}",
    )
    chats = [model.parse(row.text).intent.name for row in external("chitchat-ja", split)]
    if chats:
        acting = {row.intent for row in talk} - {"like_topic"}
        report(
            f"chitchat-ja {split}: taken for a request about topics",
            f"{mean(name in acting for name in chats):.1%}",
        )
    massive = external("massive-ja", split)
    unrelated = [row for row in massive if row.intent.partition("_")[0] in UNRELATED]
    score(model, f"MASSIVE {split}, unrelated", unrelated, trigger="must 3%, aim 1%")
    related = [Row(row.text, RELATED[row.intent], []) for row in massive if row.intent in RELATED]
    score(model, f"MASSIVE {split}, volume and traffic", related, task="must 80%, aim 88%")


if __name__ == "__main__":
    main(sys.argv[1:])
