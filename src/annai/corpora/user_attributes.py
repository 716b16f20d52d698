"""What is known about users: a table with a `user` column, and a column for each attribute."""

from collections import defaultdict
from pathlib import Path

from annai.corpora.logs.tabular import USER_COLUMNS
from annai.corpora.tables import read_rows
from annai.errors import DataError

Attributes = dict[str, dict[str, str]]
"""For each attribute, the value of each user who has one."""

_UNKNOWN = frozenset(["", "none", "nan", "na", "n/a", "#n/a", "null", "-"])


def read_attributes(path: Path) -> Attributes:
    attributes: Attributes = defaultdict(dict)
    for line, row in read_rows(path, USER_COLUMNS):
        key = next((column for column in USER_COLUMNS if column in row), None)
        if key is None:
            raise DataError(path, 'the row has no "user"; name each user as the log does', line)
        for column, value in row.items():
            if column and column != key and (written := str(value).strip()).lower() not in _UNKNOWN:
                attributes[column][str(row[key]).strip()] = written
    if not attributes:
        raise DataError(path, "has no attributes; add columns beside user, such as age or faculty")
    return dict(attributes)
