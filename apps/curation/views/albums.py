from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import member_of
from apps.core.pages import page_of
from apps.curation.models import Album
from apps.curation.services.albums import delete_album, save_album
from apps.search.serializers import params_in

ALBUMS_ON_A_PAGE = 24


def albums(request: HttpRequest) -> HttpResponse:
    """Each cover takes a search, so the page's script asks for them one by one."""
    page = page_of(request, Album.objects.visible_to(member_of(request)), ALBUMS_ON_A_PAGE)
    return render(request, "curation/albums.html", {"page": page})


def album(request: HttpRequest, pk: int) -> HttpResponse:
    """An album is the results page, under its name."""
    parameters = dict(_album(request, pk).parameters.lists())
    return redirect(reverse("browse", query={**parameters, "album": pk}))


@require_POST
def save(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    album = save_album(
        actor=member_of(request),
        album=_album(request, pk) if pk else None,
        is_shared="is_shared" in request.POST,
        expand=params_in(request.POST).expand,
        without=request.POST.getlist("without"),
        **{key: request.POST.get(key, "") for key in ("name", "q", "method", "measure", "sort")},
    )
    messages.success(request, _("The album “%(name)s” is saved.") % {"name": album})
    return redirect(album)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    album = _album(request, pk)
    delete_album(actor=member_of(request), album=album)
    messages.success(request, _("The album “%(name)s” is gone. Its photos stay.") % {"name": album})
    return redirect("albums")


def _album(request: HttpRequest, pk: int) -> Album:
    return get_object_or_404(Album.objects.visible_to(member_of(request)), pk=pk)
