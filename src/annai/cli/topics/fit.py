"""`annai topics fit`."""

from pathlib import Path
from typing import Annotated

import typer

from annai.cli.streams import progress
from annai.cli.topics.options import LabelColumn, Out, Published, Seed, TextColumn, Workers, finish, prepare

_SHOWN_TOPICS = 30


def fit(
    documents: Annotated[
        list[Path], typer.Argument(metavar="DOCS...", help="Tables, JSON Lines, or folders of text or HTML.")
    ],
    out: Out,
    topics: Annotated[int | None, typer.Option(metavar="N", help="Merge down to so many topics.")] = None,
    initial_topics: Annotated[
        int | None, typer.Option(metavar="N", help="How many each run starts with.")
    ] = None,
    stop_above: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Drop words that are in more of the documents.")
    ] = None,
    merge_below: Annotated[
        float | None, typer.Option(metavar="DISTANCE", help="Merge topics that are nearer.")
    ] = None,
    stop_words: Annotated[
        Path | None, typer.Option(metavar="FILE", help="More words to drop, one a line.")
    ] = None,
    predicates: Annotated[
        bool, typer.Option("--predicates", help="Keep Japanese verbs and adjectives too.")
    ] = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    published: Published = False,
    seed: Seed = 0,
    workers: Workers = None,
) -> None:
    """Find the topics of a corpus. Its stop words and the number of topics are chosen from the data."""
    from annai.corpora.documents import Columns, read_documents
    from annai.corpora.files import read_lines
    from annai.topics.refining.analysis import analyse
    from annai.topics.refining.fitting import FitSettings

    settings = FitSettings(
        topics=topics,
        initial_topics=initial_topics,
        stop_above=stop_above,
        merge_below=merge_below,
        stop_words=frozenset(word for _, word in read_lines(stop_words)) if stop_words else frozenset(),
        published=published,
        predicates=predicates,
        seed=seed,
        workers=workers,
    )
    prepare(out, documents, ["documents.jsonl", "topics.jsonl"])
    read = read_documents(documents, Columns(text_column, label_column), skipped=out)
    summary = analyse(read, out, settings, progress())
    finish(
        out,
        f"{len(summary.topics)} topics in {summary.documents:,} documents:",
        *(
            f"{each['topic']:>4} {each['documents']:>8,}  {' '.join(each['words'][:8])}"
            for each in summary.topics[:_SHOWN_TOPICS]
        ),
        f"{summary.without_topic:,} had no usable word, and have topic -1." if summary.without_topic else "",
        f"F against the labels: {summary.score.f:.3f}" if summary.score else "",
        f"No document has a label under {label_column}." if label_column and not summary.score else "",
    )
