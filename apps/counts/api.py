from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import mixins, permissions, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.core.api import AnyContentType, Choice, StrictSerializer, validated
from apps.counts import forms, reports, sampling, selectors, services
from apps.counts.models import MAX_DAILY_BUDGET, MAX_SAMPLES, Sample, SampleSet
from apps.counts.providers import PROVIDERS


class CoverageSerializer(serializers.Serializer):
    tags = serializers.IntegerField()
    tags_planned = serializers.IntegerField()
    pairs = serializers.IntegerField()
    pairs_planned = serializers.IntegerField()
    unanswered = serializers.IntegerField()


class CountSourceSerializer(serializers.Serializer):
    name = serializers.CharField(source="source.name")
    is_on = serializers.BooleanField(source="source.is_on")
    contact = serializers.CharField(source="source.contact")
    language = serializers.CharField(source="source.language")
    has_key = serializers.SerializerMethodField()
    total = serializers.IntegerField(source="source.total", allow_null=True)
    daily_budget = serializers.IntegerField(source="source.daily_budget")
    calls_today = serializers.IntegerField(source="source.calls_today")
    state = serializers.CharField(help_text="off, fetching, current, paused or stopped")
    explanation = serializers.CharField()
    error = serializers.CharField(source="source.error")
    resumes = serializers.DateTimeField(allow_null=True)
    coverage = CoverageSerializer()
    is_testing = serializers.BooleanField(source="source.wants_test")
    tested = serializers.DateTimeField(source="source.tested", allow_null=True)
    test_error = serializers.CharField(source="source.test_error")

    def get_has_key(self, report: reports.Report) -> bool:
        return bool(report.source.key)


class CountSettingsSerializer(StrictSerializer):
    also_accepts = CountSourceSerializer().fields.keys()

    is_on = serializers.BooleanField()
    contact = serializers.RegexField(forms.PRINTABLE, max_length=200, allow_blank=True)
    language = serializers.RegexField(forms.LANGUAGE_CODE, max_length=20)
    key = serializers.RegexField(forms.PRINTABLE, max_length=200)
    total = serializers.IntegerField(min_value=1, max_value=forms.MAX_TOTAL)
    daily_budget = serializers.IntegerField(min_value=1, max_value=MAX_DAILY_BUDGET)


_by_name = extend_schema(parameters=[OpenApiParameter("name", str, "path", enum=list(PROVIDERS))])


@extend_schema_view(retrieve=_by_name, partial_update=_by_name, test=_by_name)
class CountSourceViewSet(viewsets.GenericViewSet):
    """Outside services that count pages, for admins."""

    permission_classes = [permissions.IsAdminUser]
    serializer_class = CountSourceSerializer
    lookup_field = "name"

    def list(self, request: Request) -> Response:
        page = self.paginate_queryset(reports.all_reports())
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    def retrieve(self, request: Request, name: str) -> Response:
        return Response(self.get_serializer(reports.report_on(reports.source_named(name))).data)

    @extend_schema(request=CountSettingsSerializer)
    def partial_update(self, request: Request, name: str) -> Response:
        changes = validated(CountSettingsSerializer, request.data, partial=True)
        services.configure(name=reports.source_named(name).name, **changes)
        return self.retrieve(request, name)

    @extend_schema(request=None, responses={202: CountSourceSerializer})
    @action(detail=True, methods=["post"])
    def test(self, request: Request, name: str) -> Response:
        """Have a worker test the connection. `test_error` holds the result once it is done."""
        services.request_test(source=reports.source_named(name))
        return Response(self.retrieve(request, name).data, status.HTTP_202_ACCEPTED)


class SampleWishSerializer(serializers.Serializer):
    tag = serializers.CharField(max_length=200)
    provider = Choice(forms.PICTURE_SOURCES)
    wanted = serializers.IntegerField(min_value=1, max_value=MAX_SAMPLES, default=50)


class SampleSetSerializer(serializers.ModelSerializer):
    provider = serializers.CharField(source="source_id")
    size = serializers.IntegerField()

    class Meta:
        model = SampleSet
        fields = ["id", "tag", "provider", "wanted", "size", "is_complete", "error"]


class SampleSerializer(serializers.ModelSerializer):
    picture = serializers.SerializerMethodField()

    class Meta:
        model = Sample
        fields = ["id", "picture", "page", "author", "licence", "expires"]

    def get_picture(self, sample: Sample) -> str:
        return self.context["request"].build_absolute_uri(reverse("api:sample", args=[sample.pk]))


class SampleSetViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    """Pictures fetched to train a concept that has few photos, for admins."""

    permission_classes = [permissions.IsAdminUser]
    queryset = SampleSet.objects.none()
    serializer_class = SampleSetSerializer

    def get_queryset(self) -> QuerySet[SampleSet]:
        return selectors.sample_sets()

    @extend_schema(request=SampleWishSerializer, responses={202: SampleSetSerializer})
    def create(self, request: Request) -> Response:
        """Have a worker fetch pictures of a tag that is on a shared photo."""
        wish = validated(SampleWishSerializer, request.data)
        made = services.request_samples(source=reports.source_named(wish.pop("provider")), **wish)
        shown = self.get_serializer(self.get_queryset().get(pk=made.pk))
        return Response(shown.data, status.HTTP_202_ACCEPTED)

    def perform_destroy(self, instance: SampleSet) -> None:
        sampling.remove_set(instance)

    @extend_schema(responses=SampleSerializer(many=True))
    @action(detail=True, serializer_class=SampleSerializer)
    def pictures(self, request: Request, pk: str) -> Response:
        """The set's pictures, each with its author and licence."""
        page = self.paginate_queryset(self.get_object().samples.all())
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class SamplePictureView(APIView):
    permission_classes = [permissions.IsAdminUser]
    content_negotiation_class = AnyContentType

    @extend_schema(responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, pk: int) -> FileResponse:
        """A sample picture as a JPEG, for admins."""
        sample = get_object_or_404(Sample, pk=pk, sample_set__in=selectors.sample_sets())
        return FileResponse(sample.open(), content_type="image/jpeg")
