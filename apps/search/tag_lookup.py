"""Finding tags by how they are written: completions, and spellings for a typo."""

import re

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from apps.core.query import Clause, Phrase, wanted_words
from apps.index.visible import VisibleIndex
from apps.index.words import LINKING_WORDS, hash_of, plain_text
from apps.search.filters import FILTERS
from apps.search.terms import QueryTerm, term_for, terms_of
from apps.vision.selectors import active_encoder

SHORTEST_CORRECTED = 3
TWO_EDITS_FROM_LENGTH = 7


def completions(index: VisibleIndex, text: str) -> NDArray[np.int64]:
    """Return the visible tags with a word that starts so: the tag itself, then the most used."""
    vocabulary, start = index.snapshot.vocabulary, plain_text(text)
    if start:
        tags = vocabulary.containing(f" {start}")
        if aliased := [hash_of(key) for key in index.aliases.completing(start)]:
            tags = np.union1d(tags, np.flatnonzero(np.isin(vocabulary.key_hashes, aliased)))
    else:
        is_match = [name.startswith(text) for name in index.names] if text else index.tag_counts
        tags = np.flatnonzero(is_match)
    tags = tags[index.tag_counts[tags] > 0]
    return tags[np.lexsort((-index.tag_counts[tags], ~np.isin(tags, index.tags_named(text))))]


def respelt(index: VisibleIndex, query: Clause, *, has_results: bool) -> str | None:
    """Return the query with what was likely meant by each word that no visible photo carries.

    That is a tag spelt almost so, an operator in small letters, or a filter with a space in it.
    A real word is no typo, however near a tag it is spelt, if it found photos by what they show
    or stands among other words that no photo carries.
    """
    text = original = str(query)
    for words in wanted_words(query):
        terms = terms_of(index, words.words, forgiving=True, tags_only=True)
        strays = {at: term.text for at, term in enumerate(terms) if _is_stray(index, term)}
        for place, word in strays.items():
            if word.endswith(":") and word[:-1].lower() in FILTERS:
                text = text.replace(f"{word} ", word)
            elif word in ("or", "not") and 0 < place < len(terms) - 1:
                text = _replaced(text, word, word.upper())
            elif not ((has_results or len(strays) > 1) and _is_real_word(word)):
                text = _replaced(text, word, _nearest_spelling(index, word) or word)
    return text if text != original else None


def _is_stray(index: VisibleIndex, term: QueryTerm) -> bool:
    if term.tags or term.text.lower() in LINKING_WORDS:
        return False
    return not term_for(index, term.text, forgiving=True).carried.any()


def _is_real_word(word: str) -> bool:
    active = active_encoder()
    return bool(active and active.encoder and active.encoder.knows(word))


def _replaced(text: str, word: str, better: str) -> str:
    return better.join(re.split(rf"(?<![^\s(]){re.escape(word)}(?![^\s)])", text))


def _nearest_spelling(index: VisibleIndex, word: str) -> str | None:
    typed = plain_text(word)
    if len(typed) < SHORTEST_CORRECTED or not typed.isalpha():
        return None
    edits = 2 if len(typed) >= TWO_EDITS_FROM_LENGTH else 1
    names = index.snapshot.vocabulary.plain_names
    near = process.extract(typed, names, scorer=OSA.distance, score_cutoff=edits, limit=None)
    counts = index.tag_counts
    ranked = [(distance, -counts[tag], tag) for _name, distance, tag in near if counts[tag]]
    if not ranked:
        return None
    name = index.names[min(ranked)[2]]
    return name if re.fullmatch(r"\w[\w ]*", name) else str(Phrase(name))
