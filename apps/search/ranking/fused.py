"""The default ranking: tags and pictures together, and tags alone while there is no model."""

import math
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from apps.core.query import Words
from apps.index.visible import VisibleIndex
from apps.index.words import things_in_scene
from apps.photos.models import Photo
from apps.photos.tags import tag_key
from apps.search.matches import Match
from apps.search.picture_search import PictureSearch, PicturesOf, pictures_of
from apps.search.ranking import by_tags
from apps.search.ranking.by_picture import likeness_reasons, looks_like, ranked, score_of
from apps.search.ranking.own_words import OwnWord, own_word
from apps.search.terms import QueryTerm
from tagsite.methods.arrays import Floats, Mask, Rows
from tagsite.methods.pictures import fitting, likeness
from tagsite.methods.pictures.fitting import Fits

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
# What a photo's strength gains if its tags or texts have all of a scene's words.
WORDS_IN_SCENE = 0.25
# A word that a photo only looks like counts for this much of one that it has.
OWN_WORD_IN_SCENE = 0.5


@dataclass(frozen=True)
class Fused:
    pictures_of: PicturesOf = pictures_of

    def search(self, index: VisibleIndex, words: Words) -> Match:
        terms = by_tags.meaningful_terms(index, words)
        tags, pictures = by_tags.search_terms(index, terms), self.pictures_of(index)
        if pictures is None:
            return tags
        kind = _SceneSearch if len(terms) > 1 and things_in_scene(str(words)) else _Search
        search = kind(index, pictures, str(words), terms, tags)
        return ranked(index, search.found, search.explain, search.score, tags.tags)

    def related(self, index: VisibleIndex, source: int) -> Match:
        tags, pictures = by_tags.related(index, source), self.pictures_of(index)
        vector = pictures.vector_of(source) if pictures else None
        if pictures is None or vector is None:
            return tags
        alike = likeness.alike(pictures.gallery, vector, source)
        reasons, has_vector = likeness_reasons(pictures, alike), pictures.gallery.has_vector

        def score(rows: Rows) -> Floats:
            assert tags.score is not None
            by_tag = tags.score(rows)
            both = (1 - TAGS_IN_RELATED) * alike.scores[rows] + TAGS_IN_RELATED * by_tag
            return np.where(has_vector[rows], both, by_tag)

        def explain(row: int, photo: Photo) -> list[str]:
            return [*reasons(row, photo), *tags.explain(row, photo)]

        return ranked(index, alike.found | tags.found, explain, score, tags.tags)


