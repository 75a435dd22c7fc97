from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import member_of
from apps.cases import selectors
from apps.cases.models import Access, CaseBase
from apps.cases.search import search
from apps.cases.serializers import CaseEditSerializer
from apps.cases.services import cases as services
from apps.cases.services.access import require
from apps.cases.views.common import checked, in_base
from apps.core.errors import ConflictError, RefusedError
from apps.core.pages import page_of
from apps.ontologies.names import as_typed


@in_base
def cases(request: HttpRequest, base: CaseBase) -> HttpResponse:
    text = request.GET.get("q", "")
    page = page_of(request, search(base, text), 50)
    waiting = selectors.waiting_images(base, member_of(request))
    context = {
        "base": base,
        "text": text,
        "page": page,
        "cases": selectors.with_images(selectors.shown_by_id(base, list(page))),
        "waiting": waiting.count(),
        "first_waiting": waiting.first(),
    }
    return render(request, "cases/cases.html", context)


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
    if request.method != "POST":
        values = {"patient": request.GET.get("patient", "")}
        if case:
            terms = (as_typed(t.code, t.label) for t in selectors.terms_of(case))
            values = vars(case) | {"terms": "\n".join(terms)}
        return render(request, "cases/edit.html", context | {"values": values})
    values = request.POST.dict()
    try:
        terms_typed = {"terms": values.get("terms", "").splitlines()}
        fields = checked(CaseEditSerializer, values | terms_typed)
        if case:
            return redirect(services.edit_case(actor=actor, case=case, **fields))
        return redirect(services.add_case(actor=actor, base=base, **fields))
    except RefusedError as error:
        if case and isinstance(error, ConflictError):
            # The page now shows the other edit, so saving again is a knowing choice.
            values["version"] = str(case.version)
            context["history"] = selectors.history_of(case)[:3]
        context |= {"values": values, "error": error}
        return render(request, "cases/edit.html", context, status=error.status)


@require_POST
@in_base
def delete(request: HttpRequest, base: CaseBase, pk: int) -> HttpResponse:
    services.delete_case(actor=member_of(request), case=selectors.case_in(base, pk))
    messages.success(request, _("The case was deleted."))
    return redirect(base)
