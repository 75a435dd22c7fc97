from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.cases import scans, selectors
from apps.cases.models import CaseBase
from apps.cases.serializers import SimilarQuerySerializer
from apps.cases.similar import find_similar
from apps.cases.views.common import METHOD_LABELS, in_base
from apps.core.api import checked
from apps.core.errors import RefusedError
from apps.files.scans import read_scan


@in_base
def similar(request: HttpRequest, base: CaseBase) -> HttpResponse:
    """A query is in the address, unless it sends an image."""
    form = request.POST if request.method == "POST" else request.GET
    values = {name: value for name, value in form.items() if value}
    context: dict[str, Any] = {"base": base, "values": values, "methods": METHOD_LABELS}
    data: dict[str, Any] = values | request.FILES.dict()
    if any(region := form.getlist("area")):
        data["region"] = region
    try:
        query = checked(SimilarQuerySerializer, data)
        if "case" in query:
            context["case"] = query["case"] = selectors.case_in(base, query["case"])
        if query["terms"] or query.keys() & {"case", "file"}:
            context["answer"] = answer = find_similar(base, **query)
            # A case that scores nothing only fills the limit, and is like the query in no way.
            alike = [each for each in answer.results if each.score]
            context["results"] = selectors.with_images(alike)
    except RefusedError as error:
        return render(request, "cases/similar.html", context | {"error": error}, status=400)
    return render(request, "cases/similar.html", context)


@require_POST
@in_base
def query_image(request: HttpRequest, base: CaseBase) -> HttpResponse:
    """Decode an image for the viewer, as no browser reads DICOM. Nothing is stored."""
    if "file" not in request.FILES:
        raise RefusedError(_("Choose an image."))
    scan = read_scan(request.FILES.getlist("file")[0])
    height, width = scan.pixels.shape[:2]
    headers = {
        "Content-Encoding": "gzip",
        "Cache-Control": "no-store",
        "Image-Size": f"{width},{height}",
        "Image-Window": ",".join(map(str, scan.window)),
    }
    return HttpResponse(scans.packed(scan), "image/x-portable-anymap", headers=headers)