class _Search:
    """One clause of bare words, with the evidence of tags, of its text and of own words."""

    def __init__(
        self,
        index: VisibleIndex,
        pictures: PictureSearch,
        text: str,
        terms: list[QueryTerm],
        tags: Match,
    ) -> None:
        self.index, self.pictures = index, pictures
        self.text, self.terms, self.tags = text, terms, tags
        self.carried = reduce(np.logical_and, (term.carried for term in terms))
        learnt = list(filter(None, (own_word(pictures, term) for term in terms if term.tags)))
        self.own_words = [word for word in learnt if word.lesson.is_sure][:OWN_WORDS_AT_MOST]
        fits = self._fit(learnt)
        self.is_seen = fits.found.any()
        fits = replace(fits, found=fits.found | self._hinted(fits))
        self._heed_rejections(fits)
        self.found, self.strengths = self.carried | fits.found, fits.strengths

    def score(self, rows: Rows) -> Floats:
        assert self.tags.score is not None
        strengths, is_found = self.strengths[rows], self.found[rows]
        # A match that has no vector yet stands where a sure one would.
        strengths[np.isinf(strengths) & is_found] = 1
        by_tag = self.tags.score(rows)
        scores = score_of(strengths + TAGS_IN_SEARCH * by_tag)
        # Where no picture shows the words, pictures order only the guesses.
        return scores if self.is_seen else np.where(is_found, by_tag, scores)

    def explain(self, row: int, photo: Photo) -> list[str]:
        is_inferred = self.found[row] and not self.carried[row]
        if is_inferred and self._is_by_own_word(row):
            lacking = (word for word in self.own_words if not word.term.carried[row])
            reasons = [word.explain(self.index) for word in lacking]
        elif not self.found[row] or (is_inferred and self._is_by_text(row)):
            reasons = [looks_like(self.text, is_found=is_inferred)]
        else:
            return self.tags.explain(row, photo)
        carried = (term for term in self.terms if term.carried[row])
        return reasons + [term.explain(self.index, row, photo) for term in carried]

    def _is_by_own_word(self, row: int) -> bool:
        return self.by_own is not None and bool(self.by_own.found[row])

    def _is_by_text(self, row: int) -> bool:
        return bool(self.by_text.found[row])

    def _fit(self, learnt: list[OwnWord]) -> Fits:
        """Set `by_text` and `by_own`, and return what the two say together."""
        pictures, terms = self.pictures, self.terms
        self.by_text = pictures.fit(self.text, is_name=bool(self.own_words))
        if len(terms) == 1 and (pictures.is_strange(self.text) or not self.by_text.found.any()):
            # Examples that prove nothing still order the guesses better than an unknown word does.
            few = np.count_nonzero(self.carried) <= fitting.EXAMPLES_AT_MOST
            self.own_words = learnt if few else self.own_words
        self.by_own = _with_own_words(pictures, terms, self.own_words) if self.own_words else None
        return _either(self.by_text, self.by_own, self.carried) if self.by_own else self.by_text

    def _hinted(self, fits: Fits) -> Mask:
        """Return the photos that other tags point to, unless their pictures say otherwise."""
        if not self.by_text.found.any():
            return self.tags.found
        is_near = fits.strengths >= HINTED_SHARE_OF_CUT * self.by_text.cut
        return self.tags.found & (is_near | ~self.pictures.gallery.has_vector)

    def _heed_rejections(self, fits: Fits) -> None:
        term, pictures = self.terms[0], self.pictures
        names = [self.index.names[tag] for tag in term.tags] if len(self.terms) == 1 else []
        rejected = pictures.rejected_rows(self.index, set(map(tag_key, [self.text, *names])))
        # Tagging a photo afterwards overrules its rejection.
        rejected = rejected[~self.carried[rejected]]
        if len(rejected):
            carriers = np.flatnonzero(self.carried)
            accepted = pictures.gallery.sample_of(carriers, fitting.EXAMPLES_AT_MOST)
            counter = pictures.gallery.sample_of(rejected, fitting.COUNTER_EXAMPLES_AT_MOST)
            fitting.heed(pictures.gallery, fits, accepted, counter)
            fits.found[rejected], fits.strengths[rejected] = False, -1


class _SceneSearch(_Search):
    """A sentence. The picture decides, and each of its words that a photo has adds a little.

    Most words of a sentence are unknown to the model on their own, as `wearing` is, so an own word
    never overrules the whole text here.
    """

    def _fit(self, learnt: list[OwnWord]) -> Fits:
        pictures, own_words = self.pictures, self.own_words
        self.by_text = pictures.fit(self.text)
        self.by_own = _with_own_words(pictures, self.terms, own_words) if own_words else None
        strengths = self.by_text.strengths + np.float32(WORDS_IN_SCENE) * self._share_of_words()
        found = self.by_text.found
        if found.any():
            found = strengths >= self.by_text.cut
        if self.by_own:
            found = found | self.by_own.found
        return replace(self.by_text, strengths=strengths, found=found)

    def _is_by_own_word(self, row: int) -> bool:
        is_a_name = any(self.pictures.is_strange(word.term.text) for word in self.own_words)
        return super()._is_by_own_word(row) and (is_a_name or not self.by_text.found[row])

    def _is_by_text(self, row: int) -> bool:
        return not self.tags.found[row] or super()._is_by_text(row)

    def _share_of_words(self) -> Floats:
        """Return how much of the text each photo has, a rare word counting for more."""
        photos, total = len(self.index.visible_rows), 0.0
        shares = np.zeros(len(self.carried), np.float32)
        for term in self.terms:
            rarity = math.log((photos + 2) / (np.count_nonzero(term.carried) + 1))
            total += rarity
            shares[term.carried] += rarity
            for word in self.own_words:
                if word.term is term:
                    shares[word.fits.found & ~term.carried] += OWN_WORD_IN_SCENE * rarity
        return shares / np.float32(total)


def _with_own_words(
    pictures: PictureSearch, terms: list[QueryTerm], own_words: list[OwnWord]
) -> Fits:
    """Find the photos that show each own word and fit the rest, as in `Rex on the beach`."""
    if len(terms) == 1:
        return own_words[0].fits
    found = reduce(np.logical_and, (word.fits.found | word.term.carried for word in own_words))
    strengths = reduce(np.minimum, (word.fits.strengths for word in own_words))
    rest = [term for term in terms if all(term is not word.term for word in own_words)]
    if rest:
        fits = pictures.fit(" ".join(term.text for term in rest)).strengths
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
