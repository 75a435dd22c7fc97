"""How text is cut into words, and which differences between words a search forgives."""

from functools import lru_cache

import regex
from anyascii import anyascii
from xxhash import xxh3_64_intdigest

from apps.photos.tags import tag_key

# Scripts written without spaces give a word for each character, and a phrase finds any run.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(
    rf"(?=[{_UNSPACED}\p{{So}}])\X|(?:[[\p{{L}}\p{{M}}]--[{_UNSPACED}]])+(?:[#+]+(?!\w))?|\p{{N}}+",
    regex.VERSION1,
)
_UNSPACED_LETTER = regex.compile(f"[{_UNSPACED}]")
_LATIN = regex.compile(r"[\p{Latin}\p{M}]+")
_GREEK_AND_CYRILLIC_ACCENTS = str.maketrans("άέήίόύώϊϋΐΰё", "αεηιουωιυιυе")

# A word's code has its plain form in the high bits and its exact spelling in the low ones.
SPELLING_BITS = 18
SPELLING_MASK = (1 << SPELLING_BITS) - 1
# Stands between two texts, so that no phrase runs from one into the next.
TEXT_BREAK = 0

_IRREGULAR = {
    "child": "children", "person": "people", "man": "men", "woman": "women", "foot": "feet",
    "tooth": "teeth", "goose": "geese", "mouse": "mice", "ox": "oxen", "cactus": "cacti",
    "fungus": "fungi", "leaf": "leaves", "wolf": "wolves", "calf": "calves", "knife": "knives",
    "shelf": "shelves", "loaf": "loaves", "scarf": "scarves", "hoof": "hooves", "elf": "elves",
    "wife": "wives", "half": "halves",
}  # fmt: skip
_IRREGULAR |= {plural: singular for singular, plural in _IRREGULAR.items()}
_NOT_PLURALS = {"news", "mars", "wales", "jeans", "shorts", "paris", "texas", "lens", "cannes"}
_TAKES_ES = ("s", "x", "z", "ch", "sh", "o")

LINKING_WORDS = frozenset(
    {"a", "an", "and", "at", "by", "for", "in", "of", "on", "the", "to", "with"}
)


def words_of(text: str) -> list[str]:
    return _WORD.findall(tag_key(text))


def things_in_scene(text: str) -> int:
    """Count the telling words of a text such as `dog on a beach`. It is 0 for a mere name."""
    unspaced = len(_UNSPACED_LETTER.findall(text))
    words = _UNSPACED_LETTER.sub(" ", text).lower().split()
    telling = [word for word in words if word not in LINKING_WORDS and words_of(word)]
    # A word of a script without spaces has about two letters.
    things = len(telling) + unspaced // 2
    return things if things >= 2 and len(words) + unspaced // 2 >= 3 else 0


def plain(word: str) -> str:
    """Drop accents. Marks in other scripts make other letters, so they stay."""
    if word.isascii():
        return word
    is_latin = _LATIN.fullmatch(word)
    return anyascii(word).lower() if is_latin else word.translate(_GREEK_AND_CYRILLIC_ACCENTS)


def plain_text(text: str) -> str:
    return " ".join(map(plain, words_of(text)))


def number_forms(word: str) -> list[str]:
    """Return a plain word and its likely English singular or plural.

    A stemmer would also join `anime` with `animal`. A form that is no word finds nothing.
    """
    if word in _IRREGULAR:
        return [word, _IRREGULAR[word]]
    if len(word) < 3 or not (word.isascii() and word.isalpha()) or word in _NOT_PLURALS:
        return [word]
    forms = [word + "s", word + "es" * word.endswith(_TAKES_ES)]
    if word.endswith("y"):
        forms.append(word[:-1] + "ies")
    if word.endswith("s") and not word.endswith("ss") and len(word) > 3:
        forms.append(word[:-1])
        if word.endswith("es") and word[:-2].endswith(_TAKES_ES):
            forms.append(word[:-2])
        if word.endswith("ies"):
            forms.append(word[:-3] + "y")
    return list(dict.fromkeys([word, *(form for form in forms if form not in _NOT_PLURALS)]))


def hash_of(text: str) -> int:
    return xxh3_64_intdigest(text.encode()) >> 1


@lru_cache(maxsize=2**17)
def code_of(word: str) -> int:
    """Return a word's 63-bit code. Words that differ only in accents are neighbours."""
    return hash_of(plain(word)) & ~SPELLING_MASK | hash_of(word) & SPELLING_MASK
