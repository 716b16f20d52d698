"""Rasa's HTTP API: parsing, trackers and triggered intents."""

from collections.abc import Iterator

import yaml
from aiohttp import web

from annai.agent.conversation import Json, Message, Trigger
from annai.agent.payloads import entity_list
from annai.agent.rasa import RASA_VERSION, events, names
from annai.agent.rasa.agent import RasaAgent
from annai.agent.rasa.custom import TURNS_SHOWN
from annai.agent.rasa.domain import Domain
from annai.agent.rasa.tracker import Tracker
from annai.agent.service import Held
from annai.connectors.access import Client, Level
from annai.connectors.hub import Hub
from annai.connectors.rest import rest_messages
from annai.connectors.wire import (
    RefusalError,
    checked_data,
    checked_id,
    decode,
    json_response,
    read_body,
    read_object,
)
from annai.errors import InputError

_TRACKER_TURNS = 1000
_VERBOSITIES = ("NONE", "APPLIED", "AFTER_RESTART", "ALL")
_NO_TEXT = (
    "No text message defined in request_body. Add text message to request body in order to obtain the "
    "intent and extracted entities."
)


class RasaApi:
    def __init__(self, hub: Hub) -> None:
        self._hub, self._service = hub, hub.service
        hub.route("GET", "/", Level.OPEN, self._hello)
        hub.route("GET", "/version", Level.OPEN, self._version)
        hub.route("GET", "/status", Level.ADMIN, self._status)
        hub.route("GET", "/domain", Level.ADMIN, self._domain)
        hub.route("POST", "/model/parse", Level.ADMIN, self._parse)
        hub.route("GET", "/conversations/{id:.+}/tracker", Level.ADMIN, self._tracker)
        hub.route("POST", "/conversations/{id:.+}/tracker/events", Level.ADMIN, self._add_events)
        hub.route("POST", "/conversations/{id:.+}/trigger_intent", Level.ADMIN, self._trigger)

    async def _hello(self, request: web.Request, client: Client) -> web.Response:
        if "text/html" in request.headers.get("Accept", ""):
            raise web.HTTPFound("app")
        return web.Response(text=f"Hello from Rasa: {RASA_VERSION}")

    async def _version(self, request: web.Request, client: Client) -> web.Response:
        return json_response({"version": RASA_VERSION, "minimum_compatible_version": RASA_VERSION})

    async def _status(self, request: web.Request, client: Client) -> web.Response:
        model = self._service.agent.model.id
        return json_response(
            {"model_file": f"annai-{model}", "model_id": model, "num_active_training_jobs": 0}
        )

    async def _domain(self, request: web.Request, client: Client) -> web.Response:
        agent = self._service.agent
        domain = (
            agent.domain.written if isinstance(agent, RasaAgent) else {"intents": list(agent.model.intents)}
        )
        if request.headers.get("Accept", "").endswith(("yml", "yaml")):
            text = yaml.safe_dump(domain, allow_unicode=True, sort_keys=False)
            return web.Response(text=text, content_type="application/x-yml")
        return json_response(domain)

    async def _parse(self, request: web.Request, client: Client) -> web.Response:
        text = (await read_object(request)).get("text") if await read_body(request) else None
        if not isinstance(text, str):
            raise InputError(_NO_TEXT)
        return json_response(self._service.agent.parse(text))

    async def _tracker(self, request: web.Request, client: Client) -> web.Response:
        return json_response(await _tracker_json(await self._service.view(_id(request)), _verbosity(request)))

    async def _add_events(self, request: web.Request, client: Client) -> web.Response:
        body, verbosity = decode(await read_body(request)), _verbosity(request)
        added = events.checked([body] if isinstance(body, dict) else body)
        for event in added:
            checked_data(event, "an event")
        async with self._service.hold(_id(request)) as held:
            if not isinstance(held.agent, RasaAgent):
                raise InputError(
                    "events apply only to a Rasa project; send the message /restart, or trigger_intent"
                )
            turn = await held.agent.add_events(held.with_past(), held.name, added)
            answer = await held.save(turn, Message("", trigger=Trigger("")))
            if request.query.get("execute_side_effects", "").lower() == "true":
                await self._hub.push(held, answer, _output_channel(request, held))
            return json_response(await _tracker_json(held, verbosity, TURNS_SHOWN))

    async def _trigger(self, request: web.Request, client: Client) -> web.Response:
        body, verbosity = await read_object(request), _verbosity(request)
        if not isinstance(name := body.get("name"), str) or not name:
            raise RefusalError(
                400, "Name of the intent not provided in request body.", {"parameter": "name", "in": "body"}
            )
        key = request.headers.get("Idempotency-Key")
        message = Message("", trigger=Trigger(name, _entities(body.get("entities"))))
        async with self._service.hold(_id(request)) as held:
            if not held.agent.knows(name):
                raise RefusalError(404, f"The intent {name} does not exist in the domain.")
            before = held.stored.turns
            answer = await held.answer(message, key and checked_id(key, "Idempotency-Key"))
            await self._hub.push(held, answer, _output_channel(request, held), again=answer["turn"] <= before)
            tracker = await _tracker_json(held, verbosity, TURNS_SHOWN)
        return json_response({"tracker": tracker, "messages": rest_messages(answer, held.name)})


