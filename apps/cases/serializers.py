"""What REST takes and gives. The pages check their forms with the same classes."""

from typing import Any

from django.urls import reverse
from rest_framework import serializers

from apps.cases import inspection, selectors, similar
from apps.cases.models import MAX_TERMS, Access, CaseBase, CaseImage, Membership
from apps.cases.tables import Role
from apps.core.api import Choice, Pagination
from apps.ontologies.models import BUILT_IN
from tagsite.methods.ontology.ranking import Method
from tagsite.methods.ontology.visual import MEASURES

LARGEST_ID = 2**63 - 1


def text(**options: Any) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, **options)


def term_list(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=text(), max_length=MAX_TERMS, **options)


def area(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.IntegerField(min_value=-(10**6), max_value=10**6),
        min_length=4,
        max_length=4,
        help_text="x, y, width and height in pixels, from the top left",
        **options,
    )


class CaseBaseSerializer(serializers.ModelSerializer):
    ontology = serializers.CharField(source="ontology.slug")
    access = serializers.CharField(help_text="Yours: read, write or manage.")
    cases = serializers.IntegerField(source="case_count")

    class Meta:
        model = CaseBase
        fields = ["slug", "title", "description", "ontology", "assessment", "access", "cases"]


class NewCaseBaseSerializer(serializers.Serializer):
    slug = serializers.CharField()
    title = text(max_length=200)
    description = text(max_length=5000)
    ontology = serializers.CharField(default=BUILT_IN)


class CaseBaseEditSerializer(serializers.Serializer):
    also_accepts = CaseBaseSerializer.Meta.fields

    title = serializers.CharField(required=False, max_length=200)
    description = text(max_length=5000)
    assessment = text(help_text="The term under which a quiz hides everything.")


class CaseMemberSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="member.username")

    class Meta:
        model = Membership
        fields = ["name", "access"]


class CaseAccessSerializer(serializers.Serializer):
    access = Choice(Access.values)


class CaseSerializer(serializers.Serializer):
    """Takes a `selectors.Shown`."""

    id = serializers.IntegerField(source="case.pk")
    reference = serializers.CharField(source="case.reference")
    patient = serializers.CharField(source="case.patient")
    terms = serializers.ListField(source="ids", child=serializers.CharField())
    labels = serializers.ListField(child=serializers.CharField())
    outcome = serializers.SerializerMethodField()
    notes = serializers.CharField(source="case.notes")
    version = serializers.IntegerField(source="case.version")

    def get_outcome(self, shown: selectors.Shown) -> str | None:
        return shown.case.outcome or None


class CaseEditSerializer(serializers.Serializer):
    also_accepts = ("id", "labels")  # so that a case can be sent back as it was read

    reference = text()
    patient = text()
    terms = term_list(required=False, help_text="Ids, labels or synonyms.")
    outcome = text(allow_null=True)
    notes = text()
    version = serializers.IntegerField(required=False, help_text="Refuses with 409 if outdated.")


class CaseSearchSerializer(serializers.Serializer):
    q = serializers.CharField(default="", allow_blank=True, max_length=500)
    patient = serializers.CharField(default="", allow_blank=True)


class CaseChangeSerializer(serializers.Serializer):
    author = serializers.CharField()
    action = serializers.CharField()
    changes = serializers.DictField(help_text="By field: the values before and after.")
    created = serializers.DateTimeField()


class QuizSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    labels = serializers.ListField(child=serializers.CharField())


class CaseImageSerializer(serializers.ModelSerializer):
    measures = serializers.SerializerMethodField()
    levels = serializers.SerializerMethodField()
    preview = serializers.SerializerMethodField()
    pixels = serializers.SerializerMethodField()

    class Meta:
        model = CaseImage
        fields = [
            *("id", "case", "confirmed", "width", "height", "window", "fields", "region"),
            *("measures", "levels", "preview", "pixels"),
        ]

    def get_measures(self, image: CaseImage) -> dict[str, float] | None:
        return dict(zip(MEASURES, image.measures, strict=True)) if image.measures else None

    def get_levels(self, image: CaseImage) -> list[dict[str, Any]]:
        return inspection.describe_levels(self.context["levels"], image)

    def get_preview(self, image: CaseImage) -> str:
        return self._address("api:case-image-preview", image)

    def get_pixels(self, image: CaseImage) -> str:
        return self._address("api:case-image-pixels", image)

    def _address(self, route: str, image: CaseImage) -> str:
        path = reverse(route, args=[self.context["base"].slug, image.pk])
        return self.context["request"].build_absolute_uri(path)


