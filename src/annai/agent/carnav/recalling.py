"""Which of the places that have come up 「そこ」 or 「さっきの店」 means."""

import re
from dataclasses import replace

from annai.agent.carnav.state import CarReply, CarRequest, Place, Recalled, plugin
from annai.agent.plugin import Reply
from annai.topics.salience.tracking import Mention, remember, role_after, saliences

_REMEMBERED = 6
# The kinds of search that a noun can point back to. Any other noun must be part of the place's name.
_SHOPS = ("restaurant", "cafe", "facility")
_KINDS = {
    "店": _SHOPS,
    "みせ": _SHOPS,
    "れすとらん": ("restaurant",),
    "かふぇ": ("cafe",),
    "喫茶店": ("cafe",),
    "駐車場": ("parking",),
    "すたんど": ("fuel",),
}
_EARLIER = re.compile("さっき|先ほど|先程|さきほど")
_NOUN = re.compile(
    rf"(?:{_EARLIER.pattern}|その|あの)の?.{{0,8}}?({'|'.join(_KINDS)}|駅|公園|病院|ほてる|寺|神社)"
)


@plugin.on_turn
def note(request: CarRequest) -> CarReply | None:
    """Only a turn that brings a place up moves the memory on, so zooming the map forgets nothing."""
    state, place = request.state, request.state.mentioned
    if place is None or (request.before and place is request.before.mentioned):
        return None
    known = {each.place.name: each for each in state.recalled}
    kind = known[place.name].kind if place.name in known else ""
    kind = state.search.kind if state.search and place in state.results else kind
    text = request.understanding.text
    role = role_after(text, text.index(place.name) + len(place.name)) if place.name in text else "other"
    memory = remember(state.memory, [Mention(place.name, role, "place")], utterances=_REMEMBERED)
    known[place.name] = Recalled(place, kind)
    recalled = tuple(known[name] for name in saliences(memory) if name in known)
    return Reply("", replace(state, memory=memory, recalled=recalled))


def referent(request: CarRequest) -> Place | None:
    """A bare そこ is the last place. さっき or a noun picks the most salient one that fits."""
    state, named = request.state, _NOUN.search(request.opening.utterance.key)
    if not named:
        is_earlier = state.mentioned == state.destination and _EARLIER.search(request.opening.utterance.key)
        others = (each.place for each in state.recalled if is_earlier and each.place != state.destination)
        return next(others, state.mentioned)
    noun = named[1].replace("ほてる", "ホテル")
    fitting = [
        each.place for each in state.recalled if each.kind in _KINDS.get(noun, ()) or noun in each.place.name
    ]
    return state.mentioned if not fitting or state.mentioned in fitting else fitting[0]
