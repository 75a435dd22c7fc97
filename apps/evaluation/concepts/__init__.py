"""Concept distances, clustering and annotation, after Wu et al."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from apps.evaluation.results import Result

PARTS = {"all": slice(None), "tuning": slice(0, None, 2), "held-out": slice(1, None, 2)}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "table",
        type=Path,
        nargs="?",
        help="a table of tagged photos, or a folder with a manifest.csv. Its optional `file`"
        " column names pictures in or below its folder, zipped or not, and its optional `group`"
        " column says which concepts belong together (“other” for none). Without a table, only"
        " the mathematics is checked and timed",
    )
    add("--column", default="tags", help="the column that lists the concepts (default: tags)")
    add("--ratings", type=Path, help="a table of `word1`, `word2` and `score`; higher is closer")
    add("--wordnet", type=Path, help="WordNet's folder (default: /usr/share/wordnet, if there)")
    add("--order", type=int, choices=[1, 2, 3], default=3, help="unigrams, bigrams or trigrams")
    add("--part", choices=PARTS, default="all", help="score every other concept, by name")
    add("--page-counts", action="store_true", help="also use the counts that the site has fetched")


def run(options: Namespace) -> Iterator[Result]:
    from apps.evaluation.concepts import checks, experiments
    from apps.evaluation.concepts.collection import Collection

    if options.table is None:
        yield from checks.run()
        return
    collection = Collection.read(options.table, options.column, options.order, options.page_counts)
    yield from experiments.run(collection, PARTS[options.part], options.ratings, options.wordnet)
