"""The top 100 photos for text queries, against an exact fp32 scan in faiss.

If the PostgreSQL on the PATH has pgvector, its HNSW index is timed too, on a tenth of the photos.
"""

import sys
from collections.abc import Callable

import faiss
import numpy as np
import psycopg

from apps.vision.model import loading, source
from benchmarks.harness import Row, best_time
from benchmarks.pictures import made_up_vectors
from benchmarks.postgres_peer import tuned_postgres
from tagsite.methods.pictures.codes import Codes
from tagsite.methods.pictures.gallery import Gallery
from tagsite.methods.pictures.vectors import NO_SLOT, Vectors

TOP = 100
LEAST_RECALL = 0.98
PHOTOS_IN_A_CLUSTER = 500
FILTER_PASSES = 0.1
HNSW_SHARE = 10
HNSW_BREADTHS = (100, 200, 400, 1000)
QUERIES = [
    "child with a red kite", "Hund am Strand", "sunset", "a snowy mountain at dawn", "coffee",
    "桜", "old bicycle against a wall", "birthday cake with candles",
]  # fmt: skip

Search = Callable[[np.ndarray], np.ndarray]


def run(scale: float) -> list[Row]:
    name = source.configured()
    if name is None:
        return []
    encoder, size = loading.install(name), max(round(1_000_000 * scale), 2 * TOP * 10)
    queries, random = encoder.words(QUERIES), np.random.default_rng(0)
    vectors, flat = _indexes(size, encoder.topics)
    passes = random.random(size) < FILTER_PASSES
    bitmap = np.packbits(passes, bitorder="little")
    only = faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bitmap))
    peer_name = "an exact fp32 scan in faiss"
    rows = [
        _row("vector-search", queries, size, _ours(vectors), _faiss(flat), peer_name),
        _row(
            "vector-search-filtered",
            queries,
            size,
            _ours(vectors, passes),
            _faiss(flat, only),
            peer_name,
        ),
    ]
    with tuned_postgres() as database:
        if database.execute("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'").rowcount:
            rows.append(_against_pgvector(database, queries, size // HNSW_SHARE, encoder.topics))
        else:
            print(
                "vector-search-hnsw is left out: this PostgreSQL has no pgvector.", file=sys.stderr
            )
    return rows


def _indexes(size: int, subjects: np.ndarray) -> tuple[Vectors, faiss.IndexFlatIP]:
    clusters = np.random.default_rng(0).integers(
        max(size // PHOTOS_IN_A_CLUSTER, len(subjects)), size=size
    )
    flat, codes = faiss.IndexFlatIP(subjects.shape[1]), None
    for batch in made_up_vectors(clusters, subjects):
        codes = codes or Codes.blank(batch, size)
        codes.write(flat.ntotal, batch)
        flat.add(batch)
    return Vectors(np.arange(size), codes, subjects[:0]), flat


def _ours(vectors: Vectors, passes: np.ndarray | bool = True) -> Search:
    slots = np.where(passes, np.arange(len(vectors)), NO_SLOT).astype(np.int32)
    gallery = Gallery(vectors, slots, vectors.tail)
    return lambda query: gallery.products(query)[1][:TOP]


def _faiss(flat: faiss.IndexFlatIP, parameters: faiss.SearchParameters | None = None) -> Search:
    return lambda query: flat.search(query[None], TOP, params=parameters)[1][0]


def _recall(queries: np.ndarray, search: Search, truth: Search) -> float:
    return float(np.mean([np.isin(truth(query), search(query)).mean() for query in queries]))


def _row(
    name: str,
    queries: np.ndarray,
    size: int,
    ours: Search,
    peer: Search,
    peer_name: str,
    truth: Search | None = None,
) -> Row:
    recall = _recall(queries, ours, truth or peer)
    assert recall >= LEAST_RECALL, recall
    times = (
        best_time(lambda each=each: list(map(each, queries))) / len(queries)
        for each in (ours, peer)
    )
    return Row(name, *times, peer_name, "ms", size, f"one query at a time; recall {recall:.3f}")


def _against_pgvector(
    database: psycopg.Connection, queries: np.ndarray, size: int, subjects: np.ndarray
) -> Row:
    vectors, flat = _indexes(size, subjects)
    database.execute(f"CREATE EXTENSION vector; CREATE TABLE photo (id int, v halfvec({flat.d}))")
    with database.cursor().copy("COPY photo FROM STDIN") as copy:
        for number, vector in enumerate(flat.reconstruct_n(0, size)):
            copy.write_row((number, str(vector.astype(float).round(5).tolist())))
    database.execute(
        "CREATE INDEX ON photo USING hnsw (v halfvec_ip_ops); SET enable_seqscan = off"
    )

    def hnsw(query: np.ndarray) -> np.ndarray:
        nearest = "SELECT id FROM photo ORDER BY v <#> %s::halfvec LIMIT %s"
        return np.array(database.execute(nearest, [str(query.tolist()), TOP]).fetchall()).ravel()

    for breadth in HNSW_BREADTHS:
        database.execute(f"SET hnsw.ef_search = {breadth}")
        if (recall := _recall(queries, hnsw, _faiss(flat))) >= LEAST_RECALL:
            break
    peer_name = f"pgvector HNSW (ef_search {breadth}, recall {recall:.3f})"
    return _row("vector-search-hnsw", queries, size, _ours(vectors), hnsw, peer_name, _faiss(flat))
