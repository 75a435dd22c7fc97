"""What the measures, edge rules and signals are called on pages."""

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.counts.selectors import label_of
from tagsite.methods.visual.graph import EdgeRule

MEASURES = {
    "default": _("Everything known"),
    "visual": _("How the photos look"),
    "flickr": _("Flickr distance"),
}
FORMULAS = {"jaccard": "Jaccard", "overlap": "Overlap", "dice": "Dice", "pmi": "PMI", "ngd": "NGD"}
DISTANCES = ("flickr", "ngd")
RULES = {
    EdgeRule.NEAREST: _("Nearest neighbours"),
    EdgeRule.TENTH: _("The shortest tenth"),
    EdgeRule.MEAN: _("Below the mean"),
}
SIGNALS = {
    "name": _("Meaning of the names"),
    "looks": _("What the photos show"),
    "company": _("Tags they appear with"),
    "visual": _("Texture, colour and layout"),
    "pages": _("Pages that name both"),
}


def measure_label(key: str) -> str:
    if key in MEASURES:
        return str(MEASURES[key])
    formula, _dash, source = key.partition("-")
    counted = label_of(source) if source else gettext("tags")
    names = {"formula": FORMULAS[formula], "counted": counted}
    return gettext("%(formula)s on %(counted)s") % names
