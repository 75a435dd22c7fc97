from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import member_of
from apps.core.api import checked
from apps.photos.models import Photo
from apps.photos.serializers import PhotosSerializer, SplitSerializer
from apps.photos.services import shots


@require_POST
def join(request: HttpRequest) -> HttpResponse:
    photo = shots.join_photos(actor=member_of(request), **checked(PhotosSerializer, request.POST))
    messages.success(request, _("“%(photo)s” is one photo now.") % {"photo": photo})
    return redirect(photo)


@require_POST
def split(request: HttpRequest, pk: int) -> HttpResponse:
    member = member_of(request)
    photo = get_object_or_404(Photo.objects.visible_to(member), pk=pk)
    parts = shots.split_photo(actor=member, photo=photo, **checked(SplitSerializer, request.POST))
    messages.success(request, _("“%s” is a photo of its own now.") % parts[0].filename)
    return redirect(parts[0])
