"""Words that the picture model does not know, learnt from the photos that carry them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.utils.translation import gettext as _

from apps.index.visible import VisibleIndex
from apps.search.picture_search import PictureSearch
from apps.search.terms import QueryTerm
from tagsite.methods.pictures import fitting
from tagsite.methods.pictures.fitting import Fits, Lesson
from tagsite.methods.pictures.gallery import Gallery


@dataclass(frozen=True)
class OwnWord:
    term: QueryTerm
    lesson: Lesson
    gallery: Gallery

    @cached_property
    def fits(self) -> Fits:
        return fitting.fit_lesson(self.gallery, self.lesson)

    def explain(self, index: VisibleIndex) -> str:
        name = index.names[self.term.tags[0]]
        return _("inferred: looks like the photos tagged %(tag)s") % {"tag": name}


def own_word(pictures: PictureSearch, term: QueryTerm) -> OwnWord | None:
    """Return what a term's tagged photos teach, unless its name tells the model as much.

    It is worked out for each request from what the viewer may see, private photos included.
    """
    examples = pictures.gallery.sample_of(np.flatnonzero(term.tagged), fitting.EXAMPLES_AT_MOST)
    if len(examples) < 2:
        return None
    _has_vector, names = pictures.tags.find(term.tags)
    direction = names[0] if len(names) else pictures.direction_of(term.text)
    if fitting.is_explained(examples, direction, is_strange=pictures.is_strange(term.text)):
        return None
    return OwnWord(term, fitting.learn_word(pictures.gallery, examples), pictures.gallery)
