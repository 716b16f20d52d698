"""Everything that speaks a network protocol: the server, its channels, and the bridge to Rasa."""
