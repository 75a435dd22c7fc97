"""How likely a photo's owner is to give it a tag."""

import numpy as np
from scipy.special import expit

from tagsite.methods.arrays import Floats, Rows, largest, unit
from tagsite.methods.pictures.gallery import Gallery
from tagsite.methods.pictures.likeness import scan_for

VOTERS = 30
VOTER_POOL = 200
TEMPERATURE = 0.2
# A voter with no tags sits at this likeness, so that a photo with no like neighbour gets few votes.
BLANK_VOTER = 0.45
LEAST_LIKENESS = 0.25  # to be called similar
FIT_WEIGHT = 17
USE_WEIGHT = 2
# Imagined tagged photos, so that a new site's first tags do not pass for being everywhere.
USE_SHRINKAGE = 200
LEAST_SUPPORT = 0.03
EVEN_ODDS = 1.2


def voters(gallery: Gallery, vector: Floats, may_vote: np.ndarray) -> tuple[Rows, Floats, Rows]:
    """Return the nearest rows that may vote, their centred cosines, and the nearest of all rows."""
    look = unit(vector - gallery.centre)
    products, top = scan_for(gallery, vector)
    pool = top[may_vote[top]][:VOTER_POOL]
    if len(pool) < VOTER_POOL:
        pool = largest(np.where(may_vote, products, -np.inf), VOTER_POOL)
    cosines = unit(gallery.at(pool) - gallery.centre) @ look
    nearest = largest(cosines, VOTERS)
    return pool[nearest], cosines[nearest], top[:VOTER_POOL]


def vote_weights(likeness: Floats) -> Floats:
    weights = np.exp((likeness - BLANK_VOTER) / TEMPERATURE)
    return weights / (weights.sum() + 1)


def chances(votes: Floats, uses: np.ndarray, tagged_photos: int, fits: Floats) -> Floats:
    """By tag: (neighbours' votes + how usual it is) × how well its name fits, as a probability."""
    support = votes + USE_WEIGHT * uses / (tagged_photos + USE_SHRINKAGE) + LEAST_SUPPORT
    return expit(np.log(support) + FIT_WEIGHT * fits - EVEN_ODDS).astype(np.float32)
