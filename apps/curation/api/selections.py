from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from rest_framework import mixins, serializers

from apps.accounts.endpoints import FILE_OF_ONE, GET_OF_ONE, Endpoint, EndpointSet, operation
from apps.core.api import AnyContentType, Choice
from apps.curation.export.contents import Export
from apps.curation.export.writers import zip_response
from apps.curation.models import Selection
from apps.curation.selectors.selections import Seen, results_of
from apps.curation.services.selections import select
from apps.photos.serializers import PhotoIds, PhotoSerializer
from apps.search.ranking.methods import DEFAULT_METHOD, METHOD_LABELS
from apps.search.serializers import SearchParamsSerializer, params_in


class NewSelectionSerializer(serializers.Serializer):
    q = serializers.CharField(
        required=False, allow_blank=True, help_text="Select its literal matches. Blank: everything."
    )
    method = Choice(METHOD_LABELS, default=DEFAULT_METHOD)
    photos = PhotoIds(help_text="Select these as well.")
    without = PhotoIds(help_text="Leave these out.")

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


ZIP = {(200, "application/zip"): bytes}


class SelectionViewSet(mixins.RetrieveModelMixin, EndpointSet):
    """A fixed set of photos to edit or download. It is kept for two days."""

    serializer_class = SelectionSerializer
    only_reads = True

    def get_queryset(self) -> QuerySet[Selection]:
        return Selection.objects.filter(member=self.member)

    @operation(SelectionSerializer, body=NewSelectionSerializer, status=201)
    def create(self) -> Selection:
        search = {name: self.body.pop(name, None) for name in ("q", "method")}
        params = None if search["q"] is None else params_in(search)
        return select(member=self.member, params=params, **self.body)

    @operation(PhotoSerializer, query=InferredSerializer, many=True, route=GET_OF_ONE)
    def photos(self) -> Seen:
        """The selected photos, the last added first."""
        return Seen.among(self.get_object().ids(**self.query), self.member)

    @operation(query=InferredSerializer, responses=ZIP, route=FILE_OF_ONE)
    def download(self) -> StreamingHttpResponse:
        """The selected photos as a zip, with sidecars and a manifest."""
        return zip_response(Export(self.get_object().ids(**self.query), self.member))


class DownloadView(Endpoint):
    content_negotiation_class = AnyContentType

    @operation(query=SearchParamsSerializer, responses=ZIP)
    def get(self) -> StreamingHttpResponse:
        """All the results of a search as a zip, with sidecars and a manifest."""
        params = params_in(self.request.query_params, strict=True)
        return zip_response(Export(results_of(self.member, params), self.member))
