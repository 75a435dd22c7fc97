"""Finding the photos that carry a word or phrase, in their tags or their texts."""

import re
from dataclasses import dataclass, field, replace
from functools import partial, reduce

import numpy as np
from django.utils.translation import gettext as _

from apps.index.batch import SEARCHED_CATEGORIES, SEARCHED_TEXTS
from apps.index.visible import VisibleIndex
from apps.index.words import code_of, number_forms, plain, plain_text, words_of
from apps.photos.fields import DETAILS
from apps.photos.models import Photo
from apps.search import details
from tagsite.methods.arrays import Mask

LONGEST_TAG_IN_WORDS = 5
POSSESSIVES = ("'s", "’s", "'S", "’S")
_SETTING = re.compile(r"(?i)iso \d+|[\d.]+ mm|[\d./]+ s")


@dataclass(frozen=True)
class QueryTerm:
    """A word of a query, or several that together are a tag."""

    text: str
    tags: list[int]  # that are this term
    wider_tags: list[int]  # that have it among their words
    tagged: Mask
    carried: Mask  # tagged, in a wider tag or in a text
    in_details: dict[str, Mask] = field(default_factory=dict)  # such as the place, by name

    def explain(self, index: VisibleIndex, row: int, photo: Photo) -> str:
        own = index.snapshot.tags[row]
        for tags in (self.tags, self.wider_tags):
            for tag in own:
                if tag in tags:
                    return _("tagged %(tag)s") % {"tag": index.names[tag]}
        forms = _plain_forms(self.text)
        for name in SEARCHED_TEXTS:
            text = f" {plain_text(getattr(photo, name))} "
            if any(f" {form} " in text for form in forms):
                where = str(DETAILS[name].label).lower() if name in DETAILS else _("filename")
                return _("“%(text)s” in the %(where)s") % {"text": self.text, "where": where}
        for name, rows in self.in_details.items():
            if rows[row]:
                return details.why(DETAILS[name], self.text)
        return _("has the words “%(text)s”") % {"text": self.text}


def terms_of(
    index: VisibleIndex, words: tuple[str, ...], *, forgiving: bool, tags_only: bool = False
) -> list[QueryTerm]:
    """Read words as terms. The longest run that is a tag, such as `big ben`, is one term."""
    terms, start = [], 0
    find = partial(term_for, index, forgiving=forgiving, tags_only=tags_only)
    while start < len(words):
        stop = len(words)
        while stop > start + 1 and not _tags_for(index, " ".join(words[start:stop]), forgiving):
            stop = min(stop - 1, start + LONGEST_TAG_IN_WORDS)
        # A camera's setting is found only whole.
        stop += stop == start + 1 and bool(_SETTING.fullmatch(" ".join(words[start : start + 2])))
        term = find(" ".join(words[start:stop]))
        if stop > start + 1:
            # Being a tag on one photo must not hide the photos that have the words apart.
            apart = map(find, words[start:stop])
            carried = term.carried | reduce(np.logical_and, (each.carried for each in apart))
            term = replace(term, carried=carried)
        # Stray punctuation asks for nothing, unless it is all that was asked.
        if term.tags or words_of(term.text) or len(words) == 1:
            terms.append(term)
        start = stop
    return terms or [term_for(index, " ".join(words), forgiving=forgiving)]


def term_for(
    index: VisibleIndex, text: str, *, forgiving: bool, tags_only: bool = False
) -> QueryTerm:
    """Find a text's words side by side. If `forgiving`, accents and the last plural may vary."""
    tags, words = _tags_for(index, text, forgiving), words_of(text)
    tagged = index.carrying(tags)
    if tags_only or not words:
        return QueryTerm(text, tags, [], tagged, tagged)
    vocabulary = index.snapshot.vocabulary
    forms = _plain_forms(text) if forgiving else [plain_text(text)]
    wider = vocabulary.containing(*(f" {form} " for form in forms)).tolist()
    if not forgiving:
        exact = f" {' '.join(words)} "
        wider = [tag for tag in wider if exact in f" {' '.join(words_of(index.names[tag]))} "]
    sequences = [form.split() for form in forms] if forgiving else [words]
    sequences, lists = list(filter(None, sequences)), index.snapshot.words
    rows = [lists.rows_with_phrase(list(map(code_of, each)), forgiving) for each in sequences]
    wider = [tag for tag in wider if tag not in tags]
    carried = tagged | index.mask_of(np.concatenate([index.snapshot.tags.rows_with(wider), *rows]))
    in_details = {}
    for name in SEARCHED_CATEGORIES:
        if (saying := details.saying(index, name, sequences, forgiving)) is not None:
            in_details[name] = saying
            carried |= saying
    return QueryTerm(text, tags, wider, tagged, carried, in_details)


def _tags_for(index: VisibleIndex, text: str, forgiving: bool) -> list[int]:
    vocabulary = index.snapshot.vocabulary
    alike = []
    for form in _plain_forms(text) if forgiving else []:
        alike += vocabulary.spelt_like(form)
        alike += [tag for key in index.aliases.spelt_like(form) for tag in vocabulary.named(key)]
    return list(dict.fromkeys([*index.tags_named(text), *index.seen(alike)]))


def _plain_forms(text: str) -> list[str]:
    *first, last = [*map(plain, words_of(text))] or [""]
    forms = [" ".join([*first, form]) for form in number_forms(last)]
    return [*forms, " ".join(first)] if first and text.endswith(POSSESSIVES) else forms
