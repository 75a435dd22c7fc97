from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import member_of
from apps.core.api import PagingSerializer, StrictSerializer, validated
from apps.curation import near_duplicates
from apps.curation.selectors.review import review_of
from apps.curation.services.review import settle_copies
from apps.photos.serializers import PhotoSerializer
from apps.search.api.results import ResultsView
from apps.search.api.suggestions import photo_ids
from apps.search.serializers import ResultsSerializer


class ReviewQuerySerializer(serializers.Serializer):
    tag = serializers.CharField()
    weak = serializers.BooleanField(default=False, help_text="Go on past the last match.")
    rejected = serializers.BooleanField(default=False, help_text="List the rejected ones instead.")


class DuplicateGroupSerializer(serializers.Serializer):
    size = serializers.IntegerField()
    photos = PhotoSerializer(many=True)


class SettlementSerializer(StrictSerializer):
    keep = photo_ids()
    trash = photo_ids()
    carry_over = serializers.BooleanField(
        default=True, help_text="Give the copy that stays the tags and details of the others."
    )


class ReviewView(ResultsView):
    permission_classes = [IsAuthenticated]  # type: ignore[list-item]

    @extend_schema(
        parameters=[ReviewQuerySerializer, PagingSerializer], responses=ResultsSerializer
    )
    def get(self, request: Request) -> Response:
        """Photos that you may edit and that probably deserve a tag. See `suggestions/decisions`."""
        asked = validated(ReviewQuerySerializer, request.query_params)
        found = review_of(member_of(request), asked["tag"], weak=asked["weak"])
        results = found.rejected if asked["rejected"] else found.candidates
        return self.answer(results, self.page_of(results))


class NearDuplicatesView(GenericAPIView):
    serializer_class = DuplicateGroupSerializer

    @extend_schema(responses=DuplicateGroupSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Groups of near-duplicates with a photo that you may edit and nobody chose to keep."""
        page = self.paginate_queryset(near_duplicates.Groups(member_of(request)))  # type: ignore[arg-type]
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(request=SettlementSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Keep some photos, which are then not asked about again, and move others to the trash.

        It is listed among the bulk edits, and can be undone there.
        """
        settle_copies(actor=member_of(request), **validated(SettlementSerializer, request.data))
        return Response(status=204)
