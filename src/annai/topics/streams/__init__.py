"""Post streams: a topic model that moves on period by period, with hot words and topics."""
