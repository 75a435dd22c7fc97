"""The case model against pgmpy's posteriors and the worked figures of Wang, Zhang and Song."""

import gzip
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

import numpy as np

from apps.core.errors import RefusedError
from apps.evaluation.files import package_folder
from apps.evaluation.results import Result
from tagsite.methods.ontology.cases import NO_OUTCOME, Cases, Domain, term_matrix
from tagsite.methods.ontology.hierarchy import Hierarchy
from tagsite.methods.ontology.model import learn
from tagsite.methods.ontology.network import JunctionTree, Network
from tagsite.methods.ontology.similarity import weighted

EVIDENCE_SETS = 8
# The paper's Table 2, for its nodes 14, 35, 36 and 37.
TABLE_W = [
    [1, 0.00125, 0.42781, 0.67184],
    [0.09999, 1, 0.44529, 0.00007],
    [0.29999, 0.29326, 1, 0.28918],
    [0.66573, 0.00121, 0.41869, 1],
]
TABLE_S = [
    [1, 0.73034, 0.73034, 0.73034],
    [0.73034, 1, 0.75229, 0.75229],
    [0.73034, 0.75229, 1, 0.75229],
    [0.73034, 0.75229, 0.75229, 1],
]
TABLE_SIM = [
    [1, 0.00091, 0.31244, 0.49067],
    [0.07303, 1, 0.33499, 0.00005],  # The last is misprinted there as 0.00054.
    [0.21910, 0.22062, 1, 0.21755],
    [0.48621, 0.00091, 0.31498, 1],
]


def add_arguments(parser: ArgumentParser) -> None:
    usual = ["asia", "child", "alarm"]
    parser.add_argument("names", nargs="*", default=usual, help="pgmpy's example networks")


def run(options: Namespace) -> Iterator[Result]:
    figures = {name: _against_pgmpy(name) for name in options.names}
    yield Result("posteriors", "Junction tree against pgmpy's variable elimination", figures)
    yield Result("orderings", "The paper's Figure 1, learnt from cases", _orderings())
    error = np.abs(weighted(np.array(TABLE_W), np.array(TABLE_S)) - TABLE_SIM).max()
    yield Result("table", "The paper's Table 2", {"W ∘ S": {"worst error (1e-5)": error * 1e5}})


def _against_pgmpy(name: str) -> dict[str, float]:
    folder = package_folder("pgmpy", "This needs pgmpy: pip install pgmpy==1.1.2")
    warnings.filterwarnings("ignore", category=FutureWarning, module="pgmpy")
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader

    path = folder / "utils" / "example_models" / f"{name}.bif.gz"
    if not path.is_file():
        raise RefusedError(f"pgmpy ships no network named “{name}”.")
    theirs = BIFReader(string=gzip.decompress(path.read_bytes()).decode()).get_model()
    names = list(theirs.nodes)
    cpds = dict(enumerate(map(theirs.get_cpds, names)))
    parents = {node: list(map(names.index, cpd.variables[1:])) for node, cpd in cpds.items()}
    tables = {node: np.moveaxis(cpd.values, 0, -1) for node, cpd in cpds.items()}
    tree = JunctionTree(Network(parents, tables))
    peer, random, errors = VariableElimination(theirs), np.random.default_rng(0), []
    for size in range(EVIDENCE_SETS):
        evidence: dict[int, int] = {}
        for node in random.permutation(len(names))[: size % 4].tolist():
            chances = tree.posteriors(evidence, [node])[0]
            evidence[node] = int(random.choice(np.flatnonzero(chances > 0)))
        stated = {names[n]: cpds[n].state_names[names[n]][state] for n, state in evidence.items()}
        asked = [node for node in cpds if node not in evidence]
        for node, ours in zip(asked, tree.posteriors(evidence, asked), strict=True):
            expected = peer.query([names[node]], stated, show_progress=False).values
            errors.append(np.abs(ours - expected).max())
    return {"posteriors": len(errors), "worst error (1e-9)": float(max(errors)) * 1e9}


def _orderings() -> dict[str, dict[str, float]]:
    """C goes with A, D mostly with A, E mostly with B, and F with B, each equally often."""
    top, group, a, b, c, d, e, f = range(8)
    is_a = [(group, top), (a, group), (b, group), (c, a), (f, b), (d, group), (e, group)]
    hierarchy = Hierarchy(8, np.array(is_a), np.array([(d, a), (d, b), (e, a), (e, b)]))
    seen = [[c], [f]] * 100 + [[d, a], [e, b]] * 70 + [[d, b], [e, a]] * 30
    cases = Cases(term_matrix(seen, 8), np.full(len(seen), NO_OUTCOME), np.arange(len(seen)))
    row = learn(Domain(hierarchy, 8, term_matrix([], 8)), cases).row
    chains: dict[str, Any] = {
        "9: P(A|C) > P(A|D) > ½ > P(A|E)": [row(c).w[a], row(d).w[a], 0.5, row(e).w[a]],
        "10, 11: P(C|A) > P(D|A) > P(E|A)": row(a).w[[c, d, e]],
        "12: W(C,D) > W(C,E)": row(c).w[[d, e]],
        "13: W(F,E) > W(F,D)": row(f).w[[e, d]],
        "Sim(C,D) > Sim(C,E)": row(c).sim[[d, e]],
        "Sim(F,E) > Sim(F,D)": row(f).sim[[e, d]],
    }
    return {
        name: {"holds": int((np.diff(chain) < 0).all()), "first": chain[0], "last": chain[-1]}
        for name, chain in chains.items()
    }
