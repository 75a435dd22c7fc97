from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from apps.core.pages import page_of
from apps.ontologies import browsing
from apps.ontologies.diagram import diagram_of
from apps.ontologies.models import TOP, Ontology
from apps.ontologies.selectors import resolve
from apps.ontologies.views.common import show, term_or_404

RECENT_CHANGES = 5


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    ontology = get_object_or_404(browsing.ontologies(), slug=slug)
    retired = ontology.terms.filter(obsolete=True).count()
    edited = ontology.terms.filter(released__isnull=False).count()
    branch = browsing.top_of(ontology)
    return show(request, "overview", ontology, branch=branch, retired=retired, edited=edited)


def term(request: HttpRequest, slug: str, code: str) -> HttpResponse:
    ontology = get_object_or_404(Ontology, slug=slug)
    if not ontology.terms.filter(code=code).exists() and (meant := resolve(ontology, [code]).found):
        return redirect("term", slug, meant[code].code)
    term = term_or_404(slug, code)
    path, near = browsing.path_to(term), browsing.neighbourhood_of(term)
    return show(
        request,
        "term",
        ontology,
        term=term,
        record=term.record,
        near=near,
        diagram=diagram_of(term.label, near),
        branch=browsing.branch_of(ontology, opened=path),
        changes=browsing.changes_of(ontology, code)[:RECENT_CHANGES],
    )


def branch(request: HttpRequest, slug: str) -> HttpResponse:
    """The children of a term, as the list that a script puts into the tree."""
    ontology = get_object_or_404(Ontology, slug=slug)
    offset = request.GET.get("offset", "")
    start = int(offset) if offset.isdecimal() and len(offset) < 9 else 0
    children = browsing.branch_of(ontology, request.GET.get("of", TOP), start)
    return render(request, "ontologies/branch.html", {"ontology": ontology, "branch": children})


def search(request: HttpRequest, slug: str) -> HttpResponse:
    """Search, or list a term's children, the retired terms or the edited ones."""
    ontology = get_object_or_404(Ontology, slug=slug)
    text, only = request.GET.get("q", "").strip(), request.GET.get("only", "")
    terms = browsing.search(ontology, text) if text else ontology.terms.order_by("code")
    if "under" in request.GET:
        terms = browsing.linked_to(ontology, request.GET["under"])
    elif only in ("live", "retired"):
        terms = terms.filter(obsolete=only == "retired")
    elif only == "edited":
        terms = terms.filter(released__isnull=False)
    page, branch = page_of(request, terms, 50), browsing.top_of(ontology)
    return show(request, "search", ontology, text=text, only=only, page=page, branch=branch)
