from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import member_of
from apps.demo import services


@require_POST
def load_demo(request: HttpRequest) -> HttpResponse:
    services.load_demo(owner=member_of(request))
    text = _("The demo is loaded. Search for “sea at night”, open a photo, or explore Concepts.")
    messages.success(request, text)
    return redirect("browse")
