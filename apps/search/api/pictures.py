from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from apps.accounts.access import VisitorsMayRead
from apps.accounts.endpoints import Endpoint, operation
from apps.core.api import FileSerializer
from apps.search import pictures
from apps.search.api.results import PARAMETERS, ResultsView
from apps.search.serializers import ResultsSerializer
from apps.vision.selectors import ModelState, state


class PictureSearchStateSerializer(serializers.Serializer):
    state = serializers.ChoiceField(ModelState.values)
    message = serializers.CharField()


class ByPictureView(ResultsView):
    parser_classes = [MultiPartParser]
    only_reads = True

    @operation(ResultsSerializer, body=FileSerializer, parameters=PARAMETERS)
    def post(self) -> Response:
        """Find photos like a picture, which is not stored. `q` narrows them, literally."""
        params, vector = self.params, pictures.vector_of(self.body["file"])
        return self.answer(pictures.search(self.request.user, vector, params))


class PictureSearchStateView(Endpoint):
    permission_classes = [VisitorsMayRead]

    @operation(PictureSearchStateSerializer)
    def get(self) -> dict[str, object]:
        """Whether search sees pictures, and if not, why."""
        now = state()
        return {"state": now.value, "message": now.label}
