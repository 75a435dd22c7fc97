"""An edit that touches cases waits until its author has seen their number."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string
from django.utils.translation import ngettext

from apps.accounts.models import Member
from apps.core.errors import ConflictError
from apps.ontologies.models import Ontology, Upload
from apps.ontologies.selectors import touched_since
from apps.ontologies.services.changes import lock

count_cases_with = import_string(settings.CASE_COUNTER)


class TouchesCasesError(ConflictError):
    def __init__(self, cases: int) -> None:
        message = ngettext(
            "This touches %(cases)s case in the case bases that you belong to.",
            "This touches %(cases)s cases in the case bases that you belong to.",
            cases,
        )
        super().__init__(message % {"cases": f"{cases:,}"})
        self.cases = cases


@contextmanager
def counting_cases(actor: Member, ontology: Ontology, confirm: bool) -> Iterator[None]:
    """Unless they are confirmed, take back the block's edits if they touch the actor's cases."""
    with transaction.atomic():
        lock(actor, ontology)
        revision = ontology.revision
        yield
        touched = set() if confirm else touched_since(ontology, revision)
        if cases := count_cases_with(actor, ontology, touched):
            raise TouchesCasesError(cases)


def preview_with_cases(upload: Upload) -> dict[str, Any] | None:
    """Return a release's preview, with the number of its author's cases that it touches."""
    if upload.preview is None or upload.ontology is None:
        return None
    preview = dict(upload.preview)
    preview["cases"] = count_cases_with(upload.author, upload.ontology, preview.pop("touched"))
    return preview
