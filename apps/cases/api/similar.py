from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from apps.cases import inspection, selectors, serializers, similar
from apps.cases.api.common import BaseView
from apps.core.api import validated


class SimilarView(BaseView):
    only_reads = True
    serializer_class = serializers.SimilarQuerySerializer

    @extend_schema(responses=serializers.SimilarCasesSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Find the cases most like some terms, a stored case or an image, and say why."""
        body = validated(serializers.SimilarQuerySerializer, request.data)
        if "case" in body:
            body["case"] = selectors.case_in(self.base, body["case"])
        answer = similar.find_similar(self.base, **body)
        return Response(serializers.SimilarCasesSerializer(answer).data)


class ModelView(BaseView):
    @extend_schema(responses=dict)
    def get(self, request: Request, slug: str) -> Response:
        """What the base has learnt: probabilities, S, W and Sim, and cross-validated curves."""
        return Response(inspection.describe_model(self.base))
