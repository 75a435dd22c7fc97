"""Which photos fit a text, or a word that is known only from the photos that carry it.

A text's fit is the cosine of its direction with a photo's vector. The thresholds suit SigLIP 2;
docs/methods/pictures.md tells how they were chosen.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tagsite.methods.arrays import Floats, Rows, unit
from tagsite.methods.pictures.gallery import Gallery, subjects_of

# A thing is there only if some photo fits this well. Others then count from a share of the best.
SURE_FIT = 0.16
# Made-up words and names reach SURE_FIT by chance, on some photo or other.
SURE_FIT_OF_STRANGE_TEXT = 0.19
LEAST_FIT = 0.125
SHARE_OF_BEST = 0.55
FED_BACK = 30
FEEDBACK_WEIGHT = 0.25

# A scene is a text that says several things. The more it says, the less a photo fits it by chance,
# and the less its best photo has to: this much for two things, three, four, and more.
SURE_FITS_OF_SCENE = (0.125, 0.12, 0.11, 0.1)
LEAST_FIT_OF_SCENE = 0.085
SCENE_BELOW_BEST = 0.05

EXAMPLES_AT_MOST = 64
COUNTER_EXAMPLES_AT_MOST = 256
# If this share of the tagged photos fit their word this well, the model knows the word already.
EXPLAINED_SHARE, EXPLAINED_FIT = 0.25, 0.14
# Cosines of two photos: unrelated, and the least at which they may show one thing.
UNRELATED, ALIKE = 0.52, 0.66
# A photo this little less like the examples than they are like each other is no counter-example.
LOOKALIKE_SLACK = 0.06
# The examples must stand this many standard deviations clear of other photos...
LEAST_SEPARATION = 2
# ...and a match must lie this far along the way from those to the examples, and this far clear.
SHARE_OF_WAY = 0.65
CUT_SEPARATION = 3.25
SHORTEST_WAY = 0.01
REORDERED, SUBJECT_FROM_BEST, SUBJECT_WEIGHT = 600, 15, 3
# Being like a rejected photo counts against a photo from this cosine on.
DOUBT_FROM = 0.75
DOUBT_WEIGHT = 2
DECISIVE_DOUBT = 0.05


@dataclass(frozen=True)
class Fits:
    """By row. A strength is 1 for a sure match, and -inf for a photo without a vector."""

    strengths: Floats
    found: NDArray[np.bool_]
    top: Rows
    cut: float = 1


def fit_text(gallery: Gallery, direction: Floats, *, is_strange: bool = False) -> Fits:
    fits, top = gallery.products(direction)
    best = fits[top[0]] if len(top) else 0.0
    if best < (SURE_FIT_OF_STRANGE_TEXT if is_strange else SURE_FIT):
        return Fits(fits / np.float32(SURE_FIT), np.zeros(len(fits), bool), top)
    cut = cut_for(float(best))
    gallery.recheck_around(cut, fits, direction)
    found = fits >= cut
    fits[top] += FEEDBACK_WEIGHT * _likeness_to(gallery, top[found[top]][:FED_BACK], top)
    fits /= np.float32(SURE_FIT)
    return Fits(fits, found, top, cut / SURE_FIT)


def fit_scene(gallery: Gallery, query: Floats, things: int) -> Fits:
    """Match the photos near the best one. Feedback would blur the details that a scene names."""
    fits, top = gallery.products(query)
    best = float(fits[top[0]]) if len(top) else 0.0
    sure = SURE_FITS_OF_SCENE[: things - 1][-1]
    cut = max(best - SCENE_BELOW_BEST, LEAST_FIT_OF_SCENE) if best >= sure else sure
    gallery.recheck_around(cut, fits, query)
    found = fits >= cut
    return Fits(fits / np.float32(SURE_FIT), found, top, cut / SURE_FIT)


def cut_for(best: float) -> float:
    """A best fit that is barely sure gives the others no benefit of the doubt."""
    return min(max(SHARE_OF_BEST * best, LEAST_FIT, 2 * SURE_FIT - best), SURE_FIT)


def _likeness_to(gallery: Gallery, best: Rows, rows: Rows) -> Floats:
    """The best matches show how a thing looks in this collection. That reorders, and no more."""
    look = gallery.at(best).mean(axis=0) - gallery.centre
    return (gallery.vectors.exact(gallery.slots[rows], look) - look @ gallery.centre).clip(0)


@dataclass(frozen=True)
class Lesson:
    """What examples teach: direction · vector + offset is 0 for other photos and 1 for new ones."""

    direction: Floats
    offset: float
    cut: float
    # False if the examples have no look in common, as with a year or a camera's name.
    is_sure: bool


def is_explained(examples: Floats, direction: Floats, *, is_strange: bool) -> bool:
    fit = np.quantile(examples @ direction, 1 - EXPLAINED_SHARE)
    return bool(fit >= (SURE_FIT_OF_STRANGE_TEXT if is_strange else EXPLAINED_FIT))


def learn_word(gallery: Gallery, examples: Floats) -> Lesson:
    """Learn from two or more examples, against a sample of the gallery."""
    count = len(examples)
    mean = examples.mean(axis=0)
    # The mean cosine of two different examples: what a new photo of the thing scores with `mean`.
    kinship = float((count * mean @ mean - 1) / (count - 1))
    # Where nearly every photo shows the subject, few are left, and one imagined stranger decides.
    others = gallery.sample[gallery.sample @ mean < max(kinship - LOOKALIKE_SLACK, ALIKE)]
    centre = (others.sum(axis=0) + mean * UNRELATED / (mean @ mean)) / (len(others) + 1)
    way = float(kinship - 2 * mean @ centre + centre @ centre)
    direction = ((mean - centre) / max(way, SHORTEST_WAY)).astype(np.float32)
    scatter = float((others @ direction).std()) if len(others) else 0.0
    is_sure = way > SHORTEST_WAY and LEAST_SEPARATION * scatter <= 1
    cut = max(SHARE_OF_WAY, CUT_SEPARATION * scatter)
    return Lesson(direction, -float(direction @ centre), cut, is_sure)


def fit_lesson(gallery: Gallery, lesson: Lesson) -> Fits:
    ways, top = gallery.products(lesson.direction)
    gallery.recheck_around(lesson.cut - lesson.offset, ways, lesson.direction)
    ways += np.float32(lesson.offset)
    found = ways >= (lesson.cut if lesson.is_sure else np.inf)
    ways /= np.float32(lesson.cut)
    # Photos of the same subject as the best ones move up. That reorders, and no more.
    subjects = subjects_of(gallery.topic_fits(gallery.at(top[:REORDERED])))
    best = unit(subjects[:SUBJECT_FROM_BEST].sum(axis=0))
    ways[top[:REORDERED]] += SUBJECT_WEIGHT * subjects @ best
    return Fits(ways, found, top)


def doubts(candidates: Floats, accepted: Floats, rejected: Floats) -> Floats:
    """Return by how much each candidate is nearer to a rejected photo than to any accepted one."""
    against = (candidates @ rejected.T).max(axis=1, initial=-1)
    return (against - (candidates @ accepted.T).max(axis=1, initial=DOUBT_FROM)).clip(0)


def heed(gallery: Gallery, fits: Fits, accepted: Floats, rejected: Floats) -> None:
    """Lower the top photos that resemble rejected ones. Those much like one no longer match."""
    top = fits.top[gallery.has_vector[fits.top]]
    doubt = doubts(gallery.at(top), accepted, rejected)
    fits.strengths[top] -= DOUBT_WEIGHT * doubt
    fits.found[top] &= doubt < DECISIVE_DOUBT
