"""Finding the photos that carry a word or phrase, in their tags or their texts."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from django.utils.translation import gettext as _

from apps.index.batch import SEARCHED_TEXTS
from apps.index.visible import Scope
from apps.index.words import SPELLING_MASK, code_of, number_forms, plain, plain_text, words_of
from apps.photos.models import Photo
from tagsite.methods.arrays import Mask
from tagsite.methods.tags.lists import hold_sequence

LONGEST_TAG_IN_WORDS = 5
POSSESSIVES = ("'s", "’s", "'S", "’S")


@dataclass(frozen=True)
class Term:
    """A word of a query, or several that together are a tag."""

    text: str
    tags: list[int]  # that are this term
    wider_tags: list[int]  # that have it among their words
    tagged: Mask
    carried: Mask  # tagged, in a wider tag or in a text

    def explain(self, scope: Scope, row: int, photo: Photo) -> str:
        own = scope.index.tags[row]
        for tags in (self.tags, self.wider_tags):
            for tag in own:
                if tag in tags:
                    return _("tagged %(tag)s") % {"tag": scope.names[tag]}
        forms = _plain_forms(self.text)
        for name in SEARCHED_TEXTS:
            text = f" {plain_text(getattr(photo, name))} "
            if any(f" {form} " in text for form in forms):
                where = Photo._meta.get_field(name).verbose_name  # type: ignore[union-attr]
                return _("“%(text)s” in the %(where)s") % {"text": self.text, "where": where}
        return _("has the words “%(text)s”") % {"text": self.text}


def terms_of(
    scope: Scope, words: tuple[str, ...], *, forgiving: bool, tags_only: bool = False
) -> list[Term]:
    """Read words as terms. The longest run that is a tag, such as `big ben`, is one term."""
    terms, start = [], 0
    while start < len(words):
        stop = len(words)
        while stop > start + 1 and not _tags_for(scope, " ".join(words[start:stop]), forgiving):
            stop = min(stop - 1, start + LONGEST_TAG_IN_WORDS)
        term = term_for(
            scope, " ".join(words[start:stop]), forgiving=forgiving, tags_only=tags_only
        )
        if stop > start + 1:
            # Being a tag on one photo must not hide the photos that have the words apart.
            apart = [
                term_for(scope, word, forgiving=forgiving, tags_only=tags_only)
                for word in words[start:stop]
            ]
            carried = term.carried | reduce(np.logical_and, (each.carried for each in apart))
            term = replace(term, carried=carried)
        # Stray punctuation asks for nothing, unless it is all that was asked.
        if term.tags or words_of(term.text) or len(words) == 1:
            terms.append(term)
        start = stop
    return terms or [term_for(scope, " ".join(words), forgiving=forgiving)]


def term_for(scope: Scope, text: str, *, forgiving: bool, tags_only: bool = False) -> Term:
    """Find a text's words side by side. If `forgiving`, accents and the last plural may vary."""
    tags, words = _tags_for(scope, text, forgiving), words_of(text)
    tagged = scope.carrying(tags)
    if tags_only or not words:
        return Term(text, tags, [], tagged, tagged)
    vocabulary = scope.index.vocabulary
    forms = _plain_forms(text) if forgiving else [plain_text(text)]
    wider = vocabulary.containing(*(f" {form} " for form in forms)).tolist()
    if not forgiving:
        exact = f" {' '.join(words)} "
        wider = [tag for tag in wider if exact in f" {' '.join(words_of(scope.names[tag]))} "]
    sequences = [form.split() for form in forms] if forgiving else [words]
    rows = [_rows_with_words(scope, sequence, forgiving) for sequence in sequences if sequence]
    wider = [tag for tag in wider if tag not in tags]
    carried = tagged | scope.mask_of(np.concatenate([scope.index.tags.rows_with(wider), *rows]))
    return Term(text, tags, wider, tagged, carried)


def _tags_for(scope: Scope, text: str, forgiving: bool) -> list[int]:
    vocabulary = scope.index.vocabulary
    alike = []
    for form in _plain_forms(text) if forgiving else []:
        alike += vocabulary.spelt_like(form)
        alike += [tag for key in scope.aliases.spelt_like(form) for tag in vocabulary.named(key)]
    return list(dict.fromkeys([*scope.tags_named(text), *scope.seen(alike)]))


def _plain_forms(text: str) -> list[str]:
    *first, last = [*map(plain, words_of(text))] or [""]
    forms = [" ".join([*first, form]) for form in number_forms(last)]
    return [*forms, " ".join(first)] if first and text.endswith(POSSESSIVES) else forms


def _rows_with_words(scope: Scope, words: list[str], forgiving: bool) -> np.ndarray:
    codes = np.array([code_of(word) for word in words], np.int64)
    low, high = (codes & ~SPELLING_MASK, codes | SPELLING_MASK) if forgiving else (codes, codes)
    lists = scope.index.words
    rows = min((lists.rows_between(*bounds) for bounds in zip(low, high, strict=True)), key=len)
    return (
        rows
        if len(words) == 1
        else rows[hold_sequence(lists.offsets, lists.terms, rows, low, high)]
    )
