"""The state of small talk within one conversation, and the plugin that its tasks are declared on."""

import time
from dataclasses import dataclass
from functools import partial

from annai.agent.plugin import Plugin, Reply, Request
from annai.corpora.talk import CORPUS
from annai.topics.salience.tracking import EMPTY, Memory


@dataclass(frozen=True)
class Talk:
    topic: str = ""
    """The key of the topic that was raised last."""
    sentences_told: int = 0
    """Of its text, after the opener."""
    is_unanswered: bool = False
    """Whether the agent spoke first, and the user has said nothing since."""
    recent: Memory = EMPTY
    """What the user has been chatting about."""


TalkRequest = Request[Talk]
TalkReply = Reply[Talk]

plugin = Plugin("talk", Talk(), corpus=CORPUS, keeps_profile=True)
task = partial(plugin.task, timeout=None, topic="talk")
"""The first may wait for the candidates to load."""


def now_of(request: TalkRequest) -> float:
    moment = request.understanding.now
    return moment.timestamp() if moment else time.time()
