"""The `annai` command."""

import sys

import typer

from annai.cli.chat import chat
from annai.cli.conversations import conversations
from annai.cli.evaluate import evaluate
from annai.cli.init import init
from annai.cli.learn import learn
from annai.cli.parse import parse
from annai.cli.places import places
from annai.cli.replay import replay
from annai.cli.serve import serve
from annai.cli.streams import complain
from annai.cli.topics import topics
from annai.cli.train import lookups, train
from annai.errors import AnnaiError

app = typer.Typer(
    help="A toolkit for Japanese conversational agents.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.command()(chat)
app.command()(serve)
app.command()(init)
app.command()(parse)
app.command()(train)
app.command()(evaluate)
app.command()(lookups)
app.command()(replay)
app.command()(learn)
app.add_typer(topics, name="topics")
app.add_typer(places, name="places")
app.add_typer(conversations, name="conversations")


def main() -> None:
    try:
        app()
    except AnnaiError as error:
        complain(str(error))
        sys.exit(1)
