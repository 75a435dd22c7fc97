"""Adding, describing and deleting ontologies, and their files."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import admins_only, member_of
from apps.core.api import FileSerializer, checked
from apps.core.errors import RefusedError
from apps.ontologies import browsing
from apps.ontologies.confirming import preview_with_cases
from apps.ontologies.formats import FORMATS
from apps.ontologies.forms import NewOntologyForm, OntologyForm
from apps.ontologies.models import Ontology, Stage
from apps.ontologies.records import Document
from apps.ontologies.selectors import uploads_of
from apps.ontologies.services import managing, releases, uploads
from apps.ontologies.views.common import show


def ontologies(request: HttpRequest) -> HttpResponse:
    member, status = member_of(request), 200
    form = NewOntologyForm(*(request.POST, request.FILES) if request.method == "POST" else ())
    if form.is_valid():
        slug, file = form.cleaned_data["slug"], form.cleaned_data["file"]
        try:
            if file:
                return redirect(uploads.receive(actor=member, slug=slug, file=file))
            return redirect(releases.create_ontology(actor=member, slug=slug, document=Document()))
        except RefusedError as error:
            form.add_error(None, str(error))
            status = error.status
    waiting = uploads_of(member).exclude(stage=Stage.LOADED)
    context = {"ontologies": browsing.ontologies(), "form": form, "uploads": waiting}
    return render(request, "ontologies/list.html", context, status=status)


def files(request: HttpRequest, slug: str) -> HttpResponse:
    ontology, member = get_object_or_404(Ontology, slug=slug), member_of(request)
    if request.method == "POST":
        file = checked(FileSerializer, request.FILES)["file"]
        return redirect(uploads.receive_release(actor=member, ontology=ontology, file=file))
    waiting = uploads_of(member).filter(ontology=ontology).exclude(stage=Stage.LOADED)
    return show(request, "files", ontology, formats=FORMATS, uploads=waiting)


def upload(request: HttpRequest, pk: int) -> HttpResponse:
    member = member_of(request)
    upload = get_object_or_404(uploads_of(member), pk=pk)
    if "discard" in request.POST:
        uploads.discard(upload=upload)
        return redirect(upload.ontology or "ontologies")
    if request.method == "POST":
        uploads.accept(actor=member, upload=upload)
        return redirect(upload)
    preview = preview_with_cases(upload) if upload.stage == Stage.PREVIEWED else None
    return render(request, "ontologies/upload.html", {"upload": upload, "preview": preview})


@admins_only
def settings(request: HttpRequest, slug: str) -> HttpResponse:
    ontology = get_object_or_404(Ontology, slug=slug)
    form = OntologyForm(request.POST if request.method == "POST" else None, instance=ontology)
    if form.is_valid():
        managing.describe(actor=member_of(request), ontology=ontology, **form.cleaned_data)
        messages.success(request, _("Saved."))
        return redirect(ontology)
    return show(request, "settings", ontology, form=form)


@require_POST
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    ontology = get_object_or_404(Ontology, slug=slug)
    managing.delete_ontology(actor=member_of(request), ontology=ontology)
    messages.success(request, _("Deleted “%s”.") % slug)
    return redirect("ontologies")
