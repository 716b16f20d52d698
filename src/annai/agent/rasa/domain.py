"""The domain: intents, entities, slots, forms, responses and actions."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal

import orjson
from pydantic import BeforeValidator

from annai.agent.conversation import Json
from annai.agent.rasa import names
from annai.agent.rasa.documents import Document, Names, Section

_SLOT_TYPES = ("text", "bool", "categorical", "float", "list", "any")
_BUILT_IN_SLOTS = (names.REQUESTED_SLOT, names.SESSION_METADATA_SLOT)


class Condition(Section):
    active_loop: str | None = None
    requested_slot: str | None = None


class Mapping(Section):
    type: Literal["from_entity", "from_text", "from_intent", "from_trigger_intent", "custom"]
    entity: str | None = None
    role: str | None = None
    group: str | None = None
    intent: Names = []
    not_intent: Names = []
    value: Any = None
    action: str | None = None
    conditions: list[Condition] = []


class Slot(Section):
    type: str = "any"
    initial_value: Any = None
    influence_conversation: bool = True
    values: list[Any] = []
    min_value: float = 0.0
    max_value: float = 1.0
    mappings: list[Mapping] = []

    @cached_property
    def is_influential(self) -> bool:
        return self.influence_conversation and self.type in _SLOT_TYPES and self.type != "any"

    def feature(self, value: Any) -> object:
        """What rules and stories can tell about a value. None is unset."""
        if value is None:
            return None
        if self.type == "categorical":
            text = str(value).lower()
            return text if any(text == str(each).lower() for each in self.values) else "__other__"
        if self.type == "bool":
            text = str(value).strip().lower()
            if isinstance(value, int | float) or text.isdecimal():
                return float(value) == 1
            return {"true": True, "false": False}.get(text)
        with suppress(TypeError, ValueError):
            if self.type == "float":
                return max(self.min_value, min(self.max_value, float(value)))
            return True if self.type == "text" or len(value) else None
        return None


class Form(Section):
    required_slots: list[str] = []
    ignored_intents: Names = []


class Intent(Section):
    use_entities: bool | list[str] | None = True
    ignore_entities: list[str] = []


class Entity(Section):
    roles: list[str] = []
    groups: list[str] = []
    influence_conversation: bool = True


class SlotValue(Section):
    type: Literal["slot"]
    name: str
    value: Any = None


class Variation(Section):
    text: str | None = None
    buttons: list[Json] = []
    quick_replies: list[Json] = []
    elements: list[Json] = []
    image: str | None = None
    attachment: Any = None
    custom: Any = None
    channel: str | None = None
    condition: list[SlotValue] = []
    id: str | None = None
    metadata: Any = None


class Sessions(Section):
    session_expiration_time: float = 60
    carry_over_slots_to_new_session: bool = True


def _named(items: object) -> object:
    """A list of names, some with settings, as a mapping."""
    if not isinstance(items, list):
        return items
    pairs = (item.items() if isinstance(item, dict) else [(str(item), None)] for item in items)
    return {name: settings for each in pairs for name, settings in each}


class _DomainFile(Section):
    version: str = ""
    config: Json = {}
    intents: Annotated[dict[str, Intent], BeforeValidator(_named)] = {}
    entities: Annotated[dict[str, Entity], BeforeValidator(_named)] = {}
    slots: dict[str, Slot] = {}
    forms: dict[str, Form] = {}
    responses: dict[str, list[Variation]] = {}
    actions: Annotated[dict[str, Json | None], BeforeValidator(_named)] = {}
    session_config: Sessions | None = None


@dataclass
class Domain:
    intents: dict[str, Intent] = field(default_factory=dict)
    entities: dict[str, Entity] = field(default_factory=dict)
    slots: dict[str, Slot] = field(default_factory=dict)
    forms: dict[str, Form] = field(default_factory=dict)
    responses: dict[str, list[Variation]] = field(default_factory=dict)
    actions: dict[str, Json | None] = field(default_factory=dict)
    sessions: Sessions = field(default_factory=Sessions)
    written: Json = field(default_factory=dict)
    """As the files have it, merged."""

    @classmethod
    def read(cls, files: Sequence[Document], data: Sequence[Document]) -> "Domain":
        """From the domain's files, and the responses in the data files."""
        domain = cls()
        for document in files:
            domain._add(document, document.data)
        for document in data:
            domain._add(document, {"responses": document.data.get("responses")})
        for document in files:
            domain._check(document)
        for name in _BUILT_IN_SLOTS:
            domain.slots.setdefault(name, Slot())
        if "intents" in domain.written:
            domain.written["intents"].sort(
                key=lambda each: next(iter(each)) if isinstance(each, dict) else str(each)
            )
        return domain

    @cached_property
    def as_bytes(self) -> bytes:
        return orjson.dumps(self.written)

    @cached_property
    def initial_values(self) -> Json:
        return {name: slot.initial_value for name, slot in self.slots.items()}

    @cached_property
    def custom_actions(self) -> frozenset[str]:
        named = {
            mapping.action for slot in self.slots.values() for mapping in slot.mappings if mapping.action
        }
        return frozenset(name for name in (*self.actions, *named) if not name.startswith("utter_"))

    @cached_property
    def retrieval_intents(self) -> frozenset[str]:
        """Those such as faq, whose examples and responses are named faq/hours."""
        return frozenset(name.removeprefix("utter_").split("/")[0] for name in self.responses if "/" in name)

    @cached_property
    def action_names(self) -> frozenset[str]:
        retrieving = (f"utter_{intent}" for intent in self.retrieval_intents)
        return frozenset([*self.actions, *self.forms, *self.responses, *retrieving, *names.BUILT_IN_ACTIONS])

    def knows(self, intent: str) -> bool:
        return intent in self.intents or intent in names.BUILT_IN_INTENTS or intent in self.retrieval_intents

    def labels(self, intent: str | None, entities: Iterable[Json]) -> frozenset[str]:
        """The entities, with their roles and groups, that rules and stories can see."""
        settings = self.intents.get(intent or "")
        used, ignored = (settings.use_entities, settings.ignore_entities) if settings else (True, [])
        labels: set[str] = set()
        for each in entities:
            name = each.get("entity", "")
            declared = self.entities.get(name)
            is_used = (declared and declared.influence_conversation) if used is True else name in (used or ())
            if is_used and name not in ignored:
                labels.update(
                    [name], (f"{name}#{each[kind]}" for kind in ("role", "group") if each.get(kind))
                )
        return frozenset(labels)

    def _add(self, document: Document, data: Json) -> None:
        file = document.parse(_DomainFile, data)
        for key in ("intents", "entities", "slots", "forms", "responses", "actions"):
            known, added = getattr(self, key), getattr(file, key)
            for name in added.keys() & known.keys():
                if added[name] != known[name]:
                    document.note(f"{name} is also defined in another file; this one counts", key, name)
            known.update(added)
        self.sessions = file.session_config or self.sessions
        for key, value in data.items():
            if isinstance(value, list):
                listed = self.written.setdefault(key, [])
                listed += [each for each in value if each not in listed]
            elif value is not None:
                self.written[key] = self.written.get(key, {}) | value if isinstance(value, dict) else value

    def _check(self, document: Document) -> None:
        for name in document.data.get("slots") or ():
            slot = self.slots[name]
            if slot.type not in _SLOT_TYPES:
                document.note(f"the custom slot type {slot.type} is treated as any", "slots", name, "type")
            for index, mapping in enumerate(slot.mappings):
                if mapping.type == "from_entity" and mapping.entity not in self.entities:
                    problem = f"the entity {mapping.entity} is not in the domain, so it never fills {name}"
                    document.note(problem, "slots", name, "mappings", index)
        for name in document.data.get("forms") or ():
            for slot_name in self.forms[name].required_slots:
                if slot_name not in self.slots:
                    raise document.fault(
                        f"the slot {slot_name} is not declared; add it under slots", "forms", name
                    )
                if self.action_names.isdisjoint(names.asking_actions(name, slot_name)):
                    document.note(f"nothing asks for {slot_name}; add utter_ask_{slot_name}", "forms", name)
