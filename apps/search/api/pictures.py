from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.access import VisitorsMayRead
from apps.core.api import PagingSerializer, validated
from apps.search import pictures
from apps.search.api.results import ResultsView
from apps.search.serializers import AskedSerializer, ResultsSerializer, asked_in
from apps.vision.selectors import State, state


class PictureSerializer(serializers.Serializer):
    file = serializers.FileField()


class PictureSearchStateSerializer(serializers.Serializer):
    state = serializers.ChoiceField(State.values)
    message = serializers.CharField()


class ByPictureView(ResultsView):
    parser_classes = [MultiPartParser]
    only_reads = True

    @extend_schema(
        request=PictureSerializer,
        parameters=[AskedSerializer, PagingSerializer],
        responses=ResultsSerializer,
    )
    def post(self, request: Request) -> Response:
        """Find photos like a picture, which is not stored. `q` narrows them, literally."""
        asked = asked_in(request.query_params, strict=True)
        vector = pictures.vector_of(validated(PictureSerializer, request.data)["file"])
        results = pictures.search(request.user, vector, asked)
        return self.answer(results, self.page_of(results))


class PictureSearchStateView(APIView):
    permission_classes = [VisitorsMayRead]

    @extend_schema(responses=PictureSearchStateSerializer)
    def get(self, request: Request) -> Response:
        """Whether search sees pictures, and if not, why."""
        now = state()
        return Response({"state": now.value, "message": now.label})
