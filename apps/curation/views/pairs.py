from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from apps.accounts.access import member_of
from apps.core.api import checked
from apps.core.pages import page_of
from apps.curation.services.pairs import is_joining, join_all
from apps.photos.pairs import Pairs
from apps.photos.serializers import PhotosSerializer
from apps.photos.services import shots, upkeep

PAIRS_ON_A_PAGE = 20


def pairs(request: HttpRequest) -> HttpResponse:
    member = member_of(request)
    if request.method != "POST":
        context = {
            "page": page_of(request, Pairs(member), PAIRS_ON_A_PAGE),
            "is_joining": is_joining(member),
            "is_looking": upkeep.undescribed().exists(),
        }
        return render(request, "curation/pairs.html", context)
    if "all" in request.POST:
        join_all(actor=member)
    elif "decline" in request.POST:
        shots.keep_apart(actor=member, **checked(PhotosSerializer, request.POST))
    else:
        photo = shots.join_photos(actor=member, **checked(PhotosSerializer, request.POST))
        messages.success(request, _("“%(photo)s” is one photo now.") % {"photo": photo})
    return redirect(request.get_full_path())
