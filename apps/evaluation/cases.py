"""Similar cases on a case table with outcomes, such as CBIS-DDSM's: five folds by patient."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from apps.cases import tables
from apps.cases.vocabulary import Findings, Vocabulary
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
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the calibration here")
    parser.add_argument(
        "--held-out",
        action="store_true",
        help="leave out patients whose number divides by 3, on whom the settings were chosen",
    )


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
    figures["outcome share"] = {
        **_areas(truth, shares, found.folds),
        "Brier": float(np.mean((shares - truth) ** 2)),
    }
    patients = len(np.unique(cases.patients))
    title = f"{len(truth)} cases of {patients} patients. A ranking's AUC is its top 20's vote."
    yield Result("retrieval", title, figures)
    calibration = _calibration(shares, truth)
    yield Result("calibration", f"The share shown for “{names[positive]}”", calibration)
    if options.plot:
        _plot(calibration, names[positive], options.plot)


def _read(options: Namespace) -> tuple[Vocabulary, Domain, Cases]:
    terms = read_file(options.ontology).terms
    try:
        data = options.table.read_bytes()
    except OSError as error:
        raise RefusedError(f"{options.table}: {error.strerror}") from error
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
    vocabulary, domain = Vocabulary.with_domain(graph_from(terms), outcomes, named)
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
    from matplotlib.figure import Figure

    cases, shown, observed = np.array([list(row.values()) for row in calibration.values()]).T
    figure = Figure(figsize=(4.5, 4.5), layout="tight")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], ":", color="grey")
    axes.plot(shown, observed, color="teal")
    axes.scatter(shown, observed, s=1000 * cases / cases.sum(), color="teal")
    axes.set(xlabel=f"share shown for {outcome}", ylabel="share observed")
    axes.set_title("Calibration (area: number of cases)", fontsize=10)
    try:
        figure.savefig(path)
    except (OSError, ValueError) as error:
        raise RefusedError(f"{path}: {error}") from error
