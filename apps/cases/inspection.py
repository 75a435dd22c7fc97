"""What a base has learnt, as plain values for the model page and REST."""

from typing import Any

import numpy as np

from apps.cases.models import CaseBase
from apps.cases.snapshots import Snapshot, snapshot_of
from apps.cases.vocabulary import scale_labels
from apps.engine.ontology.hierarchy import Indices, members
from apps.engine.ontology.ranking import Ranker
from apps.engine.ontology.visual import SCALES

HEAT_MAP_TERMS = 24
MOST_EDGES = 200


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
            {
                "scale": scale.name,
                "label": scale_labels()[scale.name][0],
                "source": ("learnt" if scale.name in learnt.curated else "quantiles")
                if scale.name in learnt.classifiers
                else None,
            }
            for scale in SCALES
        ],
    }


def _edges(snapshot: Snapshot, counts: np.ndarray) -> list[dict[str, Any]]:
    """Return the probability table of the edges below the commonest terms."""
    model, vocabulary = snapshot.learnt.model, snapshot.learnt.vocabulary
    edges = model.hierarchy.edges
    used = np.flatnonzero(counts[edges[:, 0]])
    used = used[np.argsort(-counts[edges[used, 0]], kind="stable")[:MOST_EDGES]]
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


def _matrices(snapshot: Snapshot) -> dict[str, Any]:
    terms = _commonest_in_tree_order(snapshot.ranker)
    rows = [snapshot.learnt.model.row(term) for term in terms.tolist()]
    return {
        "terms": [snapshot.learnt.vocabulary.ids[term] for term in terms],
        "labels": [snapshot.learnt.vocabulary.labels[term] for term in terms],
        **{
            name: [getattr(row, name)[terms].round(5).tolist() for row in rows]
            for name in ("s", "w", "sim")
        },
    }


def _commonest_in_tree_order(ranker: Ranker) -> Indices:
    hierarchy = ranker.model.hierarchy
    uses = np.bincount(ranker.cases.terms.indices, minlength=hierarchy.size)
    chosen = [term for term in np.argsort(-uses, kind="stable")[:HEAT_MAP_TERMS] if uses[term]]
    # Parents are numbered before their children, so a term's sorted ancestors are its path.
    return np.array(sorted(chosen, key=lambda term: sorted(members(hierarchy.implied, term))), int)
