from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from apps.accounts.access import member_of
from apps.core.api import checked
from apps.core.errors import RefusedError
from apps.files.sidecars import Sidecars, is_sidecar
from apps.files.tables import TABLE_SUFFIXES
from apps.photos.access import Visibility
from apps.photos.serializers import DetailsSerializer
from apps.photos.services.adding import add_photo


def upload(request: HttpRequest) -> HttpResponse:
    """The upload page. Its script sends each file to REST; without scripts, the form posts here."""
    if request.method != "POST":
        return render(request, "photos/upload.html", {"visibilities": Visibility.choices})
    details = checked(DetailsSerializer, request.POST)
    files = request.FILES.getlist("file")
    by_name = {file.name or "": file for file in files}
    if any(name.lower().endswith((".json", *TABLE_SUFFIXES)) for name in by_name):
        raise RefusedError(
            _("A table or JSON file among them may say who can see them. Import them as a zip.")
        )
    sidecars = Sidecars(by_name)
    for file in files:
        name = file.name or ""
        if is_sidecar(name):
            continue
        sidecar = next((by_name[found] for found in sidecars.of(name)), None)
        try:
            owner = member_of(request)
            added = add_photo(owner=owner, file=file, filename=name, sidecar=sidecar, **details)
        except RefusedError as error:
            messages.error(request, f"{file.name}: {error}")
        else:
            outcome = _("Added") if added.is_new else _("Already here")
            messages.success(request, f"{file.name}: {outcome}")
    return redirect("upload")
