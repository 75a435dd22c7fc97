from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.accounts.access import member_of
from apps.cases.models import Access, CaseBase
from apps.cases.services import importing
from apps.cases.services.access import require
from apps.cases.sources import files_of
from apps.cases.tables import Replacements, Role
from apps.cases.views.common import in_base
from apps.core.errors import RefusedError
from apps.ontologies.selectors import current_terms

CASES_SHOWN = 5
# Each takes three fields of the form, and Django accepts a thousand.
MAX_MEANINGS = 100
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
        message %= vars(report)
        if report.images:
            images = ngettext("%d image added.", "%d images added.", report.images)
            message += " " + images % report.images
        messages.success(request, message)
        # A script would follow a redirect itself, and so use up the messages.
        return HttpResponse(status=204) if "X-Requested-With" in request.headers else redirect(base)
    context = _shown(base, report, values) | {"base": base, "is_preview": is_preview}
    return render(request, "cases/import.html", context)


def _shown(base: CaseBase, report: importing.Report, values: Replacements) -> dict[str, Any]:
    table = report.table
    first = [row.fields for row in table.cases[:CASES_SHOWN]]
    terms = current_terms(base.ontology, (code for row in first for code in row.get("terms", [])))
    unknown = [problem for problem in report.problems if problem.column][:MAX_MEANINGS]
    still_unknown = {(problem.column, problem.value) for problem in unknown}
    return {
        "report": report,
        "roles": Role.choices,
        "columns": [(name, role, table.examples[name]) for name, role in table.roles.items()],
        "cases": [(row, [terms[code].label for code in row.get("terms", [])]) for row in first],
        "image_count": sum(len(row.images) for row in table.cases),
        "unknown": unknown,
        "other_problems": [problem for problem in report.problems if problem not in unknown],
        "meanings": [
            (column, value, meaning or LEAVE_OUT)
            for column, own in values.items()
            for value, meaning in own.items()
            if (column, value) not in still_unknown
        ],
    }


def _run(
    request: HttpRequest, base: CaseBase, values: dict[str, dict[str, str]], is_preview: bool
) -> importing.Report:
    files = request.FILES.getlist("file")
    if not files:
        raise RefusedError(_("Choose the table. The site keeps no copy between the steps."))
    form = request.POST
    with files_of(files[0], request.FILES.getlist("images")) as source:
        return importing.import_cases(
            actor=member_of(request),
            base=base,
            source=source,
            columns=dict(zip(form.getlist("column"), form.getlist("role"), strict=False)),
            values=values,
            preview=is_preview,
            check_images="table_only" not in form,
            confirm_images="confirm_images" in form,
        )


def _meanings(request: HttpRequest) -> dict[str, dict[str, str]]:
    lists = (request.POST.getlist(name) for name in ("value_column", "value", "meaning"))
    values: dict[str, dict[str, str]] = defaultdict(dict)
    for column, value, meaning in zip(*lists, strict=False):
        if meaning := meaning.strip():
            values[column][value] = "" if meaning == LEAVE_OUT else meaning
    return values
