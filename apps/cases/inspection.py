"""What a base has learnt, as plain values for pages and REST."""

from typing import Any

import numpy as np

from apps.cases.learnt import NO_LEVELS, Levels, store_of
from apps.cases.models import CaseBase, CaseImage
from apps.cases.snapshots import BaseSnapshot, snapshot_of
from apps.cases.vocabulary import scale_labels
from tagsite.methods.ontology.hierarchy import Indices, members
from tagsite.methods.ontology.ranking import Ranker
from tagsite.methods.ontology.visual import SCALES

HEAT_MAP_TERMS = 24
MAX_EDGES = 200


def describe_model(base: CaseBase) -> dict[str, Any]:
    snapshot = snapshot_of(base)
    learnt, cases = snapshot.learnt, snapshot.ranker.cases
    tables = learnt.model.outcomes
    counts = (cases.terms @ learnt.model.hierarchy.implied).sign().sum(axis=0)
    rates = tables.base_rates.tolist() if tables else []
    return {
        "learning": snapshot.is_learning,
        "cases": len(cases),
        "patients": len(np.unique(cases.patients)),
        "inference": "junction tree" if learnt.model.is_inferred else "counts",
        "base_rates": dict(zip(learnt.vocabulary.outcomes, rates, strict=True)),
        "edges": _edges(snapshot, counts),
        "matrices": _matrices(snapshot),
        "validation": learnt.validation,
        "visual": [
            {"scale": name, "label": label, "source": learnt.levels.source_of(name)}
            for name, (label, *_halves) in scale_labels().items()
        ],
    }


def describe_levels(levels: Levels, image: CaseImage) -> list[dict[str, Any]]:
    """Return each scale's level, and whether a member, their examples or quantiles gave it."""
    read = levels.read(image.measures)
    sources = {name: levels.source_of(name) for name in read}
    sources |= dict.fromkeys(image.set_levels, "set")
    return [
        {
            "scale": scale.name,
            "label": scale_labels()[scale.name][0],
            "level": (read | image.set_levels).get(scale.name),
            "choices": list(range(1, scale.levels + 1)),
            "source": sources.get(scale.name),
        }
        for scale in SCALES
    ]


def levels_of(base: CaseBase) -> Levels:
    learnt = store_of(base.uid).current()
    return learnt.levels if learnt else NO_LEVELS


def _edges(snapshot: BaseSnapshot, counts: np.ndarray) -> list[dict[str, Any]]:
    """Return the probability table of the edges below the commonest terms."""
    model, vocabulary = snapshot.learnt.model, snapshot.learnt.vocabulary
    edges = model.hierarchy.edges
    used = np.flatnonzero(counts[edges[:, 0]])
    used = used[np.argsort(-counts[edges[used, 0]], kind="stable")[:MAX_EDGES]]
    return [
        {
            "lower": vocabulary.labels[edges[at, 0]],
            "upper": vocabulary.labels[edges[at, 1]],
            "relation": "is_a" if at < len(model.hierarchy.is_a) else "association",
            "cases": int(counts[edges[at, 0]]),
            "lower_given_upper": float(model.edges.down[at]),
            "upper_given_lower": float(model.edges.up[at]),
        }
        for at in sorted(used, key=lambda at: edges[at, ::-1].tolist())
    ]


def _matrices(snapshot: BaseSnapshot) -> dict[str, Any]:
    terms = _commonest_in_tree_order(snapshot.ranker)
    rows = [snapshot.learnt.model.row(term) for term in terms.tolist()]
    matrices = {"terms": [snapshot.learnt.vocabulary.ids[term] for term in terms]}
    matrices["labels"] = [snapshot.learnt.vocabulary.labels[term] for term in terms]
    for name in ("s", "w", "sim"):
        matrices[name] = [getattr(row, name)[terms].round(5).tolist() for row in rows]
    return matrices


def _commonest_in_tree_order(ranker: Ranker) -> Indices:
    hierarchy = ranker.model.hierarchy
    uses = np.bincount(ranker.cases.terms.indices, minlength=hierarchy.size)
    chosen = [term for term in np.argsort(-uses, kind="stable")[:HEAT_MAP_TERMS] if uses[term]]
    # Parents are numbered before their children, so a term's sorted ancestors are its path.
    return np.array(sorted(chosen, key=lambda term: sorted(members(hierarchy.implied, term))), int)
