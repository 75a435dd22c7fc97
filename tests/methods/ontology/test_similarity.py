import itertools
import math

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

from tagsite.methods.ontology import likelihood, network, similarity
from tagsite.methods.ontology.cases import Cases, Domain, term_matrix
from tagsite.methods.ontology.hierarchy import Hierarchy
from tagsite.methods.ontology.model import learn
from tagsite.methods.ontology.outcomes import learn_outcomes, shares_given
from tagsite.methods.ontology.ranking import Method, Ranker

SIZE = 10
seeds = pytest.mark.parametrize("seed", range(5))


def hierarchy_of(size, is_a, associations=()):
    return Hierarchy(size, *(np.array(e, int).reshape(-1, 2) for e in (is_a, associations)))


def made_up(seed, count=80):
    """A hierarchy with several parents and associations, and cases with two outcomes."""
    random = np.random.default_rng(seed)
    is_a = {(t, int(random.integers(t))) for t in range(1, SIZE) for _ in range(1 + t % 2)}
    associations = {(t, int(random.integers(t))) for t in (5, 8, 9)} - is_a
    hierarchy = hierarchy_of(SIZE, sorted(is_a), sorted(associations))
    terms = [set(random.integers(1, SIZE, random.integers(1, 4)).tolist()) for _ in range(count)]
    cases = Cases(term_matrix(terms, SIZE), random.integers(0, 2, count), np.arange(count))
    return Domain(hierarchy, SIZE, term_matrix([[], []], SIZE)), cases, terms


def steps_up(hierarchy):
    graph = nx.DiGraph(hierarchy.is_a.tolist())
    return {term: nx.shortest_path_length(graph, term) for term in graph}


@seeds
def test_w_is_the_largest_product_over_the_shortest_paths(seed):
    domain, cases, _ = made_up(seed)
    model, graph = learn(domain, cases), nx.DiGraph()
    for (low, high), up, down in zip(
        domain.hierarchy.edges.tolist(), model.edges.up, model.edges.down, strict=True
    ):
        graph.add_weighted_edges_from([(low, high, up), (high, low, down)])

    def product(path):
        return math.prod(graph.edges[step]["weight"] for step in itertools.pairwise(path))

    for i, j in itertools.product(range(SIZE), repeat=2):
        best = max(map(product, nx.all_shortest_paths(graph, i, j)))
        assert model.row(i).w[j] == pytest.approx(best)
        assert product(model.row(i).path_to(j)) == pytest.approx(best)


@seeds
def test_s_is_symmetric_and_follows_its_formula(seed):
    domain, cases, _ = made_up(seed)
    model, above = learn(domain, cases), steps_up(domain.hierarchy)
    graph = nx.Graph(domain.hierarchy.edges.tolist())
    s = np.array([model.row(term).s for term in range(SIZE)])
    assert_allclose(s, s.T)
    assert_allclose(s.diagonal(), 1)
    for i, j in itertools.combinations(range(SIZE), 2):
        length = nx.shortest_path_length(graph, i, j)
        closeness = max(
            math.tanh(similarity.DEPTH_GAIN * (max(above[c].values()) + 1))
            / (1 + 0.1 * math.log(sum(steps.get(c) == 1 for steps in above.values())))
            for c in above[i].keys() & above[j].keys()
        )
        expected = 0.5 * closeness * math.exp(-0.2 * length) + 0.5 / (1 + length)
        assert s[i, j] == pytest.approx(expected, rel=1e-5)


@seeds
def test_edge_probabilities_equal_sums_over_the_joint_distribution(seed):
    domain, cases, _ = made_up(seed)
    hierarchy, model = domain.hierarchy, learn(domain, cases)
    net = network.learn_network(hierarchy, network.Observations(hierarchy, cases.terms))
    worlds = np.array(list(itertools.product([0, 1], repeat=SIZE)))
    joint = np.prod(
        [net.tables[n][tuple(worlds[:, [*net.parents[n], n]].T)] for n in net.tables], 0
    )
    lower, upper = worlds[:, hierarchy.edges[:, 0]], worlds[:, hierarchy.edges[:, 1]]
    assert model.is_inferred
    assert_allclose(model.edges.up, joint @ (lower * upper) / (joint @ lower), rtol=1e-6)
    assert_allclose(model.edges.down, joint @ (lower * upper) / (joint @ upper), rtol=1e-6)
    assert_allclose(model.edges.up[: len(hierarchy.is_a)], 1)


def test_a_blank_group_is_unknown_and_a_filled_one_makes_its_other_terms_absent():
    top, shape, margin, oval, irregular, smooth = range(6)
    is_a = [(shape, top), (margin, top), (oval, shape), (irregular, shape), (smooth, margin)]
    hierarchy = hierarchy_of(6, is_a, [(smooth, oval)])
    seen = network.Observations(hierarchy, term_matrix([[oval, smooth], [irregular], [smooth]], 6))
    assert seen.states(oval).tolist() == [1, 0, -1]
    assert network.counted_edges(hierarchy, seen, prior=0).up[-1] == 1
    assert_allclose(network.learn_network(hierarchy, seen, prior=0).tables[oval][1], [0.5, 0.5])


