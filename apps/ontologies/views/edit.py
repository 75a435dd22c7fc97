"""Curation forms. A refused edit comes back in its form, so that nothing typed is lost."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from apps.accounts.access import member_of
from apps.core.errors import ConflictError, RefusedError
from apps.ontologies import browsing
from apps.ontologies.confirming import TouchesCasesError, counting_cases
from apps.ontologies.forms import (
    EditTermForm,
    MergeForm,
    NewTermForm,
    RestoreForm,
    RetireForm,
    values_of,
)
from apps.ontologies.models import Ontology, Term
from apps.ontologies.names import as_typed
from apps.ontologies.services import editing
from apps.ontologies.services.changes import require_curator
from apps.ontologies.views.common import show, term_or_404


def add(request: HttpRequest, slug: str) -> HttpResponse:
    ontology = get_object_or_404(Ontology, slug=slug)
    parents = browsing.labels_of(ontology, request.GET.getlist("parent"))
    initial = {"parents": "\n".join(as_typed(*parent) for parent in parents.items())}
    service = partial(editing.add_term, ontology=ontology)
    form = NewTermForm(_posted(request), initial=initial)
    return _curate(request, ontology, "add", form, service)


def edit(request: HttpRequest, slug: str, code: str) -> HttpResponse:
    return _change(request, term_or_404(slug, code), "edit", EditTermForm, editing.edit_term)


def merge(request: HttpRequest, slug: str, code: str) -> HttpResponse:
    return _change(request, term_or_404(slug, code), "merge", MergeForm, editing.merge_term)


def retire(request: HttpRequest, slug: str, code: str) -> HttpResponse:
    return _change(request, term_or_404(slug, code), "retire", RetireForm, editing.retire_term)


def restore(request: HttpRequest, slug: str, code: str) -> HttpResponse:
    return _change(request, term_or_404(slug, code), "restore", RestoreForm, editing.restore_term)


def _posted(request: HttpRequest) -> Any:
    return request.POST.copy() if request.method == "POST" else None


def _change(
    request: HttpRequest,
    term: Term,
    action: str,
    form: type[forms.Form],
    service: Callable[..., Term],
) -> HttpResponse:
    filled = form(_posted(request), initial=values_of(term))
    return _curate(request, term.ontology, action, filled, partial(service, term=term), term)


def _curate(
    request: HttpRequest,
    ontology: Ontology,
    action: str,
    form: forms.Form,
    service: Callable[..., Term],
    term: Term | None = None,
) -> HttpResponse:
    member = member_of(request)
    require_curator(member, ontology)
    page = partial(show, request, "edit", ontology, action=action, form=form, term=term)
    if not form.is_valid():
        return page(status=400 if form.is_bound else 200)
    try:
        with counting_cases(member, ontology, "confirm" in request.POST):
            saved = service(actor=member, **form.cleaned_data)
    except TouchesCasesError as error:
        return page(touched=error)
    except RefusedError as error:
        is_conflict = isinstance(error, ConflictError)
        theirs = _catch_up(form, term) if is_conflict and term else []
        return page(status=error.status, error=error, theirs=theirs)
    messages.success(request, _("Saved."))
    return redirect(saved)


def _catch_up(form: forms.Form, term: Term) -> list[dict[str, Any]]:
    """Bring others' edits into the form where it has none of its own, and return them all.

    The page then shows them, so saving again is a knowing choice.
    """
    entries = term.changes.filter(change__revision__gt=form.cleaned_data["revision"])
    entries = entries.select_related("term").order_by("change__revision")
    typed: Any = form.data
    if entries:
        current, opened = values_of(term), entries[0].before
        for name in form.cleaned_data.keys() & current.keys():
            if _is_same(form.cleaned_data[name], opened.get(name)):
                typed[name] = current[name]
    typed["revision"] = term.revision
    return browsing.described(term.ontology, entries)


def _is_same(typed: Any, stored: Any) -> bool:
    if isinstance(typed, str):  # A browser sends line ends as CR LF.
        return typed.splitlines() == (stored or "").splitlines()
    return (typed or None) == stored
