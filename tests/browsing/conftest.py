import random
from typing import NamedTuple

import pytest

SUBJECTS = ["野球", "料理", "鉄道", "映画"]


class Campus(NamedTuple):
    """A generated log, in which each user follows one subject."""

    log: object
    directory: object
    attributes: object
    subjects: dict[str, str]


@pytest.fixture(scope="session")
def campus(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("campus"), random.Random(0)
    subjects = {f"{number:03}": SUBJECTS[number % 4] for number in range(60)}
    listings = [
        f"趣味/{subject},http://s{kind}.example/p{page}/,{subject}の話題"
        for kind, subject in enumerate(SUBJECTS)
        for page in range(20)
    ]
    visits = [
        f"{user},{1_712_000_000 + day * 86_400 + step},"
        f"https://me:hunter2@s{SUBJECTS.index(subject)}.example/p{int(20 ** draw.random())}/a?key=hunter2"
        for day in range(16)
        for user, subject in subjects.items()
        for step in range(3)
    ]
    tables = {
        "log.csv": [
            "user,time,url",
            *visits,
            "<b>idle</b>,1712000000,http://unlisted.example/",
            "key=hunter2",
        ],
        "directory.csv": ["category,url,title", *listings],
        "users.csv": ["user,age,club"]
        + [f"{user},{20 + 10 * SUBJECTS.index(subject)},{subject}部" for user, subject in subjects.items()],
    }
    for name, lines in tables.items():
        (folder / name).write_text("\n".join(lines), "utf-8")
    return Campus(*(folder / name for name in tables), subjects)