def test_a_network_too_wide_falls_back_on_counts(monkeypatch):
    monkeypatch.setattr(network, "MAX_IN_A_CLIQUE", 1)
    hierarchy = hierarchy_of(3, [(1, 0), (2, 0)])
    cases = Cases(term_matrix([[1], [1], [2]], 3), np.full(3, -1), np.arange(3))
    model = learn(Domain(hierarchy, 3, term_matrix([], 3)), cases)
    assert not model.is_inferred
    assert_allclose(model.edges.down, [2.5 / 4, 1.5 / 4])


def test_associations_may_form_a_cycle():
    hierarchy = hierarchy_of(3, [(1, 0), (2, 0)], [(1, 2), (2, 1), (0, 1)])
    cases = Cases(term_matrix([[1], [1, 2]], 3), np.full(2, -1), np.arange(2))
    assert 0 < learn(Domain(hierarchy, 3, term_matrix([], 3)), cases).row(1).sim[2] < 1


@seeds
def test_outcome_posteriors_equal_the_junction_trees(seed):
    domain, cases, terms = made_up(seed)
    hierarchy, tables = domain.hierarchy, learn(domain, cases).outcomes
    parents, cpts = {SIZE: []}, {SIZE: tables.base_rates}
    for term in range(SIZE):
        parents[term] = [*hierarchy.is_a[hierarchy.is_a[:, 0] == term, 1].tolist(), SIZE]
        present = np.zeros((2,) * len(parents[term]))
        present[(1,) * (len(parents[term]) - 1)] = np.exp(tables.log_likelihoods(term))
        cpts[term] = np.stack([1 - present, present], axis=-1)
    tree = network.JunctionTree(network.Network(parents, cpts))
    expected = [tree.posteriors(dict.fromkeys(each, 1), [SIZE])[0] for each in terms[:10]]
    found = [tables.posterior(hierarchy, each, overlap=0) for each in terms[:10]]
    assert_allclose(found, expected, rtol=1e-4)
    assert all((table >= 0).all() for table in cpts.values())


@seeds
def test_a_case_is_judged_by_tables_learnt_without_it_and_its_twins(seed):
    domain, cases, terms = made_up(seed)
    found = Ranker(learn(domain, cases), cases).score([3, 7], Method.LIKELIHOOD).agreement
    for row, own in enumerate(terms[:15]):
        others = cases.subset(np.array([each != own for each in terms]))
        tables = learn_outcomes(domain.hierarchy, others, 2, SIZE)
        query, case = (tables.posterior(domain.hierarchy, each) for each in ([3, 7], own))
        assert found[row] == pytest.approx(min(case @ query / (query @ query), 1) ** 2)


@seeds
def test_a_cases_score_is_the_same_once_its_changed_outcome_is_learnt(seed):
    domain, cases, _ = made_up(seed, count=12)
    before = Ranker(learn(domain, cases), cases).score([3, 7], Method.LIKELIHOOD).scores
    for row in range(len(cases)):
        changed = Cases(cases.terms, cases.outcomes ^ (np.arange(12) == row), cases.patients)
        after = Ranker(learn(domain, changed), changed).score([3, 7], Method.LIKELIHOOD).scores
        assert after[row] == pytest.approx(before[row])


@seeds
def test_the_likelihood_match_follows_its_formula(seed):
    domain, cases, terms = made_up(seed)
    above, query = steps_up(domain.hierarchy), sorted(terms[0])

    def share(own, a):
        return sum(likelihood.STEP_DOWN ** above[t][a] for t in own if a in above[t]) / len(own)

    def score(own, q):
        ratios = (
            likelihood.STEP_UP**steps
            * min(share(own, a), share(query, a))
            / ((sum(share(each, a) for each in terms) + 1 / SIZE) / (len(terms) + 1))
            for a, steps in above[q].items()
        )
        return math.log1p(sum(ratios) / likelihood.NOISE)

    found, twin = likelihood.LikelihoodMatch(domain.hierarchy, cases.terms, SIZE).scores(query)
    assert_allclose(found, [[score(own, q) for q in query] for own in terms], rtol=1e-4)
    assert_allclose(twin, found[0], rtol=1e-5)


@seeds
@pytest.mark.parametrize("method", Method)
def test_a_twin_scores_one_and_stored_outcomes_count_only_when_named(seed, method):
    domain, cases, terms = made_up(seed)
    model = learn(domain, cases)
    flipped = Cases(cases.terms, 1 - cases.outcomes, cases.patients)
    scores = Ranker(model, cases).score(terms[0], method).scores
    assert scores[0] == pytest.approx(1, abs=1e-5)
    assert scores.max() <= 1
    assert_allclose(Ranker(model, flipped).score(terms[0], method).scores, scores)
    named = Ranker(model, cases).score(terms[0], method, [1])
    assert cases.outcomes[named.best(1)[0]] == 1


def test_the_papers_score_is_the_mean_of_each_terms_best_match():
    domain, cases, terms = made_up(0)
    model = learn(domain, cases)
    expected = [np.mean([max(model.row(q).sim[t] for t in own) for q in (3, 7)]) for own in terms]
    assert_allclose(Ranker(model, cases).score([3, 7], Method.WEIGHTED).scores, expected)


def test_the_interval_narrows_with_patients_and_not_with_rows():
    def width(rows, patients):
        outcomes = np.arange(rows) % patients % 2
        found = shares_given(np.array([0.5, 0.5]), outcomes, np.arange(rows) % patients, patients)
        return found.high[0] - found.low[0]

    assert width(400, 4) == pytest.approx(width(4, 4))
    assert width(400, 400) == pytest.approx(2 * 1.96 * 0.5 / 20, rel=0.02)
