"""`annai topics`."""

import typer

from annai.cli.topics.browse import browse
from annai.cli.topics.fit import fit
from annai.cli.topics.profile import profile
from annai.cli.topics.salience import salience, train_salience
from annai.cli.topics.sources import sources
from annai.cli.topics.stream import stream, trends, watch
from annai.cli.topics.subtopics import subtopics
from annai.cli.topics.suggest import expand, suggest

topics = typer.Typer(help="Find topics in documents, search results and post streams.", no_args_is_help=True)
topics.command()(fit)
topics.command()(subtopics)
topics.command()(browse)
topics.command()(stream)
topics.command()(watch)
topics.command()(trends)
topics.command()(suggest)
topics.command()(expand)
topics.add_typer(sources, name="sources")
topics.add_typer(profile, name="profile")
topics.command()(salience)
topics.command()(train_salience)
