"""Rules and stories, read into the moments of the conversations that they describe."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product
from typing import Any, NamedTuple

from annai.agent.conversation import Json
from annai.agent.rasa import events, names
from annai.agent.rasa.documents import Document, Section, Steps
from annai.agent.rasa.domain import Domain
from annai.agent.rasa.tracker import Moment, Tracker

ANYTHING = "..."
"""Stands for whatever comes before a rule, or after one that does not wait for the user."""

_MAX_PATHS = 20_000
_MAX_VISITS = 2
_DATA_KEYS = ("version", "nlu", "responses", "rules", "stories")


class _Step(Section):
    intent: str | None = None
    entities: list[str | Json] = []
    user: str | None = None
    action: str | None = None
    bot: str | None = None
    active_loop: str | None = None
    slot_was_set: list[str | Json] = []
    checkpoint: str | None = None
    metadata: Any = None


class _Story(Section):
    story: str = ""
    steps: list[Json] = []
    metadata: Any = None


class _Rule(Section):
    rule: str = ""
    steps: list[Json] = []
    condition: list[Json] = []
    conversation_start: bool = False
    wait_for_user_input: bool = True
    metadata: Any = None


class Script(NamedTuple):
    name: str
    """With its file and line."""
    moments: Sequence[Moment]


class _Block(NamedTuple):
    """The steps of a story between its checkpoints."""

    name: str
    entries: list[tuple[str | None, Json]]
    """Each checkpoint that leads in, with the slots that it asks for. None is the start."""
    choices: list[list[list[Json]]]
    """For each step, its alternatives' events."""
    exits: list[str]


