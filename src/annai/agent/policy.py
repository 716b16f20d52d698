"""Deciding what a message asks for, given the conversation so far."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from annai.agent import choosing, phrases
from annai.agent.conversation import (
    Call,
    Candidate,
    Choice,
    Confirmation,
    Conversation,
    Question,
    SlotQuestion,
)
from annai.agent.plugin import Query, Slot, Task
from annai.nlu import MAX_TEXT_LENGTH, Model, Understanding
from annai.nlu.discourse import core, correction_end
from annai.nlu.preprocess import NOMINAL

AFFIRM, DENY, CHOOSE, MORE, REPEAT, KEEP = CONVERSATIONAL = (
    "affirm",
    "deny",
    "choose",
    "more",
    "repeat",
    "keep",
)

# Two tasks are close when the second is this likely beside the first, and together they are likely.
_CLOSE_RATIO = 0.5
# 「大きくして」 does not say what to enlarge, so there a smaller share is enough.
_VAGUE_RATIO = 0.15
_CLOSE_TOTAL = 0.6
_SETTLED = 0.8
# With no object named, a task that continues the last one's topic wins from this far behind.
_CONTINUING_RATIO = 0.02


class Say(NamedTuple):
    """An answer that runs no task."""

    text: str
    question: Question | None = None
    asked_again: bool = False


Decision = Call | Say


class Policy:
    def __init__(self, model: Model, tasks: Mapping[str, Task[Any]]) -> None:
        self._model = model
        self._tasks = tasks
        self._cued = [task for task in tasks.values() if task.cues and task.topic]

    def decide(self, conversation: Conversation, understanding: Understanding) -> Decision:
        return (
            self._answer(conversation, understanding)
            or self._cue(conversation.last_call, understanding)
            or self._correction(conversation, understanding)
            or self._task(conversation.last_call, understanding)
            or self._follow_up(conversation, understanding)
        )

    def _answer(self, conversation: Conversation, understanding: Understanding) -> Decision | None:
        """The message as an answer to the open question. Anything else drops the question."""
        question, intent = conversation.question, understanding.intent.name
        if question is None:
            return None
        if intent == REPEAT:
            return Say(question.text, question)
        if not isinstance(question, Confirmation) and choosing.is_withdrawal(understanding):
            return Say(phrases.DROPPED)
        answer: Decision | None
        match question:
            case Confirmation(call=call):
                is_yes = intent == AFFIRM or self._restates(call, understanding)
                answer = call._replace(confirmed=True) if is_yes else None
            case SlotQuestion(call=call, slot=slot):
                answer = self._filled(call, [slot], understanding)
            case Choice():
                answer = self._chosen(question, understanding)
        if answer or self._correction(conversation, understanding):
            return answer
        if intent in (DENY, KEEP) or (understanding.negated and understanding.rejected):
            return Say(phrases.LEFT_AS_IT_IS if isinstance(question, Confirmation) else phrases.DROPPED)
        if (understanding.rejected or intent in CONVERSATIONAL) and not conversation.asked_again:
            return Say(phrases.ASK_AGAIN.format(question=question.text), question, asked_again=True)
        return None

    def _cue(self, last: Call | None, understanding: Understanding) -> Call | None:
        """「なんで？」 means something only after a story."""
        topic = last and self._tasks[last.intent].topic
        for task in self._cued:
            if task.topic == topic and task.cues and task.cues.fullmatch(understanding.utterance.key):
                return Call(task.intent)
        return None

    def _restates(self, call: Call, understanding: Understanding) -> bool:
        """Whether the message is the same request again, with no other value for a slot."""
        entities = [entity for slot in self._tasks[call.intent].slots for entity in slot.entities]
        return understanding.intent.name == call.intent and all(
            Query(entity.entity, entity.value) in call.queries
            for entity in understanding.entities
            if entity.entity in entities
        )

    def _chosen(self, choice: Choice, understanding: Understanding) -> Decision | None:
        candidates = choice.candidates
        counted = choosing.by_position(understanding, candidates)
        is_a_number = choosing.is_only_a_number(understanding)
        if counted and is_a_number:  # 「一番目」 is not the shop in 1丁目
            return counted.call
        if named := choosing.by_name(understanding, candidates):
            return named.call
        if understanding.intent.name == AFFIRM and len(candidates) == 1:
            return candidates[0].call
        if understanding.intent.name == CHOOSE or is_a_number:
            return counted.call if counted else Say(phrases.ASK_AGAIN.format(question=choice.text), choice)
        if choice.about and len(words := core(understanding.utterance)) == 1:
            # 「音」 settles 「大きくして」 by completing it.
            word = understanding.utterance.tokens[words[0]].word
            completed = self._model.parse(f"{word.surface}を{choice.about}"[:MAX_TEXT_LENGTH])
            if word.pos == "名詞" and completed.intent.confidence >= _SETTLED:
                return next(
                    (each.call for each in candidates if each.call.intent == completed.intent.name), None
                )
        return None

    def _correction(self, conversation: Conversation, understanding: Understanding) -> Call | None:
        """「違う、新横浜」 runs the last task again with the new name, or with another of the options."""
        last, offer = conversation.last_call, conversation.offer
        if not (last and correction_end(understanding.utterance)):
            return None
        if offer and offer.holds(last) and (named := choosing.by_name(understanding, offer.candidates)):
            return named.call._replace(corrects=True)
        slots = self._tasks[last.intent].slots
        call = self._filled(last, slots, understanding) if slots else None
        return call and call._replace(corrects=True)

    def _filled(self, call: Call, slots: Sequence[Slot], understanding: Understanding) -> Call | None:
        """The call with a bare name or quantity in the slot that it fits."""
        entities = [entity for slot in slots for entity in slot.entities]
        intent = understanding.intent.name
        is_recognised = any(entity.entity in entities for entity in understanding.entities)
        # 「キャンセル」 is a bare noun too. 「違う、新横浜」 may be judged a no, but goes on to a name.
        is_correction = intent == DENY and correction_end(understanding.utterance)
        if intent in CONVERSATIONAL and not (is_correction or is_recognised):
            return None
        answer = self._model.answer(understanding, entities)
        # 「拡大」 and 「自宅」 ask for other tasks.
        other = self._tasks.get(intent)
        is_other_task = other and not other.background and intent != call.intent
        if answer is None or (is_other_task and not is_recognised):
            return self._named(call, slots, understanding)
        slot = next(slot for slot in slots if answer.entity in slot.entities)
        return call.filled(slot, Query(answer.entity, answer.value))

    def _named(self, call: Call, slots: Sequence[Slot], understanding: Understanding) -> Call | None:
        """The call with a bare name in the slot that takes any, whatever else the name means."""
        slot = next((slot for slot in slots if slot.any_name), None)
        utterance = understanding.utterance
        tokens = [utterance.tokens[index] for index in core(utterance)]
        if not (slot and tokens) or any(token.word.pos not in NOMINAL for token in tokens):
            return None
        start, end = utterance.span(tokens[0], tokens[-1])
        return call.filled(slot, Query(slot.entity, understanding.text[start:end]))

    def _task(self, last: Call | None, understanding: Understanding) -> Decision | None:
        if last and (continued := self._continuation(last, understanding)):
            return self._call(continued, understanding)
        intent = understanding.intent
        task = self._tasks.get(intent.name)
        if task is None:
            return None
        if task.label and len(understanding.ranking) > 1:
            second = understanding.ranking[1]
            rival = self._tasks.get(second.name)
            is_adjustment = task.repeatable and rival and rival.repeatable and rival.topic != task.topic
            is_vague = is_adjustment and not _names_object(understanding)
            is_close = second.confidence >= (_VAGUE_RATIO if is_vague else _CLOSE_RATIO) * intent.confidence
            is_close = is_close and intent.confidence + second.confidence >= _CLOSE_TOTAL
            if rival and rival.label and is_close and not _states_level(task, rival, understanding):
                text = phrases.WHICH_TASK.format(first=task.label, second=rival.label)
                candidates = (
                    Candidate(self._call(task.intent, understanding), task.label),
                    Candidate(self._call(rival.intent, understanding), rival.label),
                )
                return Say(text, Choice(text, candidates, about=understanding.text))
        return self._call(intent.name, understanding)

    def _continuation(self, last: Call, understanding: Understanding) -> str | None:
        """The task that 「もっと大きく」 means after `last`, when the text does not say what to enlarge."""
        previous, best = self._tasks[last.intent], self._tasks.get(understanding.intent.name)
        if not (previous.topic and best and best.repeatable):
            return None
        if _names_object(understanding):
            return None
        if best.topic == previous.topic:
            # The topic cannot settle a close call between two of its own tasks.
            rivals = [self._tasks.get(name) for name, _ in understanding.ranking[1:2]]
            return best.intent if any(rival and rival.topic != best.topic for rival in rivals) else None
        for name, confidence in understanding.ranking:
            task = self._tasks.get(name)
            if task and task.repeatable and task.topic == previous.topic:
                return name if confidence >= _CONTINUING_RATIO * understanding.intent.confidence else None
        return None

    def _call(self, intent: str, understanding: Understanding) -> Call:
        entities = understanding.entities
        if intent != understanding.intent.name:
            entities = self._model.extract(understanding, intent)
        queries = tuple([Query(entity.entity, entity.value) for entity in entities])
        return Call(intent, queries, understanding.text)

    def _follow_up(self, conversation: Conversation, understanding: Understanding) -> Decision:
        intent, last = understanding.intent.name, conversation.last_call
        if intent == MORE:
            return (
                Call(last.intent)
                if last and self._tasks[last.intent].repeatable
                else Say(phrases.MORE_OF_WHAT)
            )
        if intent == CHOOSE:
            offer = conversation.offer
            chosen = offer and self._chosen(offer, understanding)
            if offer and offer.holds(last) and isinstance(chosen, Call):
                return chosen._replace(corrects=True)
            return chosen or Say(phrases.NOTHING_TO_CHOOSE)
        if intent == REPEAT:
            return Say(conversation.last_reply or phrases.NOTHING_TO_REPEAT)
        if intent == KEEP or (understanding.rejected and understanding.negated):
            return Say(phrases.LEFT_AS_IT_IS)
        if understanding.rejected:
            return Say(phrases.NOT_UNDERSTOOD if understanding.utterance.tokens else phrases.NOTHING_HEARD)
        return Say(
            {AFFIRM: phrases.ACKNOWLEDGED, DENY: phrases.MISUNDERSTOOD}.get(intent, phrases.NO_SUCH_TASK)
        )


def _names_object(understanding: Understanding) -> bool:
    return any(token.word.pos == "名詞" and not token.senses for token in understanding.utterance.tokens)


def _states_level(task: Task[Any], rival: Task[Any], understanding: Understanding) -> bool:
    """「音量を3にして」 means the same to the task that raises a setting and to the one that lowers it."""
    is_pair = task.topic and task.topic == rival.topic and task.repeatable and rival.repeatable
    return bool(is_pair) and any(entity.entity == "number" for entity in understanding.entities)
