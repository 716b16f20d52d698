"""`annai topics salience` and `annai topics train-salience`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from annai.cli.streams import complain, progress, write
from annai.cli.topics.options import Out, Published, Seed, TextColumn, finish, prepare
from annai.errors import DataError, InputError


def salience(
    transcript: Annotated[
        Path, typer.Argument(help="Plain text, rows of speaker and text, WebVTT, SRT or a conversation log.")
    ],
    out: Out,
    topics: Annotated[int, typer.Option(min=1, max=8, metavar="N", help="How many topics to draw.")] = 3,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Coefficients from train-salience.")
    ] = None,
    text_column: TextColumn = None,
    published: Published = False,
    seed: Seed = 0,
) -> None:
    """Draw how the topics and words of a meeting or conversation rise and fall."""
    from annai.agent.turn_log import is_turn_log, logged_turns
    from annai.corpora.transcripts import read_transcript, transcript_of_rows
    from annai.topics.salience.graph import salience_graph
    from annai.topics.salience.model import bundled_model, load_model
    from annai.topics.salience.results import write_results

    chosen = (load_model(model) if model else bundled_model())._replace(published=published)
    if is_turn_log(transcript):
        rows = logged_turns(transcript, lambda line: complain(f"{transcript}:{line}: cut short, so left out"))
        sentences = transcript_of_rows(transcript, rows)
    else:
        sentences = read_transcript(transcript, text_column)
    prepare(out, [transcript], ["utterances.jsonl", "topics.jsonl"])
    try:
        graph = salience_graph(sentences, topics=topics, seed=seed, model=chosen, progress=progress())
    except InputError as error:
        raise DataError(transcript, str(error)) from error
    write_results(graph, out, transcript.name)
    finish(
        out,
        f"Sentences: {len(sentences):,}",
        *(f"{number:>4}  {' '.join(words[:8])}" for number, words in enumerate(graph.topic_words())),
    )


def train_salience(
    written: Annotated[
        list[Path], typer.Option(metavar="FILE", help="Openings of texts with coreference, in KNP format.")
    ],
    spoken: Annotated[list[Path], typer.Option(metavar="FILE", help="Conversations, in the same format.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where the coefficients go, as JSON.")],
    credit: Annotated[str, typer.Option(metavar="TEXT", help="The corpora's makers and licence.")] = "",
) -> None:
    """Fit the reference-probability model that `salience` uses."""
    from annai.topics.salience.model import save_model
    from annai.topics.salience.references import read_annotated
    from annai.topics.salience.training import train

    if out.resolve() in {path.resolve() for path in written + spoken}:
        raise DataError(out, "would be overwritten by the coefficients; choose another --out")
    show = progress()
    show("Reading the corpora", 0)
    texts, talks = ([each for path in paths for each in read_annotated(path)] for paths in (written, spoken))
    show("Fitting", 0)
    save_model(train(texts, talks), out, credit)
    write(sys.stderr, f"Learnt from {len(texts):,} texts and {len(talks):,} conversations. Saved {out}")
