"""Choosing a topic to raise: interest × trend."""
