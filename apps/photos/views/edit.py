from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.access import member_of
from apps.accounts.models import Member
from apps.core.api import checked
from apps.core.edit_forms import noted_as_opened, opened_with, with_later_edits
from apps.core.errors import ConflictError, RefusedError
from apps.photos.access import Visibility
from apps.photos.fields import DETAILS
from apps.photos.models import Photo
from apps.photos.serializers import EditSerializer
from apps.photos.services.editing import edit_photo


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    """Edit a photo's details. A refused edit comes back in the form, so that nothing is lost."""
    member = member_of(request)
    photo = get_object_or_404(Photo.objects.editable_by(member), pk=pk)
    # The parameters hold the photo's place in the results that it was opened from.
    back = reverse("photo", args=[pk], query=request.GET)
    context = {"photo": photo, "visibilities": _visibilities(photo, member), "back": back}
    details = photo.details_for(member)
    stored = {name: DETAILS[name].as_typed(value) for name, value in details.items()}
    stored["taken"] = stored["taken"].replace("T", " ")
    stored |= {"visibility": photo.visibility, "version": photo.version}
    stored["tags"] = "\n".join(photo.tag_names)
    if request.method != "POST":
        return render(request, "photos/edit.html", context | {"values": opened_with(stored)})
    values = with_later_edits(request, stored)
    try:
        edit_photo(actor=member, photo=photo, is_typed=True, **checked(EditSerializer, values))
    except RefusedError as error:
        is_conflict = isinstance(error, ConflictError)
        if is_conflict:
            # The page now shows the other edit, so saving again is a knowing choice.
            values |= noted_as_opened(stored)
        context |= {"values": values, "error": error, "now": details if is_conflict else None}
        return render(request, "photos/edit.html", context, status=error.status)
    messages.success(request, _("Saved."))
    return redirect(back if Photo.objects.editable_by(member).contains(photo) else "/")


def _visibilities(photo: Photo, member: Member) -> list[tuple[str, Any]]:
    """Only the owner can widen, and “Only me” would hide the photo from an editor for good."""
    if photo.owner_id == member.pk:
        return list(Visibility.choices)
    return [each for each in Visibility.choices if each[0] in (Visibility.SHARED, photo.visibility)]
