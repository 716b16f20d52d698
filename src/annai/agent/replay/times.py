"""The times of a log's rows. They only order a conversation, so a clock time or a counter will do."""

from annai.corpora.times import loose_time, unreadable_time


def seconds_of(value: object) -> float | None:
    """Seconds since 1970, or None for an empty cell. A time with no zone is local."""
    text = "" if value is None else str(value).strip()
    if not text:
        return None
    try:
        return loose_time(text).timestamp()
    except (ValueError, OverflowError, OSError):
        raise unreadable_time(text) from None
