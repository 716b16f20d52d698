"""annai (案内): a toolkit for Japanese conversational agents."""
