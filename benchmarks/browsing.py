"""`annai topics browse`: its recommenders on real and generated logs, and its cost beside DuckDB's.

Arguments: `quality`, or `scale [RECORDS [SUFFIX...]]` with suffixes from .csv, .jsonl, .log and .combined.
"""

import json
import sys
from datetime import datetime, timedelta
from urllib.parse import quote

import polars as pl
from common import json_lines, measured, report, topic_file
from generated_logs import write_log
from topic_common import ANNAI, SCRATCH, written

DMOZ = topic_file("dmoz-top-level", "urls.jsonl.gz")
USERS = 7537
LINES = "read_csv($1, columns={'line': 'TEXT'}, delim='', quote='', header=false, auto_detect=false)"
SQUID = r"'^(\S+) +\S+ (\S+) \S+ \S+ \S+ (\S+)', ['time', 'user', 'url']"
COMBINED = r"""'^(\S+) \S+ \S+ \[([^\]]+)\] "\S+ (\S+)', ['user', 'time', 'url']"""
PARSED = {
    ".csv": "read_csv($1)",
    ".jsonl": "read_json($1)",
    ".log": (
        "(SELECT f.user, f.time::DOUBLE AS time, f.url"
        f" FROM (SELECT regexp_extract(line, {SQUID}) f FROM {LINES}))"
    ),
    ".combined": (
        "(SELECT f.user, strptime(f.time, '%d/%b/%Y:%H:%M:%S %z') AS time, f.url"
        f" FROM (SELECT regexp_extract(line, {COMBINED}) f FROM {LINES}))"
    ),
}
GROUPINGS = {"user and URL": "user, url", "user and host": "user, split_part(url, '/', 3)"}
DUCKDB = """import sys, duckdb
settings = {"autoinstall_known_extensions": False, "temp_directory": sys.argv[3]}
duckdb.connect(config=settings).execute(sys.argv[1], [sys.argv[2]]).fetchall()"""


def browse(log, directory, *options):
    cost = measured(
        ANNAI, "topics", "browse", log, "--directory", directory, "--out", SCRATCH / "out", *options
    )
    return json.loads((SCRATCH / "out" / "summary.json").read_text()), cost


def compare(name, log, directory, *options, target=""):
    summary, _ = browse(log, directory, *options)
    held_out = summary["held_out"]
    report(name, f"{summary['session_hit_rate']:.1%} of sessions hit", f"{held_out}, {summary['weights']}")
    for method, score in summary["scores"].items():
        perplexities = [round(score[key]) for key in ("perplexity", "abstracted_perplexity") if score[key]]
        measure = f"  {method} (abstracted: {score['abstracted_hit_rate']:.3f}) {perplexities or ''}"
        report(measure, f"{score['hit_rate']:.4f} ± {score['margin']:.4f}", target * (method == "blend"))


def wikispeedia():
    """Only a game has a time, so its pages are set a second apart."""

    def url(article):
        return f"http://wikispeedia.example/wiki/{quote(article, safe='')}"

    visits = (
        {
            "user": game["user"],
            "time": str(datetime.fromisoformat(game["time"]) + timedelta(0, step)),
            "url": url(article),
        }
        for game in json_lines(topic_file("wikispeedia", "paths.jsonl.gz"))
        for step, article in enumerate(game["path"])
        if article != "<"
    )
    listings = (
        {"category": "/".join(levels), "url": url(row["article"]), "title": row["article"].replace("_", " ")}
        for row in json_lines(topic_file("wikispeedia", "articles.jsonl.gz"))
        for levels in row["categories"]
    )
    return written(visits, "visits"), written(listings, "articles")


def site_folders(log):
    """The Apache log has no directory, so each of its first two levels of folders is a category."""
    paths = pl.read_lines(log).to_series().str.extract(r'"GET (/\S*)')
    folders = pl.concat([paths.str.extract(rf"^((?:/[\w-]+){{{depth}}})/") for depth in (1, 2)])
    return written(
        ({"category": each, "url": each} for each in folders.drop_nulls().unique().sort()), "folders"
    )


def quality():
    games = wikispeedia()
    target = "no less than popularity"
    compare("Wikispeedia, each player's last game", *games, "--last-session", "--gap", 2, target=target)
    compare("  as published", *games, "--last-session", "--gap", 2, "--published")
    compare("Wikispeedia, later period", *games, target=target)
    panel = topic_file("web-tracking-panel", "visits.jsonl.gz")
    compare("web-tracking-panel, dmoz-top-level", panel, DMOZ)
    compare("web-tracking-panel, domain-directory", panel, topic_file("domain-directory", "domains.jsonl.gz"))
    apache = topic_file("apache-access-log", "access.log.gz")
    compare("Apache log, its own folders", apache, site_folders(apache))
    write_log(SCRATCH / "planted.csv", pl.read_ndjson(DMOZ), 1_000_000, 2000, seed=1)
    compare("Generated, planted interests", SCRATCH / "planted.csv", DMOZ, target="10% over popularity")


def scale(records=50_000_000, *suffixes):
    def figure(cost):
        return f"{cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s, {cost.megabytes:,.0f} MB"

    directory = pl.read_ndjson(DMOZ)
    for suffix in suffixes or [".csv", ".log"]:
        log = SCRATCH / f"generated{suffix}"
        write_log(log, directory, 10_000, 100)
        browse(log, DMOZ)  # compiles the kernels, if they are not yet cached
        write_log(log, directory, int(records), USERS)
        summary, ours = browse(log, DMOZ)
        size = f"{log.stat().st_size / 1e9:.1f} GB, {summary['sessions']:,} sessions"
        report(
            f"browse, {summary['requests']:,} generated records ({suffix}, {size})", figure(ours), "2,000 MB"
        )
        for name, keys in GROUPINGS.items():
            groups = f"SELECT count(*) n, max(time) t FROM {PARSED[suffix]} GROUP BY {keys}"
            query = f"SELECT count(*), sum(n), max(t)::TEXT FROM ({groups})"
            theirs = measured(sys.executable, "-c", DUCKDB, query, log, SCRATCH / "duckdb")
            ratios = f"{ours.seconds / theirs.seconds:.2f}x, CPU {ours.cpu_seconds / theirs.cpu_seconds:.2f}x"
            report(f"  DuckDB, parsing and grouping by {name}: {ratios}", figure(theirs), "3x")
        log.unlink()


if __name__ == "__main__":
    for part, *arguments in [sys.argv[1:]] if sys.argv[1:] else [["quality"], ["scale"]]:
        globals()[part](*arguments)
