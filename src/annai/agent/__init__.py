"""The dialogue runtime and its plugin API."""

from annai.agent.conversation import Conversation, Message, Turn
from annai.agent.loading import load_agent
from annai.agent.plugin import Command, Option, Plugin, Position, Query, Reply, Request, Slot
from annai.agent.runtime import Agent

__all__ = [
    "Agent",
    "Command",
    "Conversation",
    "Message",
    "Option",
    "Plugin",
    "Position",
    "Query",
    "Reply",
    "Request",
    "Slot",
    "Turn",
    "load_agent",
]
