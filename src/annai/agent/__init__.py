"""The dialogue runtime and its plugin API."""

from annai.agent.base import BaseAgent
from annai.agent.conversation import Conversation, Message, Trigger, Turn
from annai.agent.loading import load_agent
from annai.agent.plugin import Command, Option, Plugin, Position, Query, Reply, Request, Slot
from annai.agent.runtime import Agent

__all__ = [
    "Agent",
    "BaseAgent",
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
    "Trigger",
    "Turn",
    "load_agent",
]