class ScriptReader:
    def __init__(self, domain: Domain, documents: Sequence[Document]) -> None:
        self._domain = domain
        self.rules: list[Script] = []
        self._blocks: dict[str | None, list[tuple[_Block, Json]]] = defaultdict(list)
        for document in documents:
            for key in document.data.keys() - _DATA_KEYS:
                document.note(f"the key {key} has no effect", key)
            for key, add in (("rules", self._add_rule), ("stories", self._add_story)):
                if not isinstance(listed := document.data.get(key) or [], list):
                    raise document.fault(f"{key} is not a list; start each item with -", key)
                for index, item in enumerate(listed):
                    add(document, item, (key, index))
        self.stories = list(islice(self._paths(Tracker(domain), None, ()), _MAX_PATHS + 1))
        exits = {name for blocks in self._blocks.values() for block, _ in blocks for name in block.exits}
        for name in sorted(filter(None, self._blocks.keys() - exits)):
            documents[0].notes.append(
                f"{self._blocks[name][0][0].name} starts at the checkpoint {name}, which no story reaches"
            )
        if len(self.stories) > _MAX_PATHS:
            documents[0].notes.append(
                f"the stories branch into over {_MAX_PATHS:,} paths; the rest are left out"
            )

    def _add_rule(self, document: Document, item: object, where: Steps) -> None:
        rule = document.parse(_Rule, item, *where)
        conditions = self._steps(document, rule.condition, (*where, "condition"))
        steps = self._steps(document, rule.steps, (*where, "steps"))
        if conditions is None or steps is None:
            return
        if any(each.checkpoint for step in steps for each in step):
            document.note("a rule with a checkpoint is left out", *where)
            return
        anything = [[events.action(ANYTHING)]]
        choices = [
            *map(self._events, conditions),
            *([] if rule.conversation_start else [anything]),
            *map(self._events, steps),
            *([] if rule.wait_for_user_input else [anything]),
        ]
        name = str(document.fault(f"the rule '{rule.rule}'", *where))
        for path in islice(product(*choices), _MAX_PATHS):
            self.rules.append(Script(name, _ended(_played(Tracker(self._domain), path))))

    def _add_story(self, document: Document, item: object, where: Steps) -> None:
        story = document.parse(_Story, item, *where)
        name = str(document.fault(f"the story '{story.story}'", *where))
        block = _Block(name, [], [], [])
        blocks = [block]
        for step in self._steps(document, story.steps, (*where, "steps")) or ():
            if (checkpoint := step[0].checkpoint) and block.choices:
                block.exits.append(checkpoint)
            elif checkpoint:
                block.entries.append((checkpoint, self._slots(step[0])))
            else:
                if block.exits:
                    blocks.append(block := _Block(name, [(each, {}) for each in block.exits], [], []))
                block.choices.append(self._events(step))
        for block in blocks:
            for checkpoint, slots in block.entries or [(None, {})]:
                self._blocks[checkpoint].append((block, slots))

    def _steps(self, document: Document, listed: list[Json], where: Steps) -> list[list[_Step]] | None:
        """Each step's alternatives, or None if one cannot be honoured."""
        steps = []
        for index, written in enumerate(listed):
            options = written["or"] if isinstance(written.get("or"), list) else [written]
            steps.append([document.parse(_Step, option, *where, index) for option in options or [{}]])
            for step in steps[-1]:
                if step.bot or (step.user and not step.intent):
                    document.note(
                        "end-to-end steps (user, bot) are not matched; this is left out", *where, index
                    )
                    return None
                if step.action and step.action not in self._domain.action_names:
                    raise document.fault(
                        f"the action {step.action} is not in the domain; add it", *where, index
                    )
                if step.intent and not self._domain.knows(_base(step.intent)):
                    document.note(f"the intent {step.intent} is not in the domain", *where, index)
                for slot in self._slots(step).keys() - self._domain.slots.keys():
                    document.note(f"the slot {slot} is not in the domain, and is ignored", *where, index)
        return steps

    def _events(self, alternatives: list[_Step]) -> list[list[Json]]:
        return [list(self._events_of(step)) for step in alternatives]

    def _events_of(self, step: _Step) -> Iterator[Json]:
        slots = self._slots(step)
        if step.intent:
            entities = list(map(_entity, step.entities))
            yield {
                "event": "user",
                "parse_data": {"intent": {"name": _base(step.intent)}, "entities": entities},
            }
            slots = dict(self._filled_by(entities)) | slots
        elif step.action:
            yield events.action(step.action)
        elif "active_loop" in step.model_fields_set:
            yield events.active_loop(step.active_loop or "")
        yield from (events.slot(name, value) for name, value in slots.items() if name in self._domain.slots)

    def _slots(self, step: _Step) -> Json:
        """A slot that is named without a value has any."""
        pairs = (each.items() if isinstance(each, dict) else [(each, ANYTHING)] for each in step.slot_was_set)
        return dict(chain.from_iterable(pairs))

    def _filled_by(self, entities: list[Json]) -> Iterator[tuple[str, Any]]:
        for (name, slot), entity in product(self._domain.slots.items(), entities):
            for mapping in slot.mappings:
                wanted = (mapping.entity, mapping.role, mapping.group)
                is_general = not (mapping.conditions and mapping.conditions[0].active_loop)
                if is_general and wanted == (entity.get("entity"), entity.get("role"), entity.get("group")):
                    yield name, entity["value"]

    def _paths(self, tracker: Tracker, checkpoint: str | None, seen: tuple[int, ...]) -> Iterator[Script]:
        """Every way on from a checkpoint. A story that leads back to itself is followed twice."""
        for block, slots in self._blocks.get(checkpoint, ()):
            if seen.count(id(block)) >= _MAX_VISITS or any(
                tracker.get(name) != slots[name] for name in slots
            ):
                continue
            for path in product(*block.choices):
                played = _played(tracker.copy(), path)
                onward = (self._paths(played, each, (*seen, id(block))) for each in block.exits)
                scripts = chain.from_iterable(onward)
                yield next(scripts, None) or Script(block.name, _ended(played.copy()))
                yield from scripts


def _played(tracker: Tracker, path: Sequence[list[Json]]) -> Tracker:
    for event in chain.from_iterable(path):
        if event["event"] == "user" and tracker.previous != names.LISTEN:
            tracker.apply(events.action(names.LISTEN))
        tracker.apply(event)
        if event.get("name") == names.DEACTIVATE_LOOP:
            tracker.apply(events.active_loop(""))
    return tracker


def _ended(tracker: Tracker) -> list[Moment]:
    if tracker.previous != names.LISTEN:
        tracker.apply(events.action(names.LISTEN))
    return tracker.moments


def _base(intent: str) -> str:
    return intent.strip().removeprefix("/").split("/")[0]


def _entity(written: str | Json) -> Json:
    if isinstance(written, str):
        return {"entity": written, "value": ANYTHING}
    labels: Json = {name: written[name] for name in ("role", "group") if name in written}
    name = next((name for name in written if name not in labels), "")
    return {"entity": name, "value": written.get(name), **labels}
