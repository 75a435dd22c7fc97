from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import member_of
from apps.cases import inspection, selectors
from apps.cases.models import CaseBase, CaseImage
from apps.cases.serializers import BlackOutSerializer, CaseImageEditSerializer
from apps.cases.services import images
from apps.cases.views.common import in_base
from apps.core.api import checked
from apps.core.errors import RefusedError
from tagsite.methods.ontology.visual import SCALES


@require_POST
@in_base
def upload(request: HttpRequest, base: CaseBase, pk: int) -> HttpResponse:
    case, added = selectors.case_in(base, pk), []
    files = request.FILES.getlist("file")
    for number, file in enumerate(files, 1):
        try:
            added.append(images.add_image(actor=member_of(request), case=case, file=file)[0])
        except RefusedError as error:
            # By number, as a message is stored until it is shown and a file's name must not be.
            message = _("File %(number)d of %(all)d: %(cause)s")
            messages.error(request, message % {"number": number, "all": len(files), "cause": error})
    return redirect(added[0] if len(added) == 1 else case)


@in_base
def image(request: HttpRequest, base: CaseBase, pk: int) -> HttpResponse:
    image = selectors.image_in(base, member_of(request), pk)
    waiting = selectors.waiting_images(base, member_of(request)).exclude(pk=pk)
    if request.method == "POST":
        try:
            _act(request, image)
        except RefusedError as error:
            messages.error(request, str(error))
            return redirect(image)
        if request.POST.get("action") == "confirm" and (following := waiting.first()):
            messages.success(request, _("Confirmed. This is the next image that waits for you."))
            return redirect(following)
        return redirect(image.case if request.POST.get("action") == "delete" else image)
    context = {
        "base": base,
        "case": image.case,
        "image": image,
        "levels": inspection.describe_levels(inspection.levels_of(base), image),
        "others_waiting": waiting.count(),
    }
    return render(request, "cases/image.html", context)


def _act(request: HttpRequest, image: CaseImage) -> None:
    actor, form = member_of(request), request.POST
    match form.get("action"):
        case "confirm":
            images.confirm_image(actor=actor, image=image)
        case "region":
            images.mark_image(actor=actor, image=image, region=_marked_area(request))
        case "whole":
            images.mark_image(actor=actor, image=image, region=None)
        case "black-out":
            images.black_out(actor=actor, image=image, area=_marked_area(request))
        case "levels":
            levels = {scale.name: form.get(scale.name) or None for scale in SCALES}
            fields = checked(CaseImageEditSerializer, {"levels": levels})
            images.mark_image(actor=actor, image=image, **fields)
        case "delete":
            images.delete_image(actor=actor, image=image)


def _marked_area(request: HttpRequest) -> list[int]:
    return checked(BlackOutSerializer, {"area": request.POST.getlist("area")})["area"]
