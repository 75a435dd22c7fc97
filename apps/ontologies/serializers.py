from typing import Any

from rest_framework import serializers

from apps.accounts.models import Member
from apps.accounts.selectors import member_named
from apps.core.api import Choice, ConfirmableSerializer
from apps.ontologies import browsing
from apps.ontologies.confirming import preview_with_cases
from apps.ontologies.formats import FORMATS
from apps.ontologies.models import Change, Ontology, Term, Upload
from apps.ontologies.records import DEFAULT_RELATION, MAX_TITLE_LENGTH
from apps.ontologies.services.editing import MAX_NAME_LENGTH


def _texts(help_text: str = "", **options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), help_text=help_text, **options)


def _long_text() -> serializers.CharField:
    return serializers.CharField(allow_blank=True, required=False)


class OntologySerializer(serializers.ModelSerializer):
    live_terms = serializers.IntegerField()
    curators = serializers.StringRelatedField[Member](many=True)
    imports = _texts("Other ontologies that the file refers to. They are never fetched.")
    warnings = _texts("What reading the latest release turned up.")

    class Meta:
        model = Ontology
        fields = [
            "slug", "title", "description", "version", "licence", "revision", "live_terms",
            "curators", "imports", "warnings",
        ]  # fmt: skip


class NewOntologySerializer(serializers.Serializer):
    slug = serializers.CharField()
    title = serializers.CharField(
        max_length=MAX_TITLE_LENGTH, required=False, help_text="For an empty one."
    )
    file = serializers.FileField(required=False, help_text="OBO, OWL, SKOS or a table.")


class OntologyEditSerializer(serializers.Serializer):
    also_accepts = OntologySerializer.Meta.fields

    title = serializers.CharField(max_length=MAX_TITLE_LENGTH)
    description = _long_text()
    curators = _texts("Members' names. Replaces the whole list.")

    def validate_curators(self, names: list[str]) -> list[Member]:
        return [member_named(name) for name in names]


class OntologyExportSerializer(serializers.Serializer):
    format = Choice(FORMATS, default="obo")


class TermAssociationSerializer(serializers.Serializer):
    relation = serializers.CharField(default=DEFAULT_RELATION)
    target = serializers.CharField()


class OntologyTermSerializer(serializers.Serializer):
    """Describes what `shown_terms` gives."""

    id = serializers.CharField(help_text="The source's own id.")
    label = serializers.CharField()  # type: ignore[assignment]
    synonyms = _texts()
    parents = _texts("Ids.")
    obsolete = serializers.BooleanField()
    replaced_by = _texts()
    alt_ids = _texts()
    definition = serializers.CharField()
    comment = serializers.CharField()
    xrefs = _texts()
    associations = TermAssociationSerializer(many=True)
    undeclared_parents = _texts("Parents that the ontology names but does not hold.")
    has_children = serializers.BooleanField()
    edited = serializers.BooleanField(help_text="Whether it differs from the latest release.")
    revision = serializers.IntegerField(help_text="Send it back with an edit.")


def shown_terms(ontology: Ontology, terms: list[Term]) -> list[dict[str, Any]]:
    records = [term.record for term in terms]
    declared = browsing.labels_of(ontology, {code for term in records for code in term.parents})
    with_children = browsing.with_children(ontology, [term.code for term in terms])
    copied = ("synonyms", "replaced_by", "alt_ids", "definition", "comment", "xrefs")
    return [
        {
            "id": record.code,
            "label": record.label,
            "obsolete": record.obsolete,
            **{name: getattr(record, name) for name in copied},
            "parents": [code for code in record.parents if code in declared],
            "undeclared_parents": [code for code in record.parents if code not in declared],
            "associations": [{"relation": name, "target": to} for name, to in record.associations],
            "has_children": record.code in with_children,
            "edited": term.released is not None,
            "revision": term.revision,
        }
        for term, record in zip(terms, records, strict=True)
    ]


