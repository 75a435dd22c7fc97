from rest_framework import serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.response import Response

from apps.accounts.endpoints import Endpoint, operation
from apps.core.api import PagingSerializer
from apps.curation import near_duplicates
from apps.curation.selectors.review import review_of
from apps.curation.services.review import settle_copies
from apps.photos.serializers import PhotoIds, PhotoSerializer
from apps.search.api.results import ResultsView
from apps.search.serializers import ResultsSerializer


class ReviewQuerySerializer(PagingSerializer):
    tag = serializers.CharField()
    weak = serializers.BooleanField(default=False, help_text="Go on past the last match.")
    rejected = serializers.BooleanField(default=False, help_text="List the rejected ones instead.")


class DuplicateGroupSerializer(serializers.Serializer):
    size = serializers.IntegerField()
    photos = PhotoSerializer(many=True)


class SettlementSerializer(serializers.Serializer):
    keep = PhotoIds()
    trash = PhotoIds()
    carry_over = serializers.BooleanField(
        default=True, help_text="Give the copy that stays the tags and details of the others."
    )


class ReviewView(ResultsView):
    permission_classes = [IsAuthenticated]

    @operation(ResultsSerializer, query=ReviewQuerySerializer)
    def get(self) -> Response:
        """Photos that you may edit and that probably deserve a tag. See `suggestions/decisions`."""
        found = review_of(self.member, self.query["tag"], weak=self.query["weak"])
        return self.answer(found.rejected if self.query["rejected"] else found.candidates)


class NearDuplicatesView(Endpoint):
    @operation(DuplicateGroupSerializer, many=True)
    def get(self) -> near_duplicates.Groups:
        """Groups of near-duplicates with a photo that you may edit and nobody chose to keep."""
        return near_duplicates.Groups(self.member)

    @operation(body=SettlementSerializer)
    def post(self) -> None:
        """Keep some photos, which are then not asked about again, and move others to the trash.

        It is listed among the bulk edits, and can be undone there.
        """
        settle_copies(actor=self.member, **self.body)
