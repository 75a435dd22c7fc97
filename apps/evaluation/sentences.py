"""Search by whole sentences, through the REST interface of a throwaway site."""

import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from apps.core.commands import with_progress
from apps.evaluation import vector_cache
from apps.evaluation.files import picture_files
from apps.evaluation.labelled import PARTS
from apps.evaluation.results import Result
from apps.evaluation.trial_site import TrialSite
from apps.files.tables import read_table_file, write_table
from apps.index.words import LINKING_WORDS, words_of

DEPTH = 10
ABSENT_SCENES = Path(__file__).with_name("absent-scenes.txt")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, help="columns `file` and captions; the files lie beside it, or in zips")
    add("--query", default="caption1", help="the column of the sentences to search for")
    add("--other", default="caption2", help="the column that supplies tags or a description")
    add("--absent", type=Path, default=ABSENT_SCENES, help="scenes that no photo shows, one a line")
    add("--part", choices=PARTS, default="all", help="the defaults were tuned on `even`")


def run(options: Namespace) -> Iterator[Result]:
    rows = read_table_file(options.table, ["file", options.query, options.other]).rows
    part = PARTS[options.part]
    queries = [(at, row[options.query]) for at, row in enumerate(rows)][part]
    absent = options.absent.read_text(encoding="utf-8").splitlines()[part]
    files = list(picture_files(options.table.parent, [row["file"] for row in rows], "Reading"))
    texts = vector_cache.text_vectors(text for _at, text in queries)
    cosines = texts @ vector_cache.file_vectors(files).T
    plain = _figures(queries, np.argsort(-cosines)[:, :DEPTH].tolist())
    others = [row[options.other] for row in rows]
    manifests = {
        "bare photos": [[[], ""] for _text in others],
        "with tags": [[_content_words(text), ""] for text in others],
        "with a description": [[[], text] for text in others],
    }
    figures = {}
    with tempfile.TemporaryDirectory() as scratch, TrialSite(Path(scratch, "site")) as site:
        folder = Path(scratch, "photos")
        folder.mkdir()
        for at, data in enumerate(files):
            (folder / str(at)).write_bytes(data)
        for name, cells in manifests.items():
            lines = ([at, *own] for at, own in enumerate(cells))
            table = write_table(["file", "tags", "description"], lines)
            (folder / "manifest.csv").write_bytes(b"".join(table))
            site.command("import", str(folder))
            site.wait_until_idle()
            found = [_found(site, text) for _at, text in with_progress(queries, name)]
            ours = _figures(queries, found)
            figures[name] = ours | {
                "first / plain": ours["first"] / max(plain["first"], 1e-9),
                "absent: no match": float(np.mean([not _found(site, text) for text in absent])),
            }
    title = f"{len(queries)} sentences and {len(absent)} absent scenes, among {len(rows)} photos"
    yield Result("sentences", title, figures | {"plain cosine": plain})


def _content_words(text: str) -> list[str]:
    return [word for word in words_of(text) if word not in {*LINKING_WORDS, "is", "are"}]


def _found(site: TrialSite, text: str) -> list[int]:
    """A sentence that the site refuses as a query has found nothing."""
    answer = site.get("search/", q=text, limit=DEPTH)
    photos = [] if answer.status_code == 400 else answer.raise_for_status().json()["results"]
    return [int(photo["filename"]) for photo in photos]


def _figures(queries: list[tuple[int, str]], found: list[list[int]]) -> dict[str, float]:
    pairs = [(at, top) for (at, _text), top in zip(queries, found, strict=True)]
    return {
        "first": float(np.mean([top[:1] == [at] for at, top in pairs])),
        f"in the first {DEPTH}": float(np.mean([at in top for at, top in pairs])),
        "no match": float(np.mean([not top for top in found])),
    }
