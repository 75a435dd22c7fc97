from typing import Any

from rest_framework import serializers

from apps.concepts.relatedness import DEFAULT_MEASURE, MEASURES
from apps.concepts.serializers import AdditionSerializer
from apps.core.api import Choice, validated
from apps.core.query import parse
from apps.photos.fields import DETAILS
from apps.photos.serializers import PhotoSerializer
from apps.search.ranking.methods import DEFAULT_METHOD, METHOD_LABELS
from apps.search.results import Sort
from apps.search.selectors import SearchParams


class SearchParamsSerializer(serializers.Serializer):
    q = serializers.CharField(
        default="",
        allow_blank=True,
        help_text='Words, "phrases", AND, OR, NOT, brackets and filters such as `tag:sunset`.',
    )
    method = Choice(METHOD_LABELS, default=DEFAULT_METHOD)
    measure = Choice(MEASURES, default=None, help_text="For `maxrel`; `pmi` if left out.")
    ordered = serializers.BooleanField(
        default=True, help_text="For `maxrel`: weigh tags by position."
    )
    sort = Choice(Sort.values, default=Sort.RELEVANCE, help_text="`date` puts the newest first.")
    weak = serializers.BooleanField(default=False, help_text="Go on past the last match.")
    expand = serializers.BooleanField(default=False, help_text="Let near concepts stand in.")
    without = serializers.ListField(
        child=serializers.CharField(), default=list, max_length=200, help_text="Not these concepts."
    )


def params_in(parameters: Any, *, strict: bool = False) -> SearchParams:
    """Read a query string. A blank parameter is one left out.

    A page's address holds more than its search, so only REST is `strict` about other names.
    """
    given = {name: value for name, value in parameters.items() if value}
    if not strict:
        given = {name: given[name] for name in given.keys() & SearchParams.__dataclass_fields__}
    if "without" in given:
        given["without"] = parameters.getlist("without")
    options = validated(SearchParamsSerializer, given)
    return SearchParams(parse(options.pop("q")), **options)


class HitSerializer(PhotoSerializer):
    score = serializers.FloatField(help_text="From 0 to 1; higher fits better.")
    why = serializers.CharField(help_text="The reason, for people to read.")
    weak = serializers.BooleanField(help_text="Past the last match.")

    class Meta(PhotoSerializer.Meta):
        fields = [*PhotoSerializer.Meta.fields, "score", "why", "weak"]


class FacetSerializer(serializers.Serializer):
    name = serializers.CharField()
    count = serializers.IntegerField()
    query = serializers.CharField(help_text="The filter that gives exactly these photos.")


class FacetsSerializer(serializers.Serializer):
    tags = FacetSerializer(many=True)
    related_tags = FacetSerializer(many=True)
    owners = FacetSerializer(many=True)
    years = FacetSerializer(many=True)

    def get_fields(self) -> dict[str, serializers.Field]:
        declared = [detail.facet for detail in DETAILS.values() if detail.facet]
        return super().get_fields() | {name: FacetSerializer(many=True) for name in declared}


class ResultsSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    next = serializers.URLField(allow_null=True)
    previous = serializers.URLField(allow_null=True)
    results = HitSerializer(many=True)
    facets = FacetsSerializer()


class SearchResultsSerializer(ResultsSerializer):
    did_you_mean = serializers.CharField(allow_null=True)
    expanded_with = AdditionSerializer(many=True)


class RelatedHitSerializer(HitSerializer):
    facet = serializers.CharField(
        allow_null=True, help_text="The tag that connects the two photos."
    )

    class Meta(HitSerializer.Meta):
        fields = [*HitSerializer.Meta.fields, "facet"]


class RelatedResultsSerializer(ResultsSerializer):
    results = RelatedHitSerializer(many=True)


class CompletionQuerySerializer(serializers.Serializer):
    q = serializers.CharField(default="", allow_blank=True, max_length=2000)


class TagPairSerializer(serializers.Serializer):
    a = serializers.CharField()
    b = serializers.CharField()
    measure = Choice(MEASURES, default=DEFAULT_MEASURE)


class RelatednessSerializer(serializers.Serializer):
    score = serializers.FloatField(allow_null=True)
