from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import admins_only, member_of
from apps.accounts.models import Member
from apps.core.api import checked
from apps.core.errors import RefusedError
from apps.core.pages import page_of
from apps.folders import selectors, services
from apps.folders.serializers import LinkSerializer
from apps.photos.models import LinkedFolder


@admins_only
def folders(request: HttpRequest) -> HttpResponse:
    admin, error = member_of(request), None
    if request.method == "POST":
        try:
            services.request_link(actor=admin, **checked(LinkSerializer, request.POST))
            return redirect("linked-folders")
        except RefusedError as refusal:
            error = refusal
    reports = selectors.reports_on(list(selectors.linked_folders()), admin)
    context = {
        "reports": [(each, selectors.notes_seen_by(admin, each.folder)) for each in reports],
        "is_busy": any(
            each.job or (each.awaiting_previews and not each.folder.problem) for each in reports
        ),
        "roots": settings.FOLDER_ROOTS,
        "members": Member.objects.filter(is_active=True).order_by("key"),
        "minutes": settings.SCAN_MINUTES,
        "values": request.POST,
        "error": error,
    }
    return render(request, "folders/folders.html", context, status=error.status if error else 200)


@admins_only
def problems(request: HttpRequest, pk: int) -> HttpResponse:
    folder = _folder(pk)
    page = page_of(request, selectors.files_left_out(folder, member_of(request)), 50)
    return render(request, "folders/problems.html", {"folder": folder, "page": page})


@require_POST
@admins_only
def scan(request: HttpRequest, pk: int) -> HttpResponse:
    again = "include_deleted" in request.POST
    services.request_scan(folder=_folder(pk), actor=member_of(request), include_deleted=again)
    return redirect("linked-folders")


@require_POST
@admins_only
def sidecars(request: HttpRequest, pk: int) -> HttpResponse:
    is_on = request.POST.get("writes_sidecars") == "true"
    services.set_sidecar_writing(folder=_folder(pk), writes_sidecars=is_on)
    on, off = _("Edits now go into sidecars."), _("Nothing more is written to the folder.")
    messages.success(request, on if is_on else off)
    return redirect("linked-folders")


@admins_only
def unlink(request: HttpRequest, pk: int) -> HttpResponse:
    folder = _folder(pk)
    if request.method != "POST":
        return render(request, "folders/unlink.html", {"folder": folder})
    services.request_unlink(folder=folder, actor=member_of(request))
    messages.success(request, _("%s is being unlinked. Its files stay where they are.") % folder)
    return redirect("linked-folders")


def _folder(pk: int) -> LinkedFolder:
    return get_object_or_404(selectors.linked_folders(), pk=pk)