def _id(request: web.Request) -> str:
    return checked_id(request.match_info["id"], "the conversation's id")


def _output_channel(request: web.Request, held: Held) -> str | None:
    channel = request.query.get("output_channel")
    return held.channel if channel == "latest" else channel


def _entities(value: object) -> list[Json]:
    checked_data(value, "entities")
    if isinstance(value, dict | list | None):
        entities = entity_list(value)
        if all(
            isinstance(each, dict) and isinstance(each.get("entity"), str) and "value" in each
            for each in entities
        ):
            return entities
    raise InputError('entities must be {"name": value}, or a list of {"entity": name, "value": value}')


def _verbosity(request: web.Request) -> str:
    verbosity = request.query.get("include_events", "AFTER_RESTART").upper()
    if verbosity not in _VERBOSITIES:
        problem = f"Invalid parameter value for 'include_events'. Should be one of {', '.join(_VERBOSITIES)}"
        raise RefusalError(400, problem, {"parameter": "include_events", "in": "query"})
    return verbosity


async def _tracker_json(held: Held, verbosity: str, turns: int = _TRACKER_TURNS) -> Json:
    """Reading a conversation that does not exist shows a fresh session, and stores nothing."""
    records = await held.records(1 if verbosity == "NONE" else turns)
    tracker = held.conversation.tracker or Tracker(Domain(), {"model_id": held.agent.model.id})
    tracker = tracker.copy()
    if tracker.is_new:
        opening = [events.action(names.SESSION_START, None, 1.0), {"event": "session_started"}]
        tracker.log([*opening, events.action(names.LISTEN)])
    else:
        tracker.events = []
    for record in records:
        if held.conversation.tracker:
            tracker.events += record["events"]
        else:
            tracker.log(event | {"timestamp": record["time"]} for event in _events_of(record))
    slots = {} if held.conversation.tracker else {"slots": held.conversation.state_as_json()}
    return tracker.as_json(held.name, _shown(tracker.events, verbosity)) | slots


def _shown(everything: list[Json], verbosity: str) -> list[Json] | None:
    match verbosity:
        case "APPLIED":
            return events.applied(everything)
        case "AFTER_RESTART":
            return events.since_last(("restart",), everything)
        case "ALL":
            # Rasa goes back to the start of the first session, once it has stored a second turn.
            is_old = sum(event["event"] == "user" for event in everything) > 1
            return (
                everything[1:]
                if is_old and everything[0].get("name") == names.SESSION_METADATA_SLOT
                else everything
            )
    return None


def _events_of(record: Json) -> Iterator[Json]:
    """A plugin's turn, told as Rasa would."""
    parsed = {
        "intent": {"name": record["intent"], "confidence": record["confidence"]},
        "entities": record["entities"],
        "text": record["text"],
        "message_id": None,
        "metadata": {"is_external": True} if record["triggered"] else {},
    }
    yield events.user(parsed, record["channel"])
    yield events.action(record["intent"], None, 1.0)
    yield from map(events.bot, record["messages"])
    yield from (events.bot({"custom": {"command": command}}) for command in record["commands"])
    yield events.action(names.LISTEN)
