from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import member_of
from apps.cases import selectors
from apps.cases.models import FIELD_NAMES, Access, Case, CaseBase
from apps.cases.search import search
from apps.cases.serializers import CaseEditSerializer
from apps.cases.services import cases as services
from apps.cases.services.access import require
from apps.cases.snapshots import snapshot_of
from apps.cases.views.common import in_base
from apps.core.api import checked
from apps.core.edit_forms import noted_as_opened, opened_with, with_later_edits
from apps.core.errors import ConflictError, RefusedError
from apps.core.pages import page_of
from apps.ontologies.names import as_typed


@in_base
def cases(request: HttpRequest, base: CaseBase) -> HttpResponse:
    text, error = request.GET.get("q", ""), None
    try:
        page = page_of(request, search(base, text), 50)
    except RefusedError as refusal:
        page, error = page_of(request, []), refusal
    waiting = selectors.waiting_images(base, member_of(request))
    context = {
        "base": base,
        "text": text,
        "error": error,
        "is_behind": text and snapshot_of(base).has_old_ontology,
        "page": page,
        "cases": selectors.with_images(selectors.shown_by_id(base, list(page))),
        "waiting": waiting.count(),
        "first_waiting": waiting.first(),
    }
    return render(request, "cases/cases.html", context, status=400 if error else 200)


@in_base
def case(request: HttpRequest, base: CaseBase, pk: int) -> HttpResponse:
    case = selectors.case_in(base, pk)
    context = {
        "base": base,
        "case": case,
        "terms": selectors.terms_of(case),
        "images": case.images.visible_to(member_of(request)),
        "others": selectors.with_images(selectors.others_of_patient(case)),
        "history": selectors.history_of(case),
    }
    return render(request, "cases/case.html", context)


@in_base
def edit(request: HttpRequest, base: CaseBase, pk: int | None = None) -> HttpResponse:
    """Add or edit a case. A refused one comes back in the form, so that nothing is lost."""
    actor = member_of(request)
    require(actor, base, Access.WRITE)
    case = None if pk is None else selectors.case_in(base, pk)
    outcomes = selectors.outcomes_of(base)[:100]
    context: dict[str, Any] = {"base": base, "case": case, "outcomes": outcomes}
    stored = _form_values(case) if case else {"patient": request.GET.get("patient", "")}
    if request.method != "POST":
        return render(request, "cases/edit.html", context | {"values": opened_with(stored)})
    values = with_later_edits(request, stored) if case else request.POST.dict()
    try:
        fields = checked(CaseEditSerializer, {"terms": ""} | values)
        if case:
            return redirect(services.edit_case(actor=actor, case=case, **fields))
        return redirect(services.add_case(actor=actor, base=base, **fields))
    except RefusedError as error:
        if case and isinstance(error, ConflictError):
            # The page now shows the other edit, so saving again is a knowing choice.
            edits_since = case.version - fields["version"]
            context["history"] = selectors.history_of(case)[: max(edits_since, 1)]
            values |= noted_as_opened(stored)
        context |= {"values": values, "error": error}
        return render(request, "cases/edit.html", context, status=error.status)


def _form_values(case: Case) -> dict[str, object]:
    terms = "\n".join(as_typed(term.code, term.label) for term in selectors.terms_of(case))
    return {name: getattr(case, name) for name in [*FIELD_NAMES, "version"]} | {"terms": terms}


@require_POST
@in_base
def delete(request: HttpRequest, base: CaseBase, pk: int) -> HttpResponse:
    services.delete_case(actor=member_of(request), case=selectors.case_in(base, pk))
    messages.success(request, _("The case was deleted."))
    return redirect(base)
