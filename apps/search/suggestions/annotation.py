"""Suggestions as Wu et al. make them: by CRM and DCMRM, from the visual language models."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _

from apps.concepts.net import appearance, concept_net
from apps.concepts.net.pictures import words_of_photo
from apps.index.visible import VisibleIndex
from apps.search.suggestions.default import Suggestion


@dataclass(frozen=True)
class Annotation:
    measure: str | None = None  # that gives P(w | v); CRM has none

    def __call__(self, index: VisibleIndex, row: int) -> Iterator[Suggestion]:
        net, seen = concept_net.store.current(), appearance.current()
        if net is None or not len(net.tags) or not len(seen.tags):
            return
        words = words_of_photo(int(index.snapshot["ids"][row]))
        if words is None:
            return
        posterior = np.zeros(len(net.tags), np.float32)
        _both, in_net, in_seen = np.intersect1d(net.tags, seen.tags, return_indices=True)
        posterior[in_net] = seen.annotator.posterior(words)[in_seen]
        # A concept that the viewer may not see is not suggested, and speaks for no other.
        is_visible = np.isin(net.tags, np.flatnonzero(index.tag_counts))
        posterior *= is_visible
        relations = net.word_relations(self.measure) if self.measure else None
        scores = posterior if relations is None else posterior @ relations * is_visible
        for word in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]:
            cause = word if relations is None else (posterior * relations[:, word]).argmax()
            names = {"word": index.names[net.tags[word]], "cause": index.names[net.tags[cause]]}
            why = _("has the texture, colours and layout of %(word)s photos")
            if cause != word:
                why = _("looks like %(cause)s, which is close to %(word)s")
            yield Suggestion(names["word"], round(float(scores[word]), 6), why % names)


METHODS = {
    "crm": Annotation(),
    "dcmrm-ngd": Annotation("ngd"),
    "dcmrm-flickr": Annotation("flickr"),
}
