from functools import partial

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import member_of
from apps.core.pages import onward, page_of
from apps.photos import history
from apps.photos.models import Photo
from apps.photos.writing import LABELS


def steps(request: HttpRequest, pk: int) -> HttpResponse:
    photo = get_object_or_404(Photo.objects.visible_to(request.user), pk=pk)
    page = page_of(request, history.history_of(photo, member_of(request)), 30)
    return render(request, "photos/history.html", {"photo": photo, "page": page})


@require_POST
def undo(request: HttpRequest, pk: int, revision: int) -> HttpResponse:
    photo = get_object_or_404(Photo.objects.visible_to(request.user), pk=pk)
    undo_step = partial(history.undo_step, actor=member_of(request), photo=photo)
    restored, left = undo_step(revision=revision, confirm="confirm" in request.POST)
    if restored:
        names = ", ".join(f"“{LABELS[name]}”" for name in restored)
        messages.success(request, _("Put back as before: %(fields)s.") % {"fields": names})
    elif not left:
        messages.info(request, _("There was nothing left to undo."))
    for name, why in left.items():
        text = _("“%(field)s” was not restored: %(why)s.") % {"field": LABELS[name], "why": why}
        messages.warning(request, text)
    if Photo.objects.visible_to(request.user).contains(photo):
        return redirect(onward(request, reverse("photo-history", args=[pk])))
    is_in_trash = Photo.objects.in_trash_of(member_of(request)).contains(photo)
    return redirect("trash" if is_in_trash else "/")
