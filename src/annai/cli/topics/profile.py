"""`annai topics profile`."""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import orjson
import typer

from annai.agent import profile_file, talk
from annai.cli.conversations import with_store
from annai.cli.options import Project, StoreAddress
from annai.cli.streams import write, write_json
from annai.errors import DataError
from annai.topics.proposal.interests import Interests, words_of

if TYPE_CHECKING:
    from annai.agent.stores import Store

profile = typer.Typer(
    help="Show, seed and erase what the agent knows of a user's interests.", no_args_is_help=True
)
User = Annotated[str | None, typer.Option(metavar="ID", help="A server's user, instead of the terminal's.")]
File = Annotated[Path | None, typer.Option("--profile", metavar="FILE", help="As given to annai chat.")]

_SEEDED_WEIGHT = 5


@profile.command()
def show(user: User = None, file: File = None, project: Project = None, store: StoreAddress = None) -> None:
    """Print the profile as JSON, with its strongest words first."""

    def print_it(text: str) -> None:
        interests = Interests.from_json(text)
        words = dict(sorted(interests.words.items(), key=lambda pair: -pair[1]))
        write_json(sys.stdout, asdict(interests) | {"words": words, "told": len(interests.told)})

    _edit(user, file, project, store, print_it)


@profile.command()
def erase(user: User = None, file: File = None, project: Project = None, store: StoreAddress = None) -> None:
    """Erase the interests. Conversations and the home stay."""
    _edit(user, file, project, store, lambda text: "")


@profile.command()
def learn(
    likes: Annotated[
        Path, typer.Argument(help="Texts that the user liked, or users.jsonl from annai topics browse.")
    ],
    rows_of: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose rows, if the file has several users.")
    ] = None,
    user: User = None,
    file: File = None,
    project: Project = None,
    store: StoreAddress = None,
) -> None:
    """Add to the interests."""
    evidence = list(_evidence(likes))
    names = {name for name, *_ in evidence}
    if (chosen := rows_of or (next(iter(names)) if len(names) == 1 else user)) not in names:
        raise DataError(
            likes, f"has no rows of {chosen}" if rows_of else "has several users; name one with --rows-of"
        )

    def learned(text: str) -> str:
        interests = Interests.from_json(text)
        for name, liked, weight, when in evidence:
            if name == chosen:
                interests.learn(words_of(liked), weight, when or time.time())
        write(sys.stderr, f"The strongest interests are now: {' '.join(interests.strongest(10)) or 'none'}")
        return interests.to_json()

    _edit(user, file, project, store, learned)


def _evidence(path: Path) -> Iterator[tuple[str, str, float, float | None]]:
    """Each user, text, weight and time."""
    from annai.corpora.files import plain_name
    from annai.corpora.posts import zone_named
    from annai.corpora.tables import read_rows
    from annai.topics.proposal.suggesting import read_likes

    if plain_name(path).suffix == ".jsonl" and "interests" in next(read_rows(path, "user"), (0, {}))[1]:
        for _, row in read_rows(path, "user"):
            for text, weight in row["interests"].items():
                yield str(row["user"]), text, _SEEDED_WEIGHT * weight / max(row["interests"].values()), None
    else:
        yield from (
            (str(like.user), like.text, 1, like.time) for like in read_likes(path, zone_named("Asia/Tokyo"))
        )


def _edit(
    user: str | None,
    file: Path | None,
    project: Path | None,
    address: str | None,
    change: Callable[[str], str | None],
) -> None:
    """`change` is given the profile, and returns the new one or None."""

    def changed(profiles: dict[str, str]) -> dict[str, str] | None:
        if (text := change(profiles.pop(talk.plugin.name, ""))) is None:
            return None
        return profiles | ({talk.plugin.name: text} if text else {})

    async def in_store(store: "Store") -> None:
        from annai.agent.service import encode_profiles

        assert user is not None
        if (profiles := changed(orjson.loads(await store.profile(user) or b"{}"))) is not None:
            await store.keep_profile(user, encode_profiles(profiles))
            await store.scrub()

    if user is not None:
        with_store(project, address, in_store)
        return
    kept = profile_file.load(path := file or profile_file.default_path())
    if (profiles := changed(dict(kept.profiles))) is not None:
        profile_file.save(path, kept._replace(profiles=profiles))
