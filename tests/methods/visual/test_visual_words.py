import numpy as np
import pytest

from tagsite.methods.visual import words
from tagsite.methods.visual.words import COLOUR, COMPOSITION, PUBLISHED, SIDE, TEXTURE

RAMP = np.tile(np.arange(SIDE) % 32 * 8, (SIDE, 1))


def words_of(light, blue=128, red=128):
    planes = [np.broadcast_to(plane, (SIDE, SIDE)) for plane in (light, blue, red)]
    return words.visual_words(np.stack(planes, axis=-1).astype(np.uint8))[None]


@pytest.mark.parametrize(
    ("light", "published", "folded"),
    [(RAMP, 1, 1), (RAMP.T, 4, 4), (255 - RAMP, 16, 1), (255 - RAMP.T, 64, 4), (90, 0, 0)],
)
def test_a_word_names_the_direction_of_its_patch(light, published, folded):
    found = words_of(light)
    assert PUBLISHED.grids(found)[0, 1, 1] == published
    assert TEXTURE.grids(found)[0, 1, 1] == folded


def test_faint_noise_is_flat():
    assert not TEXTURE.grids(words_of(np.random.default_rng(0).integers(99, 102, RAMP.shape))).any()


def test_colour_words_tell_greys_and_hues_apart():
    colours = [(10, 128, 128), (250, 128, 128), (80, 90, 240), (200, 90, 240), (80, 240, 110)]
    assert len({COLOUR.grids(words_of(*colour))[0, 0, 0] for colour in colours}) == len(colours)


def test_composition_words_say_where_the_patch_is():
    grid = COMPOSITION.grids(words_of(90))[0]
    assert grid[::4, ::4].ravel().tolist() == list(range(0, 256, 16))
