from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import member_of
from apps.operations import demo


@require_POST
def load_demo(request: HttpRequest) -> HttpResponse:
    demo.load_demo(owner=member_of(request))
    messages.success(request, _("The demo is loaded. Try searching for space, or open a photo."))
    return redirect("browse")
