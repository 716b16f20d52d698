"""Choosing a Rasa project's next action: the active form, then rules, then stories, then the fallback."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from annai.agent.rasa import names
from annai.agent.rasa.domain import Domain
from annai.agent.rasa.patterns import Node, Pattern, Patterns, story_pattern
from annai.agent.rasa.scripts import ANYTHING, Script
from annai.agent.rasa.settings import Settings
from annai.agent.rasa.tracker import Situation, Tracker

_RULES, _STORIES = "RulePolicy", "MemoizationPolicy"
_RESUMES, _STAYS_OUT = "resumes", "stays out"
# Enough to go back three messages.
_MOMENTS_KEPT = 10


class Prediction(NamedTuple):
    action: str
    policy: str | None = None
    confidence: float = 1.0
    hidden: bool = False
    resumes: bool = False
    """Whether the form goes on without taking the message for an answer."""


class Policy:
    def __init__(
        self, domain: Domain, settings: Settings, rules: Sequence[Script], stories: Sequence[Script]
    ) -> None:
        self._domain, self._settings = domain, settings
        self._rules = Patterns(domain, same_entities=True)
        self._stories = Patterns(domain, same_entities=False)
        self._detours = Patterns(domain, same_entities=True)
        """Where a script leaves an active form, or comes back to it."""
        self._told: set[Node | str] = set()
        """The rules that some story also follows, and the forms that one goes through."""
        self._clashes: dict[str, None] = {}
        for script in rules:
            self._add_rule(script)
        for script in stories:
            self._add_story(script)

    @property
    def notes(self) -> list[str]:
        return list(self._clashes)

    def forget(self, tracker: Tracker) -> None:
        """Drop the moments that nothing can look back to."""
        tracker.forget(max(_MOMENTS_KEPT, self._rules.longest), self._stories.longest)

    def predict(self, tracker: Tracker, rejected: str | None) -> Prediction:
        """`rejected` is an action that has just refused to run."""
        for prediction in self._predictions(tracker):
            if prediction.action != rejected:
                return prediction
        return Prediction(names.LISTEN, _RULES)

    def _predictions(self, tracker: Tracker) -> Iterator[Prediction]:
        loop, has_listened = tracker.loop, tracker.previous == names.LISTEN
        if tracker.followup in self._domain.action_names:
            yield Prediction(tracker.followup or "", "followup_action")
        if has_listened and tracker.intent in names.ACTION_OF_INTENT:
            yield Prediction(names.ACTION_OF_INTENT[tracker.intent], _RULES, hidden=True)
        if loop and not loop.rejected:
            action = names.LISTEN if tracker.previous == loop.name else loop.name
            yield Prediction(action, _RULES, hidden=loop.name not in self._told and action == loop.name)
        yield from self._scripted(tracker)
        if loop:
            yield Prediction(loop.name, _RULES)
        if has_listened and self._settings.fallback_action:
            yield Prediction(self._settings.fallback_action, _RULES, self._settings.fallback_confidence)

    def _scripted(self, tracker: Tracker) -> Iterator[Prediction]:
        loop = tracker.loop_name
        situations = [*(moment.situation for moment in tracker.moments), tracker.situation]
        detours = {node.action for _, node in self._detours.matches(situations)} if loop else set()
        for policy, node in self._matches(tracker, situations):
            action = node.action or names.LISTEN
            if loop and action == names.LISTEN and not (node.pattern.loop or node.goes_on):
                # A script that knows nothing of the form has ended in the middle of it.
                if _STAYS_OUT in detours:
                    continue
                action = loop
            hidden = policy == _RULES and node not in self._told
            yield Prediction(action, policy, hidden=hidden, resumes=_RESUMES in detours)

    def _matches(self, tracker: Tracker, situations: list[Situation]) -> Iterator[tuple[str, Node]]:
        if rule := self._rules.best(situations):
            yield _RULES, rule
        if story := self._stories.best(_visible(tracker), self._settings.max_history):
            yield _STORIES, story

    def _add_rule(self, script: Script) -> None:
        node = None
        # The first moment is the start of the conversation, unless the rule can follow anything.
        for moment in script.moments[script.moments[0].action == ANYTHING :]:
            if moment.situation.previous == ANYTHING:
                node = None
                continue
            pattern = Pattern.of(moment.situation, self._domain)
            self._add_detour(node, pattern, moment.action)
            node = self._rules.add(node, pattern)
            if moment.action != ANYTHING and pattern.previous:
                self._assign(node, moment.action, script)

    def _add_story(self, script: Script) -> None:
        node = None
        situations = [moment.situation for moment in script.moments]
        for index, moment in enumerate(script.moments[1:], 1):
            self._add_detour(node, Pattern.of(moment.situation, self._domain), moment.action)
            node = self._stories.add(node, story_pattern(moment.situation, self._domain))
            if node.action is None:
                rule = self._rules.best(situations[: index + 1])
                if rule and rule.action == moment.action:
                    self._told.add(rule)
                if node.pattern.loop == moment.action:
                    self._told.add(moment.action)
            self._assign(node, moment.action, script)

    def _assign(self, node: Node, action: str, script: Script) -> None:
        """A script that goes on outranks one that ends there. Otherwise the first one counts."""
        if node.action in (None, names.LISTEN):
            node.action, node.script = action, script.name
        elif action not in (node.action, names.LISTEN):
            note = (
                f"{script.name} runs {action} where another runs {node.action}, which counts: {node.script}"
            )
            self._clashes[note] = None

    def _add_detour(self, before: Node | None, pattern: Pattern, action: str) -> None:
        if pattern.loop and (pattern.previous == names.LISTEN) == (action == pattern.loop):
            previous = before.pattern.previous if before else None
            parent = self._detours.add(None, Pattern(previous)) if previous else None
            self._detours.add(parent, pattern).action = _RESUMES if action == pattern.loop else _STAYS_OUT


def _visible(tracker: Tracker) -> list[Situation]:
    """The conversation without the turns that only rules account for."""
    situations: list[Situation] = []
    previous = None
    for situation, action, hidden, _ in tracker.moments:
        if not hidden:
            situations.append(situation._replace(previous=previous) if situations else situation)
            previous = action
    is_detour = tracker.previous != names.LISTEN and tracker.moments and tracker.moments[-1].hidden
    return [
        *situations,
        tracker.situation if is_detour or not previous else tracker.situation._replace(previous=previous),
    ]