class TermQuerySerializer(serializers.Serializer):
    q = serializers.CharField(
        max_length=MAX_NAME_LENGTH, default="", allow_blank=True,
        help_text="Words of a label or synonym, or an id. The closest come first.",
    )  # fmt: skip
    parent = serializers.CharField(
        default="", allow_blank=True, help_text="Only this id's children."
    )  # type: ignore[assignment]
    top = serializers.BooleanField(default=False, help_text="Only the top of the tree.")
    obsolete = serializers.BooleanField(default=None, allow_null=True)
    edited = serializers.BooleanField(default=None, allow_null=True)


class TermFieldsSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    definition = _long_text()
    comment = _long_text()
    synonyms = _texts(required=False)
    xrefs = _texts(required=False)
    parents = _texts("Ids, labels or synonyms.", required=False)
    associations = serializers.ListField(child=TermAssociationSerializer(), required=False)

    def validate_associations(self, pairs: list[dict[str, str]]) -> list[list[str]]:
        return [[pair["relation"], pair["target"]] for pair in pairs]


class NewTermSerializer(TermFieldsSerializer):
    id = serializers.CharField(source="code", required=False)


class TermEditSerializer(TermFieldsSerializer, ConfirmableSerializer):
    also_accepts = list(OntologyTermSerializer().fields)

    label = serializers.CharField(required=False)  # type: ignore[assignment]
    revision = serializers.IntegerField(
        help_text="The term's, as you read it. An old one gets 409."
    )


class RetireTermSerializer(ConfirmableSerializer):
    term = serializers.CharField(help_text="Its id.")
    revision = serializers.IntegerField(required=False)


class MergeTermSerializer(RetireTermSerializer):
    into = serializers.CharField(help_text="An id, label or synonym.")


class RestoreTermSerializer(RetireTermSerializer):
    parents = _texts(required=False)


class TermNeighbourSerializer(serializers.Serializer):
    id = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    relation = serializers.CharField()
    declared = serializers.BooleanField()


class NeighbourhoodSerializer(serializers.Serializer):
    parents = TermNeighbourSerializer(many=True)
    children = TermNeighbourSerializer(many=True)
    children_count = serializers.IntegerField()
    associations = TermNeighbourSerializer(many=True)
    associated_from = TermNeighbourSerializer(many=True)
    associated_from_count = serializers.IntegerField()
    replaced_by = TermNeighbourSerializer(many=True)
    replaces = TermNeighbourSerializer(many=True)
    consider = TermNeighbourSerializer(many=True)


class ChangesQuerySerializer(serializers.Serializer):
    term = serializers.CharField(default="", allow_blank=True, help_text="Only this id's changes.")


class OntologyChangeSerializer(serializers.ModelSerializer):
    author = serializers.StringRelatedField[Member](allow_null=True)
    term_count = serializers.IntegerField()

    class Meta:
        model = Change
        fields = ["revision", "action", "subject", "author", "created", "term_count"]


class FieldDifferenceSerializer(serializers.Serializer):
    field = serializers.CharField()
    removed = _texts()
    added = _texts()


class TermDifferenceSerializer(serializers.Serializer):
    id = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    differences = FieldDifferenceSerializer(many=True)


class ListedUploadSerializer(serializers.ModelSerializer):
    class Meta:
        model = Upload
        fields = ["id", "slug", "filename", "stage", "problem", "created"]


class OntologyUploadSerializer(ListedUploadSerializer):
    preview = serializers.SerializerMethodField()

    class Meta(ListedUploadSerializer.Meta):
        fields = [*ListedUploadSerializer.Meta.fields, "preview"]

    def get_preview(self, upload: Upload) -> dict[str, Any] | None:
        """`groups` of differences (`kind`, `count`, the first `terms`), `cases` touched,
        `local_edits` kept, `warnings` and `version`."""
        return preview_with_cases(upload)
