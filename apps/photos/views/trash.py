from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import member_of
from apps.core.pages import offer_undo, onward, page_of
from apps.photos.models import Photo
from apps.photos.services import trash as services


def trash(request: HttpRequest) -> HttpResponse:
    photos = Photo.objects.in_trash_of(member_of(request)).order_by("-trashed", "id")
    has_own = photos.filter(owner=member_of(request)).exists()
    context = {"page": page_of(request, photos), "has_own": has_own}
    return render(request, "photos/trash.html", context)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    member = member_of(request)
    photo = get_object_or_404(Photo.objects.visible_to(member), pk=pk)
    services.trash_photo(actor=member, photo=photo)
    restoring = reverse("restore-photo", args=[pk], query={"next": photo.get_absolute_url()})
    text = _("“%(photo)s” is in the trash for 30 days.") % {"photo": photo}
    offer_undo(request, text + _about_linked_files(Photo.objects.filter(pk=pk)), restoring)
    return redirect(onward(request))


@require_POST
def restore(request: HttpRequest, pk: int) -> HttpResponse:
    member = member_of(request)
    photo = get_object_or_404(Photo.objects.in_trash_of(member), pk=pk)
    services.restore_photo(actor=member, photo=photo)
    messages.success(request, _("“%(photo)s” is back.") % {"photo": photo})
    return redirect(onward(request, reverse("trash")))


@require_POST
def purge(request: HttpRequest, pk: int) -> HttpResponse:
    member = member_of(request)
    photo = get_object_or_404(Photo.objects.in_trash_of(member), pk=pk)
    services.purge_photo(actor=member, photo=photo)
    return redirect("trash")


@require_POST
def empty(request: HttpRequest) -> HttpResponse:
    member = member_of(request)
    note = _about_linked_files(Photo.objects.in_trash_of(member).filter(owner=member))
    services.empty_trash(actor=member)
    messages.success(request, _("Your photos in the trash are deleted for good.") + note)
    return redirect("trash")


def _about_linked_files(photos: QuerySet[Photo]) -> str:
    is_linked = photos.filter(files__is_linked=True).exists()
    return " " + _("Files in a linked folder stay where they are.") if is_linked else ""
