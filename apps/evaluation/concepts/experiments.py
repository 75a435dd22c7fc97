"""The experiments of the paper's section 5, for every measure, and two that check the models."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.stats import mannwhitneyu, spearmanr

from apps.concepts.net import appearance, concept_net
from apps.concepts.net.evidence import DEFAULT, Evidence
from apps.core.errors import RefusedError
from apps.evaluation.concepts import wordnet
from apps.evaluation.concepts.collection import Collection, Rows
from apps.evaluation.files import rated_pairs
from apps.evaluation.results import Result
from apps.photos.tags import tag_key
from tagsite.methods.visual import blend, graph, refinement
from tagsite.methods.visual.annotation import word_relations

SPLITS = 5
FOLDS = 5
DEPTHS = (1, 2, 3, 4)
WRONG_TAGS = 0.05

Matrices = dict[str, NDArray[np.float32]]


def run(
    collection: Collection, part: slice, ratings: Path | None, wordnet_folder: Path | None
) -> Iterator[Result]:
    concepts = collection.concepts_in(collection.rows)
    scored = dict(list(concepts.items())[part])
    if len(scored) < 2:
        raise RefusedError("This needs at least two concepts, each on ten photos or more.")
    evidence = collection.evidence(collection.rows, concepts)
    learnt = evidence.all_distances()
    matrices = {key: each[part, part] for key, each in learnt.items() if not np.isnan(each).all()}
    names = [collection.names[tag] for tag in scored]
    groups = np.array([collection.groups.get(tag, "") for tag in scored])
    if len(set(groups) - {""}) > 1:
        yield _groups(matrices, groups)
    if wordnet_folder or wordnet.USUAL_FOLDER.is_dir():
        lengths = wordnet.path_lengths(wordnet_folder or wordnet.USUAL_FOLDER, names)
        yield _wordnet(matrices, lengths)
    if ratings:
        yield _ratings(collection, evidence, learnt, concepts.keys() - scored.keys(), ratings)
    if collection.words is not None:
        yield _halves(collection, scored)
        yield _annotation(collection)
        yield _refinement(collection, scored)


def _groups(matrices: Matrices, groups: NDArray[np.str_]) -> Result:
    grouped = np.flatnonzero(groups != "")
    kinds, classes = np.unique(groups[grouped], return_inverse=True)
    a, b = np.triu_indices(len(grouped), 1)
    is_same = classes[a] == classes[b]
    figures = {}
    for key, matrix in matrices.items():
        distances = matrix[np.ix_(grouped, grouped)]
        pairs = np.nan_to_num(distances[a, b], nan=1)
        wins = mannwhitneyu(pairs[~is_same], pairs[is_same]).statistic
        clusters = graph.spectral_clusters(distances, len(kinds))
        table = np.eye(len(kinds))[classes].T @ (clusters[:, None] == np.arange(len(kinds)))
        right = table[linear_sum_assignment(table, maximize=True)].sum()
        area = float(wins / max(is_same.sum() * (~is_same).sum(), 1))
        figures[key] = {"same-group AUC": area, "clustering errors": len(grouped) - int(right)}
    return Result("groups", f"{len(grouped)} concepts in {len(kinds)} groups", figures)


def _wordnet(matrices: Matrices, lengths: NDArray[np.float64]) -> Result:
    """Eq. 18 and 19: on both sides, the pairs below the mean distance are linked."""
    known = np.flatnonzero(~np.isnan(np.diag(lengths)))
    among = np.ix_(known, known)

    def linked(distances: NDArray) -> set[tuple[int, int]]:
        return set(zip(*graph.edges(distances, graph.EdgeRule.MEAN), strict=True))

    truth = linked(lengths[among] / (lengths[among].max(initial=0) + 1))
    figures = {}
    for key, matrix in matrices.items():
        found = linked(matrix[among])
        right = len(found & truth)
        figures[key] = {"precision": right / (len(found) or 1), "recall": right / (len(truth) or 1)}
    figures["chance"] = {"precision": 2 * len(truth) / max(len(known) * (len(known) - 1), 1)}
    return Result("wordnet", f"Agreement with WordNet, which has {len(known)} concepts", figures)


def _ratings(
    collection: Collection, evidence: Evidence, net: Matrices, left_out: set[int], path: Path
) -> Result:
    """Score each rated pair of tags as the site does: from the net, if both are concepts."""
    id_of = {name: tag for tag, name in enumerate(collection.names) if tag not in left_out}
    pairs, scores = [], []
    for one, other, score in rated_pairs(path):
        if tag_key(one) in id_of and tag_key(other) in id_of:
            pairs.append((id_of[tag_key(one)], id_of[tag_key(other)]))
            scores.append(score)
    if len(set(scores)) < 2:
        return Result("ratings", "Agreement with people's ratings: too few pairs are tags", {})
    tags, places = np.unique(pairs, return_inverse=True)
    loose = collection.evidence_without_looks(tags, evidence.tag_model, evidence.appearance)
    matrices = loose.all_distances()
    matrices[DEFAULT] = 1 - blend.relatedness_of(blend.mean_likeness(loose.signals()))
    _both, here, there = np.intersect1d(tags, evidence.tags, return_indices=True)
    matrices[DEFAULT][np.ix_(here, here)] = net[DEFAULT][np.ix_(there, there)]
    if loose.names is not None:
        matrices["names alone"] = 1 - loose.names @ loose.names.T
    figures = {}
    for key, matrix in matrices.items():
        distances = matrix[*places.reshape(-1, 2).T]
        is_known = ~np.isnan(distances)
        if len(set(distances[is_known])) > 1:
            agreement = spearmanr(-distances[is_known], np.array(scores)[is_known])[0]
            figures[key] = {"Spearman": float(agreement), "pairs": int(is_known.sum())}
    return Result("ratings", f"Agreement with people's ratings of {len(pairs)} pairs", figures)


def _halves(collection: Collection, concepts: dict[int, Rows]) -> Result:
    """Each half of a concept looks for its nearest among all the other halves."""
    found: dict[str, list[float]] = {}
    for seed in range(SPLITS):
        shuffled = map(np.random.default_rng(seed).permutation, concepts.values())
        halves = dict(enumerate(rows[side::2] for rows in shuffled for side in (0, 1)))
        models = collection.appearance(halves)
        matrices = {name: models.distances(name, models.tags) for name in appearance.MEASURES}
        if (looks := collection.looks(halves)) is not None:
            matrices["mean picture vector"] = 1 - looks @ looks.T
        for key, distances in matrices.items():
            np.fill_diagonal(distances, np.inf)
            found.setdefault(key, []).extend(distances.argmin(axis=1) == np.arange(len(halves)) ^ 1)
    figures = {key: {"found": float(np.mean(hits))} for key, hits in found.items()}
    title = f"Half a concept finds its other half: {len(concepts)} concepts, {SPLITS} splits"
    return Result("halves", title, figures)


def _annotation(collection: Collection) -> Result:
    """Learn from four photos in five, and annotate the fifth from its picture alone."""
    assert collection.words is not None
    training, test = (collection.rows[(collection.rows % FOLDS > 0) == side] for side in (1, 0))
    concepts = collection.concepts_in(training)
    if not concepts:
        return Result("annotation", "Annotation: too few photos to hold any back", {})
    evidence = collection.evidence(training, concepts)
    annotator = evidence.appearance.annotator
    posteriors = np.array([annotator.posterior(words) for words in collection.words[test]])
    scores = {"commonest tags": np.tile(annotator.photo_counts, (len(test), 1)), "crm": posteriors}
    for key, distances in evidence.all_distances().items():
        scores[f"dcmrm-{key}"] = posteriors @ word_relations(distances)
    truth = collection.tagged[test][:, evidence.tags].toarray()
    figures = {}
    for method, table in scores.items():
        is_right = np.take_along_axis(truth, np.argsort(-table, kind="stable"), axis=1)
        figures[method] = {f"P@{n}": float(is_right[:, :n].sum() / len(test) / n) for n in DEPTHS}
    title = f"Annotation of {len(test)} photos with {len(concepts)} concepts"
    return Result("annotation", title, figures)


def _refinement(collection: Collection, concepts: dict[int, Rows]) -> Result:
    """Give each concept some photos that lack it, and see which the picture alone gives away."""
    assert collection.words is not None
    histograms = refinement.word_histograms(collection.words)
    sources = {"visual words": (histograms, refinement.MISFIT_BY_WORDS)}
    if collection.vectors is not None:
        sources["picture vectors"] = collection.vectors, refinement.MISFIT_BY_VECTORS
    figures = {}
    for name, (raw, least_fit) in sources.items():
        vectors, random = blend.centred(raw, blend.centre_of(raw)), np.random.default_rng(0)
        planted = caught = rightful = accused = 0
        for tag, rows in concepts.items():
            own = rows[: concept_net.PHOTOS_FOR_A_LOOK]
            others = random.permutation(np.flatnonzero(~collection.tagged[:, tag].toarray()))
            wrong, strangers = np.split(others, [int(np.ceil(len(own) * WRONG_TAGS))])
            shown = vectors[np.r_[own, wrong]]
            planted, rightful = planted + len(wrong), rightful + len(own)
            if look := refinement.Look.learn(shown, vectors[strangers[: refinement.STRANGERS]]):
                is_flagged = look.fit(shown, is_counted=True) < least_fit
                accused += int(is_flagged[: len(own)].sum())
                caught += int(is_flagged[len(own) :].sum())
        wrong_share, other_share = caught / max(planted, 1), accused / rightful
        figures[name] = {"wrong tags flagged": wrong_share, "other tags flagged": other_share}
    return Result("refinement", "Refinement, with one wrong tag planted in twenty", figures)
