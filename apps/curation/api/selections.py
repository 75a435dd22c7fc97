from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import member_of
from apps.core.api import AnyContentType, Choice, StrictSerializer, validated
from apps.curation.export.contents import Export
from apps.curation.export.writers import zip_response
from apps.curation.models import Selection
from apps.curation.models.selections import LARGEST_ID, MOST_LISTED, Ids
from apps.curation.selectors.selections import Seen
from apps.curation.services.selections import select
from apps.photos.serializers import PhotoSerializer
from apps.search.ranking.methods import DEFAULT_METHOD, METHOD_LABELS
from apps.search.serializers import asked_in


def _photo_ids(help_text: str) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=LARGEST_ID),
        max_length=MOST_LISTED,
        default=list,
        help_text=help_text,
    )


class NewSelectionSerializer(StrictSerializer):
    q = serializers.CharField(
        required=False, allow_blank=True, help_text="Select its literal matches. Blank: everything."
    )
    method = Choice(METHOD_LABELS, default=DEFAULT_METHOD)
    photos = _photo_ids("Select these as well.")
    without = _photo_ids("Leave these out.")

    def validate(self, body: dict) -> dict:
        if "q" not in body and not body["photos"]:
            raise serializers.ValidationError("Give a search as `q`, or ids as `photos`.")
        return body


class SelectionSerializer(serializers.ModelSerializer):
    count = serializers.SerializerMethodField()
    inferred_count = serializers.SerializerMethodField(
        help_text="The search's other results, which are acted on only with `inferred`."
    )

    class Meta:
        model = Selection
        fields = ["id", "query", "count", "inferred_count", "created"]

    def get_count(self, selection: Selection) -> int:
        return len(Seen.among(selection.ids(), selection.member))

    def get_inferred_count(self, selection: Selection) -> int:
        return len(Seen.among(selection.inferred_ids, selection.member))


class InferredSerializer(serializers.Serializer):
    inferred = serializers.BooleanField(default=False, help_text="Include the inferred photos.")


class SelectionViewSet(mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    """A fixed set of photos to edit or download. It is kept for two days."""

    queryset = Selection.objects.none()
    serializer_class = SelectionSerializer
    lookup_value_regex = r"\d+"
    only_reads = True

    def get_queryset(self) -> QuerySet[Selection]:
        return Selection.objects.filter(member=member_of(self.request))

    @extend_schema(request=NewSelectionSerializer, responses={201: SelectionSerializer})
    def create(self, request: Request) -> Response:
        body = validated(NewSelectionSerializer, request.data)
        selection = select(
            member=member_of(request),
            asked=asked_in({"q": body["q"], "method": body["method"]}) if "q" in body else None,
            photos=body["photos"],
            without=body["without"],
        )
        return Response(SelectionSerializer(selection).data, status.HTTP_201_CREATED)

    @extend_schema(parameters=[InferredSerializer], responses=PhotoSerializer(many=True))
    @action(detail=True, serializer_class=PhotoSerializer)
    def photos(self, request: Request, pk: str) -> Response:
        """The selected photos, the last added first."""
        page = self.paginate_queryset(Seen.among(self._ids(), member_of(request)))  # type: ignore[arg-type]
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(parameters=[InferredSerializer], responses={(200, "application/zip"): bytes})
    @action(detail=True, content_negotiation_class=AnyContentType)
    def download(self, request: Request, pk: str) -> StreamingHttpResponse:
        """The selected photos as a zip, with sidecars and a manifest."""
        return zip_response(Export(self._ids(), member_of(request)))

    def _ids(self) -> Ids:
        return self.get_object().ids(**validated(InferredSerializer, self.request.query_params))
