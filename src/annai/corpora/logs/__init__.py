"""Browsing logs: proxy and server logs, browsers' histories, and tables."""
