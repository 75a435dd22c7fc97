from collections.abc import Sequence

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import mixins, permissions

from apps.accounts.endpoints import (
    GET_OF_ONE,
    POST_TO_ONE,
    Endpoint,
    EndpointSet,
    ReadableSet,
    operation,
)
from apps.core.api import AnyContentType
from apps.counts import reports, sampling, selectors, services
from apps.counts.models import Sample, SampleSet, Source
from apps.counts.providers import PROVIDERS
from apps.counts.serializers import (
    CountSettingsSerializer,
    CountSourceSerializer,
    SampleSerializer,
    SampleSetSerializer,
    SampleWishSerializer,
)

_by_name = extend_schema(parameters=[OpenApiParameter("name", str, "path", enum=list(PROVIDERS))])


@extend_schema_view(retrieve=_by_name, partial_update=_by_name, test=_by_name)
class CountSourceViewSet(EndpointSet):
    """Outside services that count pages, for admins."""

    permission_classes = [permissions.IsAdminUser]
    lookup_field, lookup_value_converter = "name", "str"

    @operation(CountSourceSerializer, many=True)
    def list(self) -> Sequence[reports.Report]:
        return reports.all_reports()

    @operation(CountSourceSerializer)
    def retrieve(self) -> reports.Report:
        return reports.report_on(self.get_object())

    @operation(CountSourceSerializer, body=CountSettingsSerializer, partial=True)
    def partial_update(self) -> reports.Report:
        return reports.report_on(services.configure(name=self.get_object().name, **self.body))

    @operation(CountSourceSerializer, status=202, route=POST_TO_ONE)
    def test(self) -> reports.Report:
        """Have a worker test the connection. `test_error` holds the result once it is done."""
        services.request_test(source=self.get_object())
        return reports.report_on(self.get_object())

    def get_object(self) -> Source:
        return reports.source_named(self.kwargs["name"])


class SampleSetViewSet(mixins.DestroyModelMixin, ReadableSet):
    """Pictures fetched to train a concept that has few photos, for admins."""

    permission_classes = [permissions.IsAdminUser]
    serializer_class = SampleSetSerializer

    def get_queryset(self) -> QuerySet[SampleSet]:
        return selectors.sample_sets()

    @operation(SampleSetSerializer, body=SampleWishSerializer, status=202)
    def create(self) -> SampleSet:
        """Have a worker fetch pictures of a tag that is on a shared photo."""
        source = reports.source_named(self.body.pop("provider"))
        return self.get_queryset().get(pk=services.request_samples(source=source, **self.body).pk)

    def perform_destroy(self, instance: SampleSet) -> None:
        sampling.remove_set(instance)

    @operation(SampleSerializer, many=True, route=GET_OF_ONE)
    def pictures(self) -> QuerySet[Sample]:
        """The set's pictures, each with its author and licence."""
        return self.get_object().samples.all()


class SamplePictureView(Endpoint):
    permission_classes = [permissions.IsAdminUser]
    content_negotiation_class = AnyContentType

    @operation(responses={(200, "image/jpeg"): bytes})
    def get(self) -> FileResponse:
        """A sample picture as a JPEG, for admins."""
        sample = get_object_or_404(Sample, **self.kwargs, sample_set__in=selectors.sample_sets())
        return FileResponse(sample.open(), content_type="image/jpeg")
