from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import member_of, open_to_visitors
from apps.concepts import details, labels
from apps.concepts.graph import VisibleNet, net_for
from apps.concepts.net import concept_net, doubts, plan
from apps.concepts.relatedness import DEFAULT_MEASURE, MEASURES, measures_in_use
from apps.core.errors import RefusedError
from apps.core.pages import offer_undo, onward, page_of
from apps.index import cooccurrence
from apps.photos.tags import tag_key

NEIGHBOURS_IN_A_ROW = 5
SPARSE_BELOW = 5


@open_to_visitors
def net_map(request: HttpRequest) -> HttpResponse:
    return _page(request, "map", _net(request), rules=labels.RULES.items())


@open_to_visitors
def clusters(request: HttpRequest) -> HttpResponse:
    return _page(request, "clusters", _net(request))


@open_to_visitors
def net_list(request: HttpRequest) -> HttpResponse:
    net, wanted = _net(request), tag_key(request.GET.get("find", ""))
    keys = {at: key for at, node in enumerate(net.nodes) if wanted in (key := tag_key(node.name))}
    page = page_of(request, sorted(keys, key=keys.__getitem__))
    cluster_of = {cluster.id: cluster for cluster in net.clusters}
    rows = []
    for at in page:
        near = [net.nodes[other] for other, _far in net.neighbours_of(at, NEIGHBOURS_IN_A_ROW)]
        rows.append((net.nodes[at], cluster_of[net.nodes[at].cluster], near))
    return _page(request, "list", net, page=page, rows=rows)


@open_to_visitors
def concept(request: HttpRequest) -> HttpResponse:
    net = _net(request)
    found = details.concept_named(net, request.GET.get("name", ""))
    return _page(request, "concept", net, concept=found)


@open_to_visitors
def pair(request: HttpRequest) -> HttpResponse:
    net = _net(request)
    found = details.pair_named(net, request.GET.get("a", ""), request.GET.get("b", ""))
    return _page(request, "pair", net, pair=found)


def doubtful_tags(request: HttpRequest) -> HttpResponse:
    page = page_of(request, doubts.doubts_of(member_of(request)), 24)
    is_waiting = not page and (_is_learning() or doubts.is_stale())
    return render(request, "concepts/doubts.html", {"page": page, "is_waiting": is_waiting})


@require_POST
def settle_doubt(request: HttpRequest, pk: int) -> HttpResponse:
    member, is_right = member_of(request), request.POST.get("answer") != "remove"
    doubt = get_object_or_404(doubts.doubts_of(member), pk=pk)
    back = onward(request, reverse("doubtful-tags"))
    text = _("“%(tag)s” stays on “%(photo)s”.") if is_right else _("“%(tag)s” is off “%(photo)s”.")
    if event := doubts.settle(actor=member, doubt=doubt, is_right=is_right):
        undoing = reverse("undo-step", args=[doubt.photo_id, event.pk], query={"next": back})
        offer_undo(request, text % {"tag": doubt.tag, "photo": doubt.photo}, undoing)
    return redirect(back)


def _net(request: HttpRequest) -> VisibleNet:
    measure = request.GET.get("measure") or DEFAULT_MEASURE
    if measure not in MEASURES:
        raise RefusedError(_("There is no measure “%(name)s”.") % {"name": measure})
    return net_for(request.user, measure)


def _page(request: HttpRequest, name: str, net: VisibleNet, **context: Any) -> HttpResponse:
    # The map's other settings pass through the views that have no use for them.
    settings = {key: request.GET[key] for key in ("compare", "edges") if request.GET.get(key)}
    measure = {} if net.measure == DEFAULT_MEASURE else {"measure": net.measure}
    edges = {"edges": settings["edges"]} if settings.get("edges") in labels.RULES else {}
    context |= {
        "map_settings": settings,
        "tab_query": urlencode(measure | settings),
        "export_query": urlencode({"measure": net.measure} | edges),
        "measure_label": labels.measure_label(net.measure),
        "net": net,
        "measure": "" if net.measure == DEFAULT_MEASURE else net.measure,
        "measures": [(key, labels.measure_label(key)) for key in measures_in_use()],
        "least_photos": plan.LEAST_PICTURES,
        "is_sparse": len(net) < SPARSE_BELOW,
        "is_learning": not len(net) and _is_learning(),
    }
    return render(request, f"concepts/{name}.html", context)


def _is_learning() -> bool:
    return any(step.is_stale() for step in (cooccurrence, plan, concept_net))
