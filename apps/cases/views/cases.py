from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import member_of
from apps.cases import selectors
from apps.cases.models import Access, CaseBase, CaseImage
from apps.cases.serializers import CaseEditSerializer
from apps.cases.services import cases as services
from apps.cases.services.access import require
from apps.cases.views.common import checked, in_base
from apps.core.errors import ConflictError, RefusedError
from apps.core.pages import page_of
from apps.ontologies.names import as_typed

WAITING_SHOWN = 12


@in_base
def cases(request: HttpRequest, base: CaseBase) -> HttpResponse:
    text = request.GET.get("q", "")
    page = page_of(request, selectors.search(base, text), 50)
    waiting = CaseImage.objects.filter(
        case__base=base, uploader=member_of(request), confirmed=False
    )
    context = {
        "base": base,
        "text": text,
        "page": page,
        "cases": selectors.shown_by_id(base, list(page)),
        "waiting": waiting.select_related("case")[:WAITING_SHOWN],
    }
    return render(request, "cases/cases.html", context)


@in_base
def case(request: HttpRequest, base: CaseBase, pk: int) -> HttpResponse:
    case = selectors.case_in(base, pk)
    context = {
        "base": base,
        "case": case,
        "terms": selectors.shown(base, [case])[0].terms,
        "images": case.images.visible_to(member_of(request)),
        "others": selectors.others_of_patient(case),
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
            terms = (as_typed(t.code, t.label) for t in selectors.shown(base, [case])[0].terms)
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


@in_base
def next_quiz(request: HttpRequest, base: CaseBase) -> HttpResponse:
    after = request.GET.get("after", "")
    case = selectors.random_case(base, after=int(after[:18]) if after.isdecimal() else None)
    return redirect("quiz-case", base.slug, case.pk) if case else redirect(base)


@in_base
def quiz(request: HttpRequest, base: CaseBase, pk: int) -> HttpResponse:
    """The answer is not in the page until it is asked for. A reference or notes could tell it."""
    case = selectors.case_in(base, pk)
    terms = selectors.shown(base, [case])[0].terms
    given = selectors.quiz_terms(base, terms)
    context = {
        "base": base,
        "case": case,
        "terms": given,
        "answers": [term for term in terms if term not in given],
        "images": case.images.filter(confirmed=True),
        "is_revealed": "reveal" in request.GET,
    }
    return render(request, "cases/quiz.html", context)
