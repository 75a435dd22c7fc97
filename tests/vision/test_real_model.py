"""The one test of the published model. It downloads 1.5 GB into the cache folder, once."""

import os

import numpy as np
import pytest
from PIL import Image
from skimage import data

from apps.vision.model import loading, source
from tagsite.methods.pictures.fitting import SURE_FIT

[NAME] = source.PINNED


@pytest.mark.may_skip
def test_the_published_model_tells_what_pictures_show_in_several_languages():
    if not (os.environ.get("TAGSITE_TESTS_MUST_RUN") or loading.installed(source.model_key(NAME))):
        pytest.skip("the model is not installed, and only CI downloads it")
    try:
        encoder = loading.install(NAME)
    except source.DownloadError as error:
        pytest.skip(str(error))
    pictures = [data.stereo_motorcycle()[0], data.coins(), data.camera()]
    vectors = np.array([encoder.picture(Image.fromarray(each)) for each in pictures])
    texts = ["ein rotes Motorrad", "old coins", "un photographe avec un trépied", "giraffe"]
    fits = encoder.words(texts) @ vectors.T
    assert (fits >= SURE_FIT).tolist() == np.eye(4, 3, dtype=bool).tolist()
    # What `transformers` gives for these pairs, in full precision.
    assert np.diag(encoder.texts(texts[:3]) @ vectors.T) == pytest.approx(
        [0.1110, 0.1380, 0.1383], abs=0.008
    )
    assert (encoder.is_strange("zxqvw"), encoder.is_strange("red kite")) == (True, False)
