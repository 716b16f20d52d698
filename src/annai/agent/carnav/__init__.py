"""The built-in car-navigation agent, written against the public plugin API alone."""

from annai.agent.carnav import display, route, search, smalltalk, sound
from annai.agent.carnav.state import CarState, Place, plugin

# Importing a module of tasks declares them on the plugin.
__all__ = ["CarState", "Place", "display", "plugin", "route", "search", "smalltalk", "sound"]
