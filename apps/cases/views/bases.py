from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import member_of
from apps.accounts.selectors import member_named
from apps.cases import selectors, serializers
from apps.cases.models import Access, CaseBase
from apps.cases.services import bases as services
from apps.cases.views.common import in_base
from apps.core.api import checked
from apps.core.errors import RefusedError
from apps.ontologies.models import BUILT_IN, Ontology
from apps.ontologies.selectors import current_terms


def bases(request: HttpRequest) -> HttpResponse:
    member, error = member_of(request), None
    if request.method == "POST":
        try:
            fields = checked(serializers.NewCaseBaseSerializer, request.POST)
            return redirect(services.create_base(actor=member, **fields))
        except RefusedError as refusal:
            error = refusal
    context = {
        "bases": selectors.with_counts(selectors.bases_of(member)),
        "ontologies": Ontology.objects.only("slug", "title"),
        "values": request.POST or {"ontology": BUILT_IN},
        "error": error,
    }
    return render(request, "cases/bases.html", context, status=error.status if error else 200)


@in_base
def settings(request: HttpRequest, base: CaseBase) -> HttpResponse:
    assessment = current_terms(base.ontology, [base.assessment]).get(base.assessment)
    values, error = vars(base) | {"assessment": assessment.label if assessment else ""}, None
    if request.method == "POST":
        try:
            fields = checked(serializers.CaseBaseEditSerializer, request.POST)
            services.edit_base(actor=member_of(request), base=base, **fields)
            messages.success(request, _("Saved."))
            return redirect("casebase-settings", base.slug)
        except RefusedError as refusal:
            values, error = request.POST.dict(), refusal
    context: dict[str, Any] = {"base": base, "values": values, "error": error}
    context |= {
        "memberships": base.memberships.select_related("member"),
        "accesses": Access.choices,
    }
    return render(request, "cases/settings.html", context, status=error.status if error else 200)


@require_POST
@in_base
def members(request: HttpRequest, base: CaseBase) -> HttpResponse:
    actor, name = member_of(request), request.POST.get("name", "")
    try:
        if "remove" in request.POST:
            member = selectors.member_in(base, name)
            services.remove_member(actor=actor, base=base, member=member)
            if member == actor:
                return redirect("casebases")
        else:
            access = checked(serializers.CaseAccessSerializer, request.POST)["access"]
            services.set_member(actor=actor, base=base, member=member_named(name), access=access)
    except RefusedError as error:
        messages.error(request, str(error))
    return redirect("casebase-settings", base.slug)


@require_POST
@in_base
def delete(request: HttpRequest, base: CaseBase) -> HttpResponse:
    if request.POST.get("slug", "").strip() != base.slug:
        raise RefusedError(_("Type the base's short name to delete it."))
    services.delete_base(actor=member_of(request), base=base)
    messages.success(request, _("The case base was deleted."))
    return redirect("casebases")
