import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from sklearn.svm import SVC

from tagsite.methods.ontology import visual


def measures_of(region):
    return dict(zip(visual.MEASURES, visual.measure(region), strict=True))


def test_a_flat_region_has_all_the_energy_and_nothing_else():
    assert visual.measure(np.full((40, 90), 0.25)) == pytest.approx([0.25, 0, 1, 0, 0], abs=1e-9)


def test_fine_texture_is_rougher_than_coarse_of_the_same_contrast():
    noise = np.random.default_rng(0).normal(size=(256, 256))
    fine, coarse = (gaussian_filter(noise, sigma) for sigma in (1, 8))
    fine, coarse = (measures_of(0.5 + 0.1 * each / each.std()) for each in (fine, coarse))
    assert fine["roughness"] > 3 * coarse["roughness"]


@pytest.mark.parametrize(("gap", "densest"), [(12, 16), (70, 1)])
def test_cluster_density_counts_the_specks_that_lie_together(gap, densest):
    region = np.full((256, 256), 0.3)
    region[20 : 20 + 4 * gap : gap, 20 : 20 + 4 * gap : gap] = 1
    assert measures_of(region)["cluster_density"] == densest


@pytest.mark.parametrize("classes", [2, 3, 4])
def test_the_published_arrays_predict_as_scikit_learn_does(classes):
    random = np.random.default_rng(classes)
    measures, new = random.random((2, 150, 5))
    levels = (measures[:, 0] * classes + random.normal(0, 0.3, 150)).clip(0, classes - 1)
    levels = levels.round().astype(int) + 1
    trained = visual.train(measures, levels)
    loaded = visual.LevelClassifier.from_arrays(trained.arrays("x"), "x")
    scaled = [(np.sqrt(each) - trained.centre) / trained.spread for each in (measures, new)]
    expected = SVC(C=10, gamma=0.2).fit(scaled[0], levels).predict(scaled[1])
    assert (loaded.predict(new) == expected).mean() > 0.99


def test_quantiles_stand_in_until_enough_levels_are_set():
    scale = visual.SCALES[0]
    measures = np.outer(np.linspace(0.1, 1, 40), np.ones(5))
    classifier, is_curated = visual.learn_levels(scale, measures, np.zeros(40, int))
    assert (classifier.predict(measures[[2, 15, 25, 38]]).tolist(), is_curated) == (
        [1, 2, 3, 4],
        False,
    )
    against_quantiles = np.array([4] * 6 + [0] * 28 + [1] * 6)
    classifier, is_curated = visual.learn_levels(scale, measures, against_quantiles)
    assert (classifier.predict(measures[[8, 32]]).tolist(), is_curated) == ([4, 1], True)
