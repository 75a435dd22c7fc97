"""The default ranking: tags and pictures together, and tags alone while there is no model."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from apps.engine.pictures import fitting
from apps.engine.pictures.fitting import Fits
from apps.photos.models import Photo
from apps.photos.tags import key_of
from apps.search.matches import Match, Scores
from apps.search.query import Words
from apps.search.ranking import by_tags
from apps.search.ranking.by_picture import like_vector, looks_like, score_of
from apps.search.ranking.own_words import OwnWord, examples_of, own_word
from apps.search.scope import Mask, Rows, Scope
from apps.search.seeing import Look, Seeing, seeing_of
from apps.search.terms import Term

# What the score from tags adds to a picture's strength, and its share in related photos.
TAGS_IN_SEARCH = 0.2
TAGS_IN_RELATED = 0.07
# A photo that other tags point to is dropped if its picture falls below this share of the cut-off.
HINTED_SHARE_OF_CUT = 0.9
# Beside an own word, the rest of the text is the background of a picture, and fits less.
LEAST_STRENGTH_OF_REST = 0.5
# Where an own word applies, the model's reading of it ranks lower: Rex before a T. rex.
TEXT_BESIDE_OWN_WORD = 0.6
OWN_WORDS_AT_MOST = 2


@dataclass(frozen=True)
class Fused:
    look: Look = seeing_of

    def search(self, scope: Scope, words: Words) -> Match:
        terms = by_tags.meaningful_terms(scope, words)
        tags, seeing = by_tags.search_terms(scope, terms), self.look(scope)
        if seeing is None or tags.score is None:
            return tags
        tag_score = tags.score
        carried = reduce(np.logical_and, (term.carried for term in terms))
        learnt = list(filter(None, (own_word(seeing, term) for term in terms if term.tags)))
        own_words = [word for word in learnt if word.lesson.is_sure][:OWN_WORDS_AT_MOST]
        text = seeing.fit(str(words), is_name=bool(own_words))
        if len(terms) == 1 and (seeing.is_strange(str(words)) or not text.found.any()):
            # Examples that prove nothing still order the guesses better than an unknown word does.
            own_words = learnt
        own = _with_own_words(seeing, terms, own_words) if own_words else None
        fits = _either(text, own, carried) if own else text

        hinted = tags.found
        if text.found.any():
            hinted = hinted & (
                (fits.strengths >= HINTED_SHARE_OF_CUT * text.cut) | np.isinf(fits.strengths)
            )
        fits = replace(fits, found=fits.found | hinted)
        found = carried | _without_rejected(scope, seeing, words, terms, fits)

        def score(rows: Rows) -> Scores:
            strengths = fits.strengths[rows]
            # A match that has no vector yet stands where a sure one would.
            strengths[np.isinf(strengths) & found[rows]] = 1
            return score_of(strengths + TAGS_IN_SEARCH * tag_score(rows))

        def explain(row: int, photo: Photo) -> list[str]:
            if found[row] and not carried[row] and own and own.found[row]:
                inferred = [word.explain(scope) for word in own_words if not word.term.carried[row]]
            elif (text.found[row] and not carried[row]) or not found[row]:
                inferred = [looks_like(str(words), is_found=found[row])]
            else:
                return tags.explain(row, photo)
            return inferred + [
                term.explain(scope, row, photo) for term in terms if term.carried[row]
            ]

        return Match(found, scope.visible, explain, score, tags.tags)

    def related(self, scope: Scope, source: int) -> Match:
        tags, seeing = by_tags.related(scope, source), self.look(scope)
        vector = seeing.vector_of(source) if seeing else None
        if seeing is None or vector is None or tags.score is None:
            return tags
        picture = like_vector(scope, seeing, vector, source)
        tag_score, picture_score, has_vector = tags.score, picture.score, seeing.gallery.has_vector
        assert picture_score is not None

        def score(rows: Rows) -> Scores:
            by_tag = tag_score(rows)
            both = (1 - TAGS_IN_RELATED) * picture_score(rows) + TAGS_IN_RELATED * by_tag
            return np.where(has_vector[rows], both, by_tag)

        def explain(row: int, photo: Photo) -> list[str]:
            return [*picture.explain(row, photo), *tags.explain(row, photo)]

        return Match(picture.found | tags.found, scope.visible, explain, score, tags.tags)


def _with_own_words(seeing: Seeing, terms: list[Term], own_words: list[OwnWord]) -> Fits:
    """Find the photos that show each own word and fit the rest, as in `Rex on the beach`."""
    if len(terms) == 1:
        return own_words[0].fits
    found = reduce(np.logical_and, (word.fits.found | word.term.carried for word in own_words))
    strengths = reduce(np.minimum, (word.fits.strengths for word in own_words))
    rest = [term for term in terms if all(term is not word.term for word in own_words)]
    if rest:
        fits = seeing.fit(" ".join(term.text for term in rest)).strengths
        carried = reduce(np.logical_and, (term.carried for term in rest))
        found &= carried | (fits >= LEAST_STRENGTH_OF_REST)
        strengths = np.minimum(strengths, fits / np.float32(LEAST_STRENGTH_OF_REST))
    return Fits(strengths, found, np.flatnonzero(found)[: len(own_words[0].fits.top)])


def _either(text: Fits, own: Fits, carried: Mask) -> Fits:
    strengths = own.strengths.copy()
    if text.found.any():
        np.maximum(strengths, TEXT_BESIDE_OWN_WORD * text.strengths, out=strengths)
    # The examples lead what was inferred from them.
    strengths[carried] = np.maximum(strengths[carried], 0) + strengths[own.top].max(initial=0)
    return Fits(strengths, text.found | own.found, np.union1d(text.top, own.top))


def _without_rejected(
    scope: Scope, seeing: Seeing, words: Words, terms: list[Term], fits: Fits
) -> Mask:
    names = [scope.names[tag] for tag in terms[0].tags] if len(terms) == 1 else []
    rejected = seeing.rejected_rows(scope, {key_of(name) for name in [str(words), *names]})
    # Tagging a photo afterwards overrules its rejection.
    rejected = rejected[~terms[0].tagged[rejected]] if names else rejected
    if len(rejected):
        accepted = examples_of(seeing, terms[0])
        counter = seeing.gallery.sample_of(rejected, fitting.COUNTER_EXAMPLES_AT_MOST)
        fitting.heed(seeing.gallery, fits, accepted, counter)
        fits.found[rejected], fits.strengths[rejected] = False, -1
    return fits.found
