"""The plugin that raises topics, from the user's interests and from trends."""

from annai.agent.talk import profiles, telling
from annai.agent.talk.state import Talk, plugin

# Importing a module of tasks declares them on the plugin.
__all__ = ["Talk", "plugin", "profiles", "telling"]
