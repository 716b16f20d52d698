"""A message as Rasa's dialogue sees it."""

import re
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from annai.agent.base import parse_data
from annai.agent.conversation import Json, Message
from annai.agent.payloads import payload_of
from annai.agent.rasa.domain import Domain
from annai.agent.rasa.settings import Settings
from annai.nlu import FALLBACK, Intent, Model, Understanding

_NO_WORDS = re.compile(r"\s*(?:/[A-Za-z_][\w/.-]*(?:[@{].*)?)?", re.ASCII)


class Parsed(NamedTuple):
    understanding: Understanding
    data: Json


class Parser:
    def __init__(self, model: Model, domain: Domain, settings: Settings) -> None:
        rejection = replace(model.rejection, threshold=settings.threshold or 0.0)
        rejection = replace(rejection, caution=0) if settings.threshold is None else rejection
        self.model = replace(model, settings=replace(model.settings, rejection=rejection))
        self._domain, self._settings = domain, settings

    def parse(self, message: Message) -> Parsed:
        if payload := payload_of(message, self._domain.knows):
            if message.trigger:
                data = {"text": f"EXTERNAL: {payload.intent}", "intent": {"name": payload.intent}}
                return Parsed(payload.understanding(), data | {"entities": list(payload.entities)})
            known = [each for each in payload.entities if each["entity"] in self._domain.entities]
            payload = payload._replace(entities=known)
            return Parsed(payload.understanding(), payload.as_json())
        understanding = self._understood(message.text, message.time)
        if understanding.rejected and not understanding.negated:
            others = (self._understood(text, message.time) for text in message.alternatives)
            understanding = next((other for other in others if not other.rejected), understanding)
        data = parse_data(understanding)
        if self._domain.retrieval_intents:
            self._retrieve(data)
        return Parsed(understanding, data)

    def says_nothing(self, message: Message) -> bool:
        """Whether the text is blank, or a payload whose intent is unknown. Rephrasing would not help."""
        is_wordless = not message.trigger and _NO_WORDS.fullmatch(message.text.strip())
        return bool(is_wordless) and not payload_of(message, self._domain.knows)

    def _understood(self, text: str, now: datetime | None) -> Understanding:
        understanding = self.model.parse(text.strip(), now=now)
        ranking = understanding.ranking
        if self._settings.threshold is None:
            is_overruled = understanding.rejected and ranking and not understanding.negated
            return replace(understanding, intent=ranking[0]) if is_overruled else understanding
        is_close = (
            len(ranking) > 1 and ranking[0].confidence - ranking[1].confidence < self._settings.ambiguity
        )
        if is_close or understanding.rejected:
            return replace(understanding, intent=Intent(FALLBACK, self._settings.threshold))
        return understanding

    def _retrieve(self, data: Json) -> None:
        """Turn faq/hours into the intent faq and its response."""
        full, ranking = data["intent"], data["intent_ranking"]
        totals: dict[str, float] = {}
        for each in ranking:
            base = each["name"].split("/")[0]
            totals[base] = totals.get(base, 0.0) + each["confidence"]
        base, _, key = full["name"].partition("/")
        data["intent_ranking"] = [{"name": name, "confidence": total} for name, total in totals.items()]
        if key:
            data["intent"] = {
                "name": base,
                "confidence": totals[base],
                "full_retrieval_intent_name": full["name"],
            }
            chosen = {"intent_response_key": full["name"], "utter_action": f"utter_{full['name']}"}
            selection = {
                "response": chosen | {"confidence": full["confidence"]},
                "ranking": [
                    {"intent_response_key": each["name"], "confidence": each["confidence"]}
                    for each in ranking
                    if each["name"].startswith(f"{base}/")
                ],
            }
            everything = sorted(self._domain.retrieval_intents)
            data["response_selector"] = {
                "all_retrieval_intents": everything,
                base: selection,
                "default": selection,
            }
