"""The built-in car-navigation agent, written against the public plugin API alone."""

from annai.agent.carnav import display, driving, route, search, smalltalk, sound, spotting, traffic
from annai.agent.carnav.state import CarState, Place, plugin

# Importing a module of tasks declares them on the plugin.
__all__ = [
    "CarState",
    "Place",
    "display",
    "driving",
    "plugin",
    "route",
    "search",
    "smalltalk",
    "sound",
    "traffic",
]

plugin.finders += [spotting.imported_names, spotting.misheard_chains]
