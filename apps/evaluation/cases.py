"""Similar cases on a case table with outcomes, such as CBIS-DDSM's: five folds by patient."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from django.template.loader import render_to_string

from apps.cases import tables
from apps.cases.vocabulary import CaseVocabulary, Findings
from apps.core.errors import RefusedError
from apps.evaluation.results import Result
from apps.ontologies.builtin import BUILT_IN_FILE
from apps.ontologies.formats import read_file
from apps.ontologies.graph import graph_from
from apps.ontologies.names import resolve_among
from tagsite.methods.ontology.cases import Cases, Domain
from tagsite.methods.ontology.validation import cross_validate

BINS = 10
FEWEST_PATIENTS = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE")
    parser.add_argument("--ontology", type=Path, default=BUILT_IN_FILE, metavar="FILE")
    parser.add_argument("--seed", type=int, default=0, help="deals the patients into folds")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the calibration as SVG")
    held_out = "leave out patients whose number divides by 3, on whom the settings were chosen"
    parser.add_argument("--held-out", action="store_true", help=held_out)


def run(options: Namespace) -> Iterator[Result]:
    vocabulary, domain, cases = _read(options)
    found = cross_validate(domain, cases, seed=options.seed)
    names = vocabulary.outcomes
    positive = names.index("malignant") if "malignant" in names else 1
    truth = np.array(found.outcomes) == positive
    shares = np.array(found.shares)[:, positive]
    figures = {
        name: {
            "P@10": float(np.mean(method.precisions_at_10)),
            "mAP": float(np.mean(method.average_precisions)),
            **_areas(truth, np.array(method.votes)[:, positive], found.folds),
        }
        for name, method in found.methods.items()
    }
    brier = float(np.mean((shares - truth) ** 2))
    figures["outcome share"] = _areas(truth, shares, found.folds) | {"Brier": brier}
    patients = len(np.unique(cases.patients))
    title = f"{len(truth)} cases of {patients} patients. A ranking's AUC is its top 20's vote."
    yield Result("retrieval", title, figures)
    calibration = _calibration(shares, truth)
    yield Result("calibration", f"The share shown for “{names[positive]}”", calibration)
    if options.plot:
        _plot(calibration, names[positive], options.plot)


def _read(options: Namespace) -> tuple[CaseVocabulary, Domain, Cases]:
    terms = read_file(options.ontology).terms
    data = options.table.read_bytes()
    table = tables.read_cases(tables.open_table(data), partial(resolve_among, terms))
    if table.problems:
        raise RefusedError(" ".join(f"{p.message} Rows: {p.rows[:10]}." for p in table.problems))
    findings = [
        Findings(fields["terms"], fields["outcome"].lower(), fields.get("patient", ""))
        for fields in (row.fields for row in table.cases)
        if fields.get("terms") and fields.get("outcome")
    ]
    if options.held_out:
        findings = [case for case in findings if int(re.sub(r"\D", "", case.patient) or 1) % 3]
    outcomes = [case.outcome for case in findings]
    named = {text: term.code for text, term in resolve_among(terms, set(outcomes)).found.items()}
    vocabulary, domain = CaseVocabulary.with_domain(graph_from(terms), outcomes, named)
    cases = vocabulary.cases(findings)
    if domain.outcome_count < 2 or len(np.unique(cases.patients)) < FEWEST_PATIENTS:
        raise RefusedError("The table needs two outcomes, and ten patients with terms and one.")
    return vocabulary, domain, cases


def _areas(truth: np.ndarray, scores: np.ndarray, folds: list[int]) -> dict[str, float]:
    """Return the area under the ROC curve of all folds together, and the mean of each one's."""
    from sklearn.metrics import roc_auc_score

    parts = [np.equal(folds, fold) for fold in set(folds)]
    areas = [roc_auc_score(truth[p], scores[p]) for p in parts if len(set(truth[p])) == 2]
    return {"AUC, pooled": roc_auc_score(truth, scores), "AUC, by fold": np.mean(areas or [0.5])}


def _calibration(shares: np.ndarray, truth: np.ndarray) -> dict[str, dict[str, float]]:
    bins = np.minimum((shares * BINS).astype(int), BINS - 1)
    return {
        f"{at / BINS:.1f} to {(at + 1) / BINS:.1f}": {
            "cases": int((bins == at).sum()),
            "shown": float(shares[bins == at].mean()),
            "observed": float(truth[bins == at].mean()),
        }
        for at in np.unique(bins)
    }


def _plot(calibration: dict[str, dict[str, float]], outcome: str, path: Path) -> None:
    if path.suffix.lower() != ".svg":
        raise RefusedError(f"{path}: the plot is an SVG file, so its name must end in .svg.")
    total = sum(row["cases"] for row in calibration.values())
    points = [
        (100 * row["shown"], 100 * (1 - row["observed"]), 7 * (row["cases"] / total) ** 0.5)
        for row in calibration.values()
    ]
    drawing = render_to_string("evaluation/calibration.svg", {"points": points, "outcome": outcome})
    path.write_text(drawing, encoding="utf-8")
