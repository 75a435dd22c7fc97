"""The filters on who made a photo and how it was rated."""

import re

import numpy as np
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files.metadata import BEST_RATING
from apps.index.batch import field_codes
from apps.index.visible import Scope
from apps.search.matches import Match, literal
from tagsite.methods.tags.lists import hold_sequence


def created_by(scope: Scope, text: str) -> Match:
    return _with_phrase(scope, "creator", text, _("“%(text)s” in the creator") % {"text": text})


def under_copyright(scope: Scope, text: str) -> Match:
    return _with_phrase(scope, "copyright", text, _("“%(text)s” in the copyright") % {"text": text})


def rated(scope: Scope, text: str) -> Match:
    found = re.fullmatch(r"([0-5]?)(\.\.|\+)?([0-5]?)", text)
    if not found or not (found[1] or found[3]) or (found[3] and not found[2]):
        raise RefusedError(
            _("“%(text)s” is not a rating. Write 5, 4.. or 1..3, or 0 for none.") % {"text": text}
        )
    last = int(found[3] or BEST_RATING) if found[2] else int(found[1])
    least, most = sorted([int(found[1] or 1), last])
    ratings = scope.index["ratings"]
    reason = _("rated %(stars)s") % {"stars": text}
    return literal(scope.visible & (ratings >= least) & (ratings <= most), reason)


def _with_phrase(scope: Scope, field: str, text: str, reason: str) -> Match:
    codes, lists = np.array(field_codes(field, text)[:-1], np.int64), scope.index.words
    rows = np.empty(0, np.int64)
    if len(codes):
        rows = min((lists.rows_between(code, code) for code in codes), key=len)
        rows = rows[hold_sequence(lists.offsets, lists.terms, rows, codes, codes)]
    return literal(scope.visible & scope.mask_of(rows), reason)
