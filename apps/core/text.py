"""Cleaning text that people type or paste."""

import re
import unicodedata

# Controls, lone surrogates, and the invisible marks that come along with pasted text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\u200b\u202a-\u202e\ufeff]")


def clean_text(text: str) -> str:
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text)).strip()


def clean_line(text: str) -> str:
    return " ".join(clean_text(text).split())
