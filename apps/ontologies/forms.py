from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Member
from apps.ontologies import browsing
from apps.ontologies.differences import codes_named_in
from apps.ontologies.models import Ontology, Term
from apps.ontologies.names import as_typed, typed_id
from apps.ontologies.records import DEFAULT_RELATION

ARROW = "->"


class LinesField(forms.CharField):
    def __init__(self, rows: int = 3, attrs: dict[str, Any] | None = None, **options: Any) -> None:
        widget = forms.Textarea({"rows": rows, **(attrs or {})})
        super().__init__(required=False, widget=widget, **options)

    def clean(self, value: Any) -> list[Any]:
        lines = map(str.strip, super().clean(value).splitlines())
        return [self.read(line) for line in lines if line]

    def read(self, line: str) -> Any:
        return line


class ParentsField(LinesField):
    def __init__(self) -> None:
        super().__init__(
            label=_("Parents"),
            attrs={"data-terms": "", "placeholder": _("One label or id on each line")},
            help_text=_("A case with this term also counts as each parent. Swap them to move it."),
        )

    def read(self, line: str) -> str:
        return typed_id(line)


class AssociationsField(LinesField):
    def read(self, line: str) -> list[str]:
        relation, arrow, target = line.partition(ARROW)
        if not arrow or "[[" in relation:
            relation, target = "", line
        return [relation.strip() or DEFAULT_RELATION, typed_id(target.strip())]


def _text(label: Any, rows: int) -> forms.CharField:
    widget = forms.Textarea({"rows": rows})
    return forms.CharField(label=label, required=False, widget=widget)


class TermFields(forms.Form):
    label = forms.CharField(label=_("Label"))
    synonyms = LinesField(
        label=_("Synonyms"),
        help_text=_(
            "One on each line. After a rename, list the old label here if tables still use it."
        ),
    )
    definition = _text(_("Definition"), 3)
    parents = ParentsField()
    associations = AssociationsField(
        label=_("Associations"),
        attrs={"data-terms": "associations", "placeholder": "suggests -> BI-RADS 4"},
        help_text=_("Related terms that this one does not imply, each with the kind of link."),
    )
    comment = _text(_("Comment"), 2)
    xrefs = LinesField(
        label=_("Cross-references"), rows=2, help_text=_("Ids elsewhere, one on each line.")
    )


class NewTermForm(TermFields):
    code = forms.CharField(
        label=_("Id"), required=False,
        help_text=_("Leave it empty to get a local id, which no release will clash with."),
    )  # fmt: skip


class RetireForm(forms.Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)


class EditTermForm(TermFields, RetireForm):
    pass


class MergeForm(RetireForm):
    into = forms.CharField(
        label=_("Merge into"),
        widget=forms.TextInput({"data-terms": ""}),
        help_text=_("The label or id of the term that stays."),
    )

    def clean_into(self) -> str:
        return typed_id(self.cleaned_data["into"])


class RestoreForm(RetireForm):
    parents = ParentsField()


def values_of(term: Term) -> dict[str, Any]:
    """Return a term as its forms show it."""
    record = term.record
    labels = browsing.labels_of(term.ontology, codes_named_in([record.state()]))
    lists = {
        "synonyms": record.synonyms,
        "xrefs": record.xrefs,
        "parents": [as_typed(code, labels.get(code, code)) for code in record.parents],
        "associations": [
            f"{relation} {ARROW} {as_typed(code, labels.get(code, code))}"
            for relation, code in record.associations
        ],
    }
    texts = {name: getattr(record, name) for name in ("label", "definition", "comment")}
    lines = {name: "\n".join(items) for name, items in lists.items()}
    return texts | lines | {"revision": term.revision}


class NewOntologyForm(forms.Form):
    slug = forms.CharField(
        label=_("Short name"), help_text=_("For addresses and commands, such as hpo or radlex.")
    )
    file = forms.FileField(
        label=_("File"),
        required=False,
        help_text=_(
            "OBO, OWL (RDF/XML or Turtle), SKOS, CSV or Excel. Without one you start from nothing."
        ),
    )


class OntologyForm(forms.ModelForm):
    description = _text(_("Description"), 4)
    curators = forms.ModelMultipleChoiceField(
        Member.objects.filter(is_active=True),
        label=_("Curators"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("They can edit terms, revert changes and load releases. Admins always can."),
    )

    class Meta:
        model = Ontology
        fields = ["title", "description", "curators"]
