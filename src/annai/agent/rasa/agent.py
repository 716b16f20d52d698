"""The agent that a Rasa project loads as."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from annai.agent.base import BaseAgent
from annai.agent.conversation import Call, Conversation, Json, Message, Reminder, Turn, paragraphs
from annai.agent.guard import line_up
from annai.agent.plugin import Query
from annai.agent.rasa import DOMAIN_NAMES, Actions, data_files, events
from annai.agent.rasa.custom import TURNS_SHOWN, CustomActions, NoActions
from annai.agent.rasa.documents import Document
from annai.agent.rasa.domain import Domain
from annai.agent.rasa.names import DEFAULT_FALLBACK
from annai.agent.rasa.parsing import Parser
from annai.agent.rasa.policy import Policy
from annai.agent.rasa.scripts import ScriptReader
from annai.agent.rasa.session import Session
from annai.agent.rasa.settings import Settings, action_endpoint, read_endpoints
from annai.agent.rasa.tracker import Tracker
from annai.corpora.folders import YAML_SUFFIXES
from annai.errors import DataError, PluginError
from annai.nlu import Model


class RasaAgent(BaseAgent):
    def __init__(
        self, model: Model, domain: Domain, settings: Settings, policy: Policy, custom: CustomActions
    ) -> None:
        self.domain, self.settings = domain, settings
        self._parser = Parser(model, domain, settings)
        self.model = self._parser.model
        self._policy, self._custom = policy, custom
        self._stamp = {"model_id": model.id, "assistant_id": settings.assistant_id}

    def start(self, **states: object) -> Conversation:
        if states:
            raise PluginError("a Rasa project has no plugins; give its slots an initial_value instead")
        return Conversation({}, tracker=Tracker(self.domain, self._stamp))

    def turn(self, conversation: Conversation, message: Message | str) -> Turn:
        """With no store to fetch them from, the conversation itself keeps the recent turns' events."""
        turn = super().turn(conversation, message)
        past = (*conversation.past, turn.events)[-TURNS_SHOWN:]
        return turn._replace(conversation=turn.conversation._replace(past=past)) if turn.events else turn

    def knows(self, intent: str) -> bool:
        return self.domain.knows(intent)

    def parse(self, text: str) -> Json:
        return self._parser.parse(Message(text)).data

    def dump(self, conversation: Conversation) -> Json:
        return {"tracker": self._tracker(conversation).dump()}

    def restore(self, saved: Json) -> Conversation:
        tracker = Tracker(self.domain, self._stamp)
        if "tracker" in saved:
            tracker.load(saved["tracker"])
        return Conversation({}, tracker=tracker)

    async def add_events(self, conversation: Conversation, sender: str, added: list[Json]) -> Turn:
        """Log events that a client has sent. No action follows them."""
        session = self._session(conversation, Message("", sender=sender), blocking=False)
        if session.tracker.is_new and not any(event["event"] == "session_started" for event in added):
            await session.open()
        session.tracker.log(added)
        return self._finished(conversation, session)

    async def _respond(self, conversation: Conversation, message: Message, blocking: bool) -> Turn:
        session = self._session(conversation, message, blocking)
        await session.open()
        await line_up(blocking)
        understanding, parsed = self._parser.parse(message)
        await line_up(blocking)
        if message.trigger:
            parsed |= {"message_id": None, "metadata": {"is_external": True}}
            heard = events.user(parsed, session.tracker.channel)
        else:
            parsed |= {"message_id": os.urandom(16).hex(), "metadata": dict(message.metadata)}
            if self._parser.says_nothing(message):
                parsed["intent"] = {"name": None, "confidence": 0.0}
            heard = events.user(parsed, message.channel)
            conversation = conversation._replace(
                reminders=tuple(each for each in conversation.reminders if not each.lapses)
            )
        await session.answer(heard | {"timestamp": message.time and message.time.timestamp()})

        intent = understanding.intent.name
        queries = tuple([Query(entity.entity, entity.value) for entity in understanding.entities])
        is_task = intent in self.model.intents
        return self._finished(conversation, session)._replace(
            text=understanding.text if message.alternatives or message.trigger else message.text,
            intent=intent,
            understanding=understanding,
            call=Call(intent, queries, message.text) if is_task else None,
        )

    def _session(self, conversation: Conversation, message: Message, blocking: bool) -> Session:
        tracker = self._tracker(conversation).copy()
        tracker.events = []
        return Session(tracker, self._policy, self._custom, message, conversation.past, blocking)

    def _finished(self, conversation: Conversation, session: Session) -> Turn:
        tracker = session.tracker
        self._policy.forget(tracker)
        said = [events.bubble_of(event) for event in tracker.events if event["event"] == "bot"]
        bubbles = tuple(filter(None, said))
        return Turn(
            conversation._replace(
                tracker=tracker, reminders=_reminders(conversation.reminders, tracker.events)
            ),
            "",
            "",
            tuple([part for bubble in bubbles for part in paragraphs(bubble)]),
            error=next(iter(session.errors), None),
            bubbles=bubbles,
            events=tracker.events,
        )

    def _tracker(self, conversation: Conversation) -> Tracker:
        return conversation.tracker or Tracker(self.domain, self._stamp)


