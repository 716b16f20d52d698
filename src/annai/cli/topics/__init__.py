"""`annai topics`."""

import typer

from annai.cli.topics.fit import fit
from annai.cli.topics.subtopics import subtopics

topics = typer.Typer(help="Find topics in documents, search results and post streams.", no_args_is_help=True)
topics.command()(fit)
topics.command()(subtopics)
