"""Which photos are like a picture, in look and in subject."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from tagsite.methods.arrays import Floats, Mask, Rows, largest, unit
from tagsite.methods.pictures.gallery import Gallery, subjects_of

POOL = 600
# Beside the centred vector itself: its fit to every topic, and the few topics that stand out.
TOPIC_WEIGHT = 0.6
STANDING_OUT_WEIGHT = 0.8
NEIGHBOURS = 5
OWN_WEIGHT = 2.2
# Related photos reach this in a mean of two cosines that owe nothing to the collection.
LEAST_KINSHIP = 0.6
# The closest few of many need less.
CLOSEST, LEAST_KINSHIP_OF_CLOSEST = 12, 0.48
TOPICS_SHARE_OF_KINSHIP = 0.25
# Photos this alike are one picture, and lead whatever their neighbours say.
SAME_PICTURE = 0.95
NAMED_FROM_FIT, TOPICS_NAMED = 0.11, 2


@dataclass(frozen=True)
class Likeness:
    """By row. Scores lie in [0, 1], and are 0 for a photo without a vector."""

    scores: Floats
    found: Mask
    # The rows that were compared closely, and for each of them:
    pool: Rows
    cosines: Floats
    shared_fits: Floats  # by topic, the lesser of the two pictures' fits

    def is_same_picture(self, row: int) -> bool:
        return bool(self.cosines[self.pool == row].max() >= SAME_PICTURE)

    def shared_topics(self, row: int) -> Rows:
        """Return the topics that a found photo and the picture both fit, best first."""
        return largest(self.shared_fits[self.pool == row][0], TOPICS_NAMED, above=NAMED_FROM_FIT)


# A photo's page asks twice: for its related photos and for its suggestions.
_last_scans: WeakKeyDictionary[Gallery, tuple[Floats, Floats, Rows]] = WeakKeyDictionary()


def scan_for(gallery: Gallery, vector: Floats) -> tuple[Floats, Rows]:
    """Return how like a picture each row roughly is, from -1 to 1 or -inf, and the top rows."""
    last = _last_scans.get(gallery)
    if last is None or not np.array_equal(last[0], vector):
        look = unit(vector - gallery.centre)
        query = unit(look + TOPIC_WEIGHT * unit(gallery.topics @ look @ gallery.topics))
        products, top = gallery.products(query)
        products -= query @ gallery.centre
        last = _last_scans[gallery] = vector, products, top
    return last[1:]


def alike(gallery: Gallery, vector: Floats, own_row: int | None = None) -> Likeness:
    """Scan for a pool of candidates, and compare those closely. Only they can be found."""
    roughly, top = scan_for(gallery, vector)
    pool = top[top != own_row][:POOL]
    # Outside the pool the scan's order stands, in the lowest quarter of the scores.
    scores = roughly + np.float32(1)
    scores /= 8
    scores.clip(0, 0.25, out=scores)
    vectors = np.vstack([vector, gallery.at(pool)])
    cosines, fits = vectors[1:] @ vector, gallery.topic_fits(vectors)
    subjects = subjects_of(fits)
    usual_fits = gallery.topic_fits(gallery.centre)
    closeness = _closeness(vectors - gallery.centre, fits - usual_fits, subjects)
    scores[pool] = np.where(cosines >= SAME_PICTURE, np.maximum(cosines, closeness), closeness)
    kinship = cosines + TOPICS_SHARE_OF_KINSHIP * (subjects[1:] @ subjects[0] - cosines)
    found = np.zeros(len(scores), bool)
    found[pool] = kinship >= LEAST_KINSHIP
    closest = np.argsort(-scores[pool])[: min(CLOSEST, len(pool) // CLOSEST)]
    found[pool[closest]] = kinship[closest] >= LEAST_KINSHIP_OF_CLOSEST
    scores[pool] = scores[pool].clip(0, 1)
    return Likeness(scores, found, pool, cosines, np.minimum(fits[1:], fits[0]))


def _closeness(looks: Floats, fits: Floats, subjects: Floats) -> Floats:
    """Compare the first picture, steadied by its nearest neighbours, with the rest: 0.25 to 1."""
    parts = [unit(looks), TOPIC_WEIGHT**0.5 * unit(fits), STANDING_OUT_WEIGHT**0.5 * subjects]
    features = unit(np.hstack(parts))
    ours, theirs = features[0], features[1:]
    nearest = np.argsort(-(theirs @ ours))[: min(NEIGHBOURS, len(theirs) // NEIGHBOURS**2)]
    steadied = unit(OWN_WEIGHT * ours + theirs[nearest].sum(axis=0))
    return (0.25 + 0.7 * (theirs @ steadied + 1) / 2).astype(np.float32)
