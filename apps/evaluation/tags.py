"""Search, related photos, word pairs and clustering from tags alone (Xu et al.)."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from apps.concepts.relatedness import TAG_MEASURES
from apps.core.commands import with_progress
from apps.core.errors import RefusedError
from apps.core.query import Words
from apps.evaluation.clustering import kernel_k_means
from apps.evaluation.files import rated_pairs
from apps.evaluation.labelled import PARTS, Labelled, index_over, rankers_of
from apps.evaluation.results import Result, means
from apps.index.visible import VisibleIndex
from apps.index.words import number_forms, plain_text
from apps.search.ranking import by_tags, exact
from apps.search.ranking.maxrel import MaxRel
from apps.search.ranking.methods import Method
from apps.search.results import Ranking
from tagsite.methods import metrics
from tagsite.methods.tags.matching import max_rel
from tagsite.methods.tags.measures import FORMULAS

RELATED_DEPTH = 20
SEARCH_DEPTH = 500
K_MEANS_STARTS = 100
CLUSTERED_CLASSES = 10
CLUSTERED_PER_CLASS = 100
FEWEST_RATED_PAIRS = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("table", type=Path, help="columns `tags` and `labels`, each separated by ;")
    parser.add_argument("--labels", default="labels", metavar="COLUMN", help="the labels' column")
    parser.add_argument("--pairs", type=Path, metavar="FILE", help="`word1`, `word2` and `score`")
    parser.add_argument("--queries", type=int, default=2000, help="most photos to relate others to")
    part = "score only these rows of both tables; the defaults were tuned on `even`"
    parser.add_argument("--part", choices=PARTS, default="all", help=part)


def run(options: Namespace) -> Iterator[Result]:
    collection = Labelled.read(options.table, options.labels)
    index = index_over(collection.tags)
    is_scored = np.zeros(len(collection.tags), bool)
    is_scored[PARTS[options.part]] = True
    yield worked_example()
    if options.pairs:
        yield word_pairs(index, options.pairs, PARTS[options.part])
    yield related_photos(collection, index, is_scored, options.queries)
    # A label that is no tag gives a method with only tags nothing to start from.
    queries = [label for label, name in enumerate(collection.label_names) if index.tags_named(name)]
    if queries:
        yield search(collection, index, is_scored, queries)
        yield search_without_the_tag(collection, index, is_scored, queries)
    if clustered := clustering(collection, index, is_scored):
        yield clustered


def worked_example() -> Result:
    table = np.array([[1.0, 0, 0, 0], [0, 0.8, 0.3, 0], [0, 0.9, 0, 0.7]])
    figures = {"unordered": max_rel(table, False), "ordered": max_rel(table, True)}
    return Result("worked-example", "The paper's worked example (Figure 4)", {"maxrel": figures})


def word_pairs(index: VisibleIndex, path: Path, part: slice) -> Result:
    pairs, ratings = [], []
    for one, other, rating in list(rated_pairs(path))[part]:
        if (first := index.tags_named(one)) and (second := index.tags_named(other)):
            pairs.append((first[0], second[0]))
            ratings.append(rating)
    if len(pairs) < FEWEST_RATED_PAIRS:
        raise RefusedError(f"{path}: only {len(pairs)} pairs have two words that are both tags.")
    figures = {}
    for name in ["default", *FORMULAS]:
        rows = {a: TAG_MEASURES[name](index.model, a) for a in {a for a, _b in pairs}}
        scores = [0 if (to_all := rows[a]) is None else to_all[b] for a, b in pairs]
        figures[name] = {
            "Spearman": float(stats.spearmanr(scores, ratings).statistic),
            "Pearson": float(stats.pearsonr(scores, ratings).statistic),
        }
    return Result("word-pairs", f"Agreement with people on {len(pairs)} word pairs", figures)


def related_photos(
    collection: Labelled, index: VisibleIndex, is_scored: NDArray[np.bool_], most: int
) -> Result:
    usable = np.flatnonzero(is_scored & collection.labels.any(axis=1) & index.snapshot.is_tagged)
    sources = np.random.default_rng(0).permutation(usable)[:most].tolist()
    return collection.related(rankers_of(index, _methods(RELATED_DEPTH)), sources, RELATED_DEPTH)


def search(
    collection: Labelled, index: VisibleIndex, is_scored: NDArray[np.bool_], queries: list[int]
) -> Result:
    """`exact` stops at its last match: what follows it there is in no order."""
    depth = round(SEARCH_DEPTH * is_scored.mean())
    figures = {}
    for name, method in _methods().items():
        scores = []
        for label in queries:
            match = method.search(index, Words((collection.label_names[label],)))
            ranked = Ranking(index, match, weak=method is not exact).between(0, len(is_scored))
            is_relevant = collection.labels[:, label] & is_scored
            ranked = ranked[is_scored[ranked]]
            found = match.found & is_scored
            matches = ranked[found[ranked]]
            right, relevant = (found & is_relevant).sum(), is_relevant.sum()
            scores.append({
                "AP": metrics.average_precision(is_relevant[ranked], relevant, depth),
                "AP of matches": metrics.average_precision(is_relevant[matches], relevant, depth),
                "precision": right / max(found.sum(), 1),
                "recall": right / max(relevant, 1),
            })  # fmt: skip
        figures[name] = means(scores)
    title = f"Search for {len(queries)} labels that are tags: the top {depth}"
    return Result("search", title, figures)


def search_without_the_tag(
    collection: Labelled, index: VisibleIndex, is_scored: NDArray[np.bool_], queries: list[int]
) -> Result:
    """Section 5.4: the query's tag is taken off every photo that is ranked.

    Relatedness comes from the other half of the photos, which keep it, as the paper's comes from
    the web.
    """
    ranked_rows = np.flatnonzero(is_scored)[::2]
    is_ranked = np.isin(np.arange(len(is_scored)), ranked_rows)
    depths = (1, 5, 10)
    scores: dict[str, list[dict]] = {name: [] for name in _methods() if name != "exact"}
    for label in with_progress(queries, "Search with the tag removed"):
        word = collection.label_names[label]
        hidden = index_over([
            [tag for tag in tags if not (is_ranked[row] and _spells(tag, word))]
            for row, tags in enumerate(collection.tags)
        ])  # fmt: skip
        for name in scores:
            match = _methods()[name].search(hidden, Words((word,)))
            match = replace(match, found=match.found & is_ranked, possible=is_ranked)
            is_relevant = collection.labels[Ranking(hidden, match, weak=True).between(0, 10), label]
            scores[name].append({f"P@{n}": metrics.precision_at(is_relevant, n) for n in depths})
    figures = {name: means(rows) for name, rows in scores.items()}
    return Result("tag-removed", "Search with the query's tag removed", figures)


def clustering(
    collection: Labelled, index: VisibleIndex, is_scored: NDArray[np.bool_]
) -> Result | None:
    """Section 5.3. A photo's class is its rarest label, and the largest classes are sampled."""
    random, labels = np.random.default_rng(0), collection.labels
    class_of = np.argmax(labels / labels.sum(axis=0), axis=1)
    class_of[~is_scored | ~labels.any(axis=1) | ~index.snapshot.is_tagged] = -1
    kinds, sizes = np.unique(class_of[class_of >= 0], return_counts=True)
    if len(kinds) < 2:
        return None
    kinds = kinds[np.argsort(-sizes, kind="stable")[:CLUSTERED_CLASSES]]
    classed = (np.flatnonzero(class_of == kind) for kind in kinds)
    samples = [random.permutation(rows)[:CLUSTERED_PER_CLASS] for rows in classed]
    rows = np.sort(np.concatenate(samples))
    classes = np.unique(class_of[rows], return_inverse=True)[1]
    figures = {}
    for name, method in with_progress(_methods().items(), "Clustering"):
        scorers = (method.related(index, row).score for row in rows)
        similar = np.array([score(rows) for score in scorers if score])
        found = (kernel_k_means(similar, len(kinds), random) for _start in range(K_MEANS_STARTS))
        runs = [metrics.clustering_quality(classes, clusters) for clusters in found]
        figures[name] = means(runs)
    title = f"k-means on {len(rows)} photos of {len(kinds)} classes: mean of {K_MEANS_STARTS} runs"
    return Result("clustering", title, figures)


def _methods(depth: int | None = None) -> dict[str, Method]:
    """For two photos, `exact` is tag cosine."""
    published, unordered = MaxRel(depth=depth), MaxRel(ordered=False, depth=depth)
    return {"tags": by_tags, "exact": exact, "maxrel": published, "maxrel, unordered": unordered}


def _spells(tag: str, word: str) -> bool:
    return plain_text(tag).replace(" ", "") in number_forms(plain_text(word).replace(" ", ""))
