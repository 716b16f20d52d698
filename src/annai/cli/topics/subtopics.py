"""`annai topics subtopics`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from annai.cli.streams import progress
from annai.cli.topics.options import LabelColumn, Out, Published, Seed, TextColumn, Workers, finish, prepare

_COLLECTED = ("id", "title", "url", "text", "query", "suggestions")


def subtopics(
    results: Annotated[
        str, typer.Argument(help="A file of search results; with --searxng, the word to search for.")
    ],
    out: Out,
    similarity: Annotated[
        str | None, typer.Option(metavar="words|word2vec|doc2vec", help="How pages are compared.")
    ] = None,
    link: Annotated[
        str | None, typer.Option(metavar="average|connected", help="How they are joined.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="COSINE", help="The similarity that joins them.")
    ] = None,
    topics: Annotated[
        int | None, typer.Option(metavar="N", help="The number of topics for each query.")
    ] = None,
    vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Pretrained vectors to start from.")
    ] = None,
    searxng: Annotated[
        str | None, typer.Option(metavar="URL", help="Collect the results from this server.")
    ] = None,
    suggestions: Annotated[
        int, typer.Option(min=0, metavar="N", help="The most suggestions to search for.")
    ] = 200,
    pause: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="Between requests to the server.")
    ] = 1,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    published: Published = False,
    seed: Seed = 0,
    workers: Workers = None,
) -> None:
    """Sort search results into topics and subtopics, each with a label and a summary."""
    from annai.corpora.documents import Columns, read_documents
    from annai.storage import write_json_lines
    from annai.topics.subtopics.results import write_results
    from annai.topics.subtopics.splitting import SubtopicSettings, find_subtopics

    choices: dict[str, Any] = {"similarity": similarity and similarity.lower(), "link": link and link.lower()}
    settings = SubtopicSettings(
        threshold=threshold,
        topics=topics,
        vectors=vectors,
        published=published,
        seed=seed,
        workers=workers,
        **choices,
    )
    prepare(out, [] if searxng else [Path(results)], ["documents.jsonl", "subtopics.jsonl", "sweep.jsonl"])
    if searxng:
        from annai.connectors.searxng import SearXNG, collect

        pages = collect(SearXNG(searxng, pause), results, out / "searches.jsonl", suggestions, progress())
        write_json_lines(
            out / "results.jsonl", ({name: getattr(page, name) for name in _COLLECTED} for page in pages)
        )
    else:
        pages = list(read_documents([Path(results)], Columns(text_column, label_column), skipped=out))
    found = find_subtopics(pages, settings, progress())
    write_results(found, out)
    finish(
        out,
        f"{len(pages):,} pages, {found.topics.max() + 1:,} topics, {found.subtopics.max() + 1:,} subtopics.",
        f"Mean pair F1 against the labels: {found.score.macro_f:.3f}" if found.score else "",
    )