class CaseImageEditSerializer(serializers.Serializer):
    region = area(required=False, allow_null=True)
    levels = serializers.DictField(child=serializers.IntegerField(allow_null=True), required=False)


class BlackOutSerializer(serializers.Serializer):
    area = area()


class CaseImportSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="A table, or a zip of one with its images.")
    images = serializers.ListField(
        child=serializers.FileField(), default=list, help_text="Images, or zips of them."
    )
    columns = serializers.JSONField(
        required=False, help_text=f"By column, one of: {', '.join(Role.values)}."
    )
    values = serializers.JSONField(
        required=False, help_text="By column and value, what it means; empty to leave it out."
    )
    preview = serializers.BooleanField(default=False)
    confirm_images = serializers.BooleanField(default=False)

    def validate_columns(self, columns: Any) -> dict[str, str]:
        return serializers.DictField(child=text()).run_validation(columns)

    def validate_values(self, values: Any) -> dict[str, dict[str, str]]:
        by_value = serializers.DictField(child=text())
        return serializers.DictField(child=by_value).run_validation(values)


class CaseExportSerializer(serializers.Serializer):
    format = Choice(["csv", "zip"], default="csv", help_text="A zip also has the images.")


class ImportProblemSerializer(serializers.Serializer):
    message = serializers.CharField()
    rows = serializers.ListField(child=serializers.IntegerField())
    column = serializers.CharField()
    value = serializers.CharField()


class CaseImportReportSerializer(serializers.Serializer):
    columns = serializers.DictField(source="table.roles", child=serializers.CharField())
    added = serializers.IntegerField()
    updated = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    images = serializers.IntegerField()
    problems = ImportProblemSerializer(many=True)


class SimilarQuerySerializer(serializers.Serializer):
    terms = term_list(default=list, help_text="Ids, labels or synonyms. One may name an outcome.")
    case = serializers.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
    file = serializers.FileField(required=False, help_text="An image, which is not stored.")
    region = area(required=False)
    patient = text(help_text="Leave this patient's cases out.")
    same_patient = serializers.BooleanField(default=False, help_text="Keep them in.")
    method = Choice([method.value for method in Method], default=Method.LIKELIHOOD.value)
    limit = serializers.IntegerField(default=similar.DEFAULT_LIMIT, min_value=1)

    def validate_limit(self, limit: int) -> int:
        return min(limit, Pagination.max_limit)


class TermMatchSerializer(serializers.Serializer):
    term = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    matched = serializers.CharField(allow_null=True)
    path = serializers.ListField(child=serializers.CharField())
    strength = serializers.FloatField()


class SimilarCaseSerializer(CaseSerializer):
    score = serializers.FloatField()
    why = TermMatchSerializer(many=True)
    agreement = serializers.FloatField(allow_null=True)


class OutcomeShareSerializer(serializers.Serializer):
    outcome = serializers.CharField()
    share = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()
    base_rate = serializers.FloatField()


class SimilarCasesSerializer(serializers.Serializer):
    """Takes a `similar.Answer`. A base without outcomes has no outcome fields."""

    count = serializers.IntegerField()
    next = serializers.URLField(allow_null=True)
    results = SimilarCaseSerializer(many=True)
    method = serializers.CharField()
    learning = serializers.BooleanField(source="is_learning")
    outcomes = serializers.SerializerMethodField()
    outcome_details = OutcomeShareSerializer(source="outcomes", many=True)
    patients = serializers.IntegerField(help_text="Those with all the terms and an outcome.")

    def get_outcomes(self, answer: similar.Answer) -> dict[str, float]:
        """Shares in this base, not clinical risks."""
        return {each.outcome: each.share for each in answer.outcomes}

    def to_representation(self, answer: similar.Answer) -> dict[str, Any]:
        fields = super().to_representation(answer)
        if not answer.outcomes:
            del fields["outcomes"], fields["outcome_details"], fields["patients"]
        return fields
