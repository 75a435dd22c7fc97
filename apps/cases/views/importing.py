from collections import defaultdict

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from apps.accounts.access import member_of
from apps.cases.models import Access, CaseBase
from apps.cases.services import importing
from apps.cases.services.access import require
from apps.cases.tables import Role
from apps.cases.views.common import in_base
from apps.core.errors import RefusedError
from apps.ontologies.selectors import current_terms

CASES_SHOWN = 5
# Each takes three fields of the form, and Django accepts a thousand.
MOST_MEANINGS = 100
LEAVE_OUT = "-"


@in_base
def import_table(request: HttpRequest, base: CaseBase) -> HttpResponse:
    require(member_of(request), base, Access.WRITE)
    if request.method != "POST":
        return render(request, "cases/import.html", {"base": base})
    is_preview, values = "import" not in request.POST, _meanings(request)
    try:
        report = _run(request, base, values, is_preview)
    except RefusedError as error:
        context = {"base": base, "error": error}
        return render(request, "cases/import.html", context, status=error.status)
    if not is_preview and not report.problems:
        message = _("%(added)d cases added, %(updated)d updated and %(unchanged)d unchanged.")
        messages.success(request, message % vars(report))
        return redirect(base)
    first = report.table.cases[:CASES_SHOWN]
    terms = current_terms(
        base.ontology, (code for row in first for code in row.fields.get("terms", []))
    )
    unknown = [problem for problem in report.problems if problem.column][:MOST_MEANINGS]
    still_unknown = {(problem.column, problem.value) for problem in unknown}
    return render(
        request,
        "cases/import.html",
        {
            "base": base,
            "report": report,
            "is_preview": is_preview,
            "roles": Role.choices,
            "columns": [
                (*each, report.table.examples[each[0]]) for each in report.table.roles.items()
            ],
            "cases": [
                (row.fields, [terms[c] for c in row.fields.get("terms", [])]) for row in first
            ],
            "unknown": unknown,
            "other_problems": [problem for problem in report.problems if problem not in unknown],
            "meanings": [
                (column, value, meaning or LEAVE_OUT)
                for column, own in values.items()
                for value, meaning in own.items()
                if (column, value) not in still_unknown
            ],
        },
    )


def _run(
    request: HttpRequest, base: CaseBase, values: dict[str, dict[str, str]], is_preview: bool
) -> importing.Report:
    files = request.FILES.getlist("file")
    if not files:
        raise RefusedError(_("Choose the table. The site keeps no copy between the steps."))
    form = request.POST
    return importing.import_cases(
        actor=member_of(request),
        base=base,
        data=files[0].read(),
        columns=dict(zip(form.getlist("column"), form.getlist("role"), strict=False)),
        values=values,
        preview=is_preview,
        confirm_images="confirm_images" in form,
        open_image=importing.among(request.FILES.getlist("images")),
    )


def _meanings(request: HttpRequest) -> dict[str, dict[str, str]]:
    lists = (request.POST.getlist(name) for name in ("value_column", "value", "meaning"))
    values: dict[str, dict[str, str]] = defaultdict(dict)
    for column, value, meaning in zip(*lists, strict=False):
        if meaning := meaning.strip():
            values[column][value] = "" if meaning == LEAVE_OUT else meaning
    return values
