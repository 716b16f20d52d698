"""Search results as topics, and each topic as subtopics."""
