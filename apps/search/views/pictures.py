from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.accounts.access import member_of
from apps.core.errors import RefusedError
from apps.photos.models import Photo
from apps.photos.services.editing import decide_on_tag
from apps.search import pictures
from apps.search.views.browse import results_page
from apps.vision.selectors import state


def by_picture(request: HttpRequest) -> HttpResponse:
    if like := request.GET.get("like"):
        vector = pictures.from_text(like)
        return results_page(request, partial(pictures.search, request.user, vector), like=like)
    problem = ""
    if file := request.FILES.get("file"):
        try:
            like = pictures.as_text(pictures.vector_of(file))
        except RefusedError as error:
            problem = str(error)
        else:
            return redirect(reverse("by-picture", query={"like": like}))
    context = {"problem": problem, "model_state": state()}
    return render(request, "search/by_picture.html", context, status=400 if problem else 200)


@require_POST
def decide(request: HttpRequest, pk: int) -> HttpResponse:
    photo = get_object_or_404(Photo.objects.visible_to(request.user), pk=pk)
    if "reject" in request.POST:
        decide_on_tag(actor=member_of(request), name=request.POST["reject"], reject=[pk])
    else:
        decide_on_tag(actor=member_of(request), name=request.POST.get("accept", ""), accept=[pk])
    return redirect(photo)
