"""Live posts from X, Bluesky, Mastodon, Misskey and RSS, and X's word counts."""

from annai.connectors.feeds.following import Feed, follow
from annai.connectors.feeds.policy import Policy
from annai.connectors.feeds.specs import open_feed
from annai.connectors.feeds.x_counts import word_counts

__all__ = ["Feed", "Policy", "follow", "open_feed", "word_counts"]
