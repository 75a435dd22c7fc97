import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from tagsite.methods.visual import graph
from tagsite.methods.visual.graph import EdgeRule
from tagsite.methods.visual.layout import lay_out

GROUPS = np.arange(60) % 6


def grouped_distances():
    random = np.random.default_rng(0)
    distances = squareform(pdist(np.eye(6)[GROUPS] + random.normal(0, 0.12, (60, 6))))
    return distances / distances.max() * 0.9


def nowhere(count):
    return np.full((count, 2), np.nan)


def test_edge_rules_agree_with_their_definitions():
    distances = grouped_distances()
    pairs = sorted(((a, b) for b in range(60) for a in range(b)), key=distances.__getitem__)
    near = [set(np.argsort(row)[1 : graph.NEIGHBOURS + 1]) for row in distances]
    mean = np.mean([distances[pair] for pair in pairs])
    expected = {
        EdgeRule.NEAREST: [(a, b) for a, b in pairs if a in near[b] or b in near[a]],
        EdgeRule.TENTH: pairs[:177],
        EdgeRule.MEAN: [pair for pair in pairs if distances[pair] < mean],
    }
    for rule, wanted in expected.items():
        assert list(zip(*graph.edges(distances, rule), strict=True)) == wanted


@pytest.mark.parametrize("rule", EdgeRule)
@pytest.mark.parametrize("distance", [1.0, np.nan])
@pytest.mark.parametrize("count", [0, 1, 2, 5])
def test_unrelated_and_unknown_pairs_are_never_linked(rule, distance, count):
    distances = np.full((count, count), distance)
    assert not len(graph.edges(distances, rule)[0])
    clusters = graph.spectral_clusters(distances)
    assert (clusters == graph.UNCLUSTERED).all()
    assert np.isfinite(lay_out(distances, clusters, nowhere(count))).all()


def test_clusters_find_planted_groups_and_keep_their_numbers():
    clusters = graph.spectral_clusters(grouped_distances())
    assert graph.renumbered(clusters, GROUPS + 3).tolist() == (GROUPS + 3).tolist()


def test_the_layout_keeps_groups_together_and_dots_apart():
    apart = squareform(pdist(lay_out(grouped_distances(), GROUPS, nowhere(60))))
    np.fill_diagonal(apart, np.inf)
    assert (GROUPS[apart.argmin(axis=1)] == GROUPS).all()
    assert apart.min() > 0.5


def test_a_newcomer_leaves_the_shape_as_it_was():
    distances = grouped_distances()
    before = lay_out(distances[:59, :59], GROUPS[:59], nowhere(59))
    after = lay_out(distances, GROUPS, np.r_[before, nowhere(1)])
    assert np.median(np.hypot(*(after[:59] - before).T)) < 0.05 * np.ptp(before)
