"""Words that the picture model does not know, learnt from the photos that carry them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.utils.translation import gettext as _

from apps.index.visible import Scope
from apps.search.seeing import Seeing
from apps.search.terms import Term
from tagsite.methods.pictures import fitting
from tagsite.methods.pictures.fitting import Fits, Lesson
from tagsite.methods.pictures.gallery import Gallery


@dataclass(frozen=True)
class OwnWord:
    term: Term
    lesson: Lesson
    gallery: Gallery

    @cached_property
    def fits(self) -> Fits:
        return fitting.fit_lesson(self.gallery, self.lesson)

    def explain(self, scope: Scope) -> str:
        name = scope.names[self.term.tags[0]]
        return _("inferred: looks like the photos tagged %(tag)s") % {"tag": name}


def own_word(seeing: Seeing, term: Term) -> OwnWord | None:
    """Return what a term's tagged photos teach, unless its name tells the model as much.

    It is worked out for each request from what the viewer may see, private photos included.
    """
    examples = seeing.gallery.sample_of(np.flatnonzero(term.tagged), fitting.EXAMPLES_AT_MOST)
    if len(examples) < 2:
        return None
    _has_vector, names = seeing.tags.find(term.tags)
    direction = names[0] if len(names) else seeing.direction_of(term.text)
    if fitting.is_explained(examples, direction, is_strange=seeing.is_strange(term.text)):
        return None
    return OwnWord(term, fitting.learn_word(seeing.gallery, examples), seeing.gallery)
