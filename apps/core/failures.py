"""The answer to a request that was refused, or that failed on the site's side."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from apps.core.outages import is_out_of_room, is_outage

TRY_AGAIN_SECONDS = 5


def refusal(request: HttpRequest, reason: str, status: int) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": reason}, status=status)
    return render(request, "refused.html", {"reason": reason}, status=status)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the error, whether a view or middleware raised it."""
    error = sys.exception()
    if is_out_of_room(error):
        status, reason = 507, _("The site's disk is full. Tell an admin, and try again later.")
    elif is_outage(error):
        status, reason = 503, _("The site cannot use its database or files now. Try again soon.")
    else:
        status, reason = 500, _("Something went wrong on the site. Its log has the cause.")
    headers = {} if status == 500 else {"Retry-After": str(TRY_AGAIN_SECONDS)}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": reason}, status=status, headers=headers)
    # Without the request, since drawing the member's menu would need the database.
    page = render_to_string("500.html", {"reason": reason})
    return HttpResponse(page, status=status, headers=headers)
