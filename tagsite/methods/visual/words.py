"""Turning a picture into grids of visual words, one grid for each language."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SIDE = 256
PATCH = 8
# Mean gradient, in grey levels a pixel, below which a patch has no direction worth naming.
FLAT = 3.0
# Distance from grey in the CbCr plane below which a patch has no hue.
GREY = 10.0
PLACES = 4


@dataclass(frozen=True)
class Language:
    name: str
    vocabulary: int
    side: int  # of its grid, in patches
    highest_order: int
    share: float  # of the squared `visual` distance

    def grids(self, words: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Pick this language's (photos, side, side) grids out of rows of `visual_words`."""
        start = sum(other.side**2 for other in LANGUAGES[: LANGUAGES.index(self)])
        return words[:, start : start + self.side**2].reshape(-1, self.side, self.side)


PUBLISHED = Language("published", 256, 32, highest_order=3, share=0.0)
TEXTURE = Language("texture", 16, 32, highest_order=3, share=2 / 9)
COLOUR = Language("colour", 16, 32, highest_order=3, share=1 / 9)
# These words already say where they are, which is what neighbours add to the others.
COMPOSITION = Language("composition", 256, 16, highest_order=1, share=6 / 9)
LANGUAGES = (PUBLISHED, TEXTURE, COLOUR, COMPOSITION)
CORRECTED = LANGUAGES[1:]
WORDS_PER_PHOTO = sum(language.side**2 for language in LANGUAGES)


def visual_words(ycbcr: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return the grids of all languages end to end, for a (SIDE, SIDE, 3) picture."""
    histograms = _gradient_histograms(ycbcr[..., 0])
    coarse = _folded_words(_pooled(histograms, 2))
    band = np.arange(len(coarse)) * PLACES // len(coarse)
    grids = (
        _hashed(histograms),
        _folded_words(histograms),
        _colour_words(_pooled(ycbcr, PATCH)),
        coarse + TEXTURE.vocabulary * (band[:, None] * PLACES + band),
    )
    return np.concatenate([grid.ravel() for grid in grids]).astype(np.uint8)


def _gradient_histograms(grey: NDArray[np.uint8]) -> NDArray[np.floating]:
    """Return each patch's mean gradient strength in each of 8 directions."""
    down, across = np.gradient(grey.astype(np.float32))
    direction = np.rint(np.arctan2(down, across) * np.float32(4 / np.pi)).astype(np.intp) & 7
    patches, patch_of = SIDE // PATCH, np.arange(SIDE) // PATCH
    cell = (patch_of[:, None] * patches + patch_of) * 8 + direction
    strength = np.sqrt(down * down + across * across)
    sums = np.bincount(cell.ravel(), strength.ravel(), patches * patches * 8)
    return sums.reshape(patches, patches, 8) / PATCH**2


def _hashed(histograms: NDArray[np.floating]) -> NDArray[np.intp]:
    """One bit for each direction: whether it is stronger than the patch's mean."""
    is_strong = histograms > histograms.mean(axis=-1, keepdims=True)
    return is_strong @ (1 << np.arange(histograms.shape[-1]))


def _folded_words(histograms: NDArray[np.floating]) -> NDArray[np.intp]:
    """Count a direction and its opposite as one. Word 0 is the flat patch."""
    folded = histograms[..., :4] + histograms[..., 4:]
    return np.where(folded.sum(axis=-1) < FLAT, 0, _hashed(folded))


def _colour_words(patches: NDArray[np.floating]) -> NDArray[np.intp]:
    """Four greys, and six hues that are each dark or light."""
    light, blue, red = patches[..., 0], patches[..., 1] - 128, patches[..., 2] - 128
    hue = ((np.arctan2(red, blue) + np.pi) * 3 / np.pi).astype(np.intp) % 6
    grey = (light // 64).astype(np.intp)
    return np.where(np.hypot(blue, red) < GREY, grey, 4 + 2 * hue + (light > 120))


def _pooled(grid: NDArray, size: int) -> NDArray[np.floating]:
    side = len(grid) // size
    rows = grid.reshape(side, size, -1).sum(axis=1, dtype=np.float32)
    return np.einsum("rcpd->rcd", rows.reshape(side, side, size, -1)) / size**2
