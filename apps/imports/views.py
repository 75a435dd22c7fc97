from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import member_of
from apps.core.api import checked
from apps.core.errors import RefusedError
from apps.core.pages import page_of
from apps.imports import selectors, services
from apps.imports.models import Import, Outcome
from apps.photos.access import Visibility
from apps.photos.serializers import DetailsSerializer


def imports(request: HttpRequest) -> HttpResponse:
    """Start an import from zips, and see the earlier ones."""
    member = member_of(request)
    if request.method == "POST":
        try:
            record = services.upload_import(
                owner=member,
                files=request.FILES.getlist("file"),
                manifest=request.FILES.get("manifest"),
                include_deleted="include_deleted" in request.POST,
                code_page=request.POST.get("code_page", ""),
                dry_run="dry_run" in request.POST,
                **checked(DetailsSerializer, request.POST),
            )
        except RefusedError as error:
            messages.error(request, str(error))
        else:
            return redirect(record)
    page = page_of(request, selectors.imports_of(member), 20)
    counts = selectors.counts_of(page)
    context = {
        "page": page,
        "rows": [(record, selectors.summary(+counts[record.pk])) for record in page],
        "is_busy": any(record.status == "running" for record in page),
        "values": request.POST,
        "visibilities": Visibility.choices,
    }
    return render(request, "imports/imports.html", context)


def report(request: HttpRequest, pk: int) -> HttpResponse:
    record = _own(request, pk)
    counts = selectors.counts_of([record])[record.pk]
    tabs = [(outcome, counts[outcome]) for outcome in selectors.REPORT_ORDER if counts[outcome]]
    shown = request.GET.get("outcome", "")
    if shown not in Outcome.values:
        shown = tabs[0][0] if tabs else Outcome.ADDED
    has_changes = not record.is_dry_run and (counts[Outcome.ADDED] or counts[Outcome.UPDATED])
    context = {
        "record": record,
        "tabs": tabs,
        "shown": shown,
        "page": page_of(request, record.lines.filter(outcome=shown).select_related("photo"), 50),
        "shareable": selectors.shareable_photos(record).count(),
        "has_changes": has_changes,
        "has_photos": selectors.photos_of(record).filter(photo__trashed=None).exists(),
        "minutes_left": -(-(record.seconds_left or 0) // 60),
    }
    return render(request, "imports/report.html", context)


@require_POST
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    services.undo_import(record=_own(request, pk))
    return redirect("import", pk)


@require_POST
def confirm(request: HttpRequest, pk: int) -> HttpResponse:
    services.confirm_import(record=_own(request, pk))
    return redirect("import", pk)


@require_POST
def share(request: HttpRequest, pk: int) -> HttpResponse:
    count = services.share_import(record=_own(request, pk))
    messages.success(request, _("Shared with all members: %(count)d.") % {"count": count})
    return redirect("import", pk)


def _own(request: HttpRequest, pk: int) -> Import:
    return get_object_or_404(selectors.imports_of(member_of(request)), pk=pk)
