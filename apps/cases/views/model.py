from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from apps.cases import inspection
from apps.cases.models import CaseBase
from apps.cases.views.common import METHOD_LABELS, in_base
from tagsite.methods.ontology.validation import OVERLAP

SHADES = 10


@in_base
def model(request: HttpRequest, base: CaseBase) -> HttpResponse:
    described = inspection.describe_model(base)
    matrices = described["matrices"]
    chosen = request.GET.get("matrix") if request.GET.get("matrix") in ("s", "w") else "sim"
    labels = METHOD_LABELS | {OVERLAP: _("Shared terms only")}
    context = {
        "base": base,
        "model": described,
        "matrix": chosen,
        "heat_map": [
            (label, [(value, round(value * SHADES)) for value in row])
            for label, row in zip(matrices["labels"], matrices[chosen], strict=True)
        ],
        "curves": [
            figures | {"label": labels[name], "points": _points(figures)}
            for name, figures in described["validation"].items()
        ],
    }
    return render(request, "cases/model.html", context)


def _points(figures: dict[str, Any]) -> str:
    """Place a curve in the chart's 400 by 240 frame."""
    pairs = zip(figures["recalls"], figures["precisions"], strict=True)
    return " ".join(f"{400 * across:.0f},{240 * (1 - up):.1f}" for across, up in pairs)
