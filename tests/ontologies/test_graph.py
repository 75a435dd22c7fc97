import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from apps.ontologies.graph import graph_from, parents_first
from apps.ontologies.names import resolve_among
from apps.ontologies.records import Record


@pytest.mark.parametrize("seed", range(20))
def test_only_edges_on_a_cycle_are_left_out_and_the_rest_are_in_order(seed):
    edges = np.random.default_rng(seed).random((12, 12)) < 0.12
    order, closing = parents_first({n: np.flatnonzero(row).tolist() for n, row in enumerate(edges)})
    component = connected_components(edges, connection="strong")[1]
    assert sorted(order) == list(range(12))
    for child, parent in np.argwhere(edges).tolist():
        if (child, parent) in closing:
            assert component[child] == component[parent]
        else:
            assert order.index(parent) < order.index(child)


def test_a_long_chain_needs_no_recursion():
    chain = {str(n): Record(str(n), parents=[str(n + 1)]) for n in range(5000)}
    assert graph_from(chain).ids[0] == "4999"


TERMS = {
    term.code: term
    for term in [
        Record("X:1", "cold", synonyms=["chill", "CD4-"], alt_ids=["X:10"]),
        Record("X:2", "chill", synonyms=["ague", "CD4"]),
        Record("X:3", "fever", synonyms=["ague"]),
        Record("X:4", "old", obsolete=True, replaced_by=["X:5"]),
        Record("X:5", "older", obsolete=True, replaced_by=["X:3"]),
        Record("X:6", "split", obsolete=True, replaced_by=["X:1", "X:2"]),
        Record("X:7", "loop", obsolete=True, replaced_by=["X:7"]),
        Record("http://example.org/RID9", "remote"),
    ]
}


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("x_1", "X:1"), (" COLD ", "X:1"), ("X:10", "X:1"), ("chill", "X:2"), ("old", "X:3"),
        ("cd4-", "X:1"), ("cd4", "X:2"), ("RID9", "http://example.org/RID9"),
    ],
)  # fmt: skip
def test_a_name_leads_to_the_live_term_with_the_strongest_claim(text, code):
    assert resolve_among(TERMS, [text]).found[text].code == code


@pytest.mark.parametrize(
    ("text", "cause"),
    [("ague", "several terms"), ("split", "retired"), ("loop", "retired"), ("flu", "not a term")],
)
def test_a_name_without_one_live_term_is_explained(text, cause):
    assert cause in resolve_among(TERMS, [text]).problems[text]


def test_the_graph_leads_old_ids_to_live_terms():
    graph = graph_from(TERMS)
    assert [graph.ids[graph.index[code]] for code in ("X:4", "X:10")] == ["X:3", "X:1"]
    assert "X:6" not in graph.index