def load_rasa_agent(folder: Path, model: Callable[[], Model], actions: Actions) -> RasaAgent:
    """The model is asked for last, so that a fault in the project shows before any training."""
    notes: list[str] = []
    data = [Document.read(path, notes) for path in data_files(folder) if path.suffix.lower() in YAML_SUFFIXES]
    domain = Domain.read([Document.read(path, notes) for path in _domain_files(folder)], data)
    settings = Settings.read(folder, notes)
    if settings.fallback_action and settings.fallback_action not in domain.action_names:
        raise DataError(
            folder, f"the fallback action {settings.fallback_action} is not in the domain; add it"
        )
    if settings.fallback_action == DEFAULT_FALLBACK and {DEFAULT_FALLBACK, "utter_default"}.isdisjoint(
        [*domain.actions, *domain.responses]
    ):
        notes.append("the domain has no utter_default, so a message that fits nothing gets no answer")
    scripts = ScriptReader(domain, data)
    policy = Policy(domain, settings, scripts.rules, scripts.stories)
    custom = _custom_actions(folder, domain, actions, notes)
    agent = RasaAgent(model(), domain, settings, policy, custom)
    if unknown := [intent for intent in agent.model.intents if not domain.knows(intent.split("/")[0])]:
        notes.append(f"these intents have examples but are not in the domain: {', '.join(unknown)}")
    agent.notes = tuple(dict.fromkeys(notes + policy.notes))
    return agent


def _domain_files(folder: Path) -> list[Path]:
    paths = [folder / name for name in DOMAIN_NAMES]
    nested = sorted(path for path in (folder / "domain").rglob("*") if path.suffix.lower() in YAML_SUFFIXES)
    return [path for path in (*paths, *nested) if path.is_file()]


def _custom_actions(folder: Path, domain: Domain, actions: Actions, notes: list[str]) -> CustomActions:
    endpoints = read_endpoints(folder, notes)
    if not domain.custom_actions:
        return NoActions()
    if actions == "none":
        notes.append("the project's actions and validators were not called; --run-actions calls them")
        return NoActions()
    written = endpoints.data.get("action_endpoint")
    package = str((isinstance(written, dict) and written.get("actions_module")) or "actions")
    source = folder.joinpath(*package.split("."))
    if actions == "auto" and (source.with_suffix(".py").is_file() or any(source.rglob("*.py"))):
        from annai.agent.rasa.local_actions import LocalActions

        local = LocalActions(folder, package)
        if missing := sorted(domain.custom_actions - local.actions.keys()):
            notes.append(f"{source}: no action is named {', '.join(missing)}, so calling one does nothing")
        return local
    endpoint = action_endpoint(endpoints)
    if not endpoint.url:
        raise DataError(
            endpoints.path,
            f"names no action server for {', '.join(sorted(domain.custom_actions)[:3])}; "
            "add action_endpoint with its url, or an actions package to the project",
        )
    from annai.agent.rasa.remote_actions import RemoteActions

    return RemoteActions(endpoint.url, endpoint)


def _reminders(before: tuple[Reminder, ...], happened: Iterable[Json]) -> tuple[Reminder, ...]:
    """A new reminder replaces one of the same name."""
    reminders = before
    for event in happened:
        if event["event"] == "reminder":
            new = events.reminder_of(event)
            others = [each for each in reminders if not new.name or each.name != new.name]
            reminders = tuple(sorted([*others, new], key=lambda each: each.time))
        elif event["event"] == "cancel_reminder":
            reminders = tuple(each for each in reminders if not events.cancels(event, each))
        elif event["event"] == "restart":
            reminders = ()
    return reminders
