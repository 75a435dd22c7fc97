from rest_framework.response import Response

from apps.accounts.endpoints import operation
from apps.cases import inspection, selectors, serializers, similar
from apps.cases.api.common import BaseView


class SimilarView(BaseView):
    only_reads = True

    @operation(serializers.SimilarCasesSerializer, body=serializers.SimilarQuerySerializer)
    def post(self) -> similar.Answer:
        """Find the cases most like some terms, a stored case or an image, and say why."""
        if "case" in self.body:
            self.body["case"] = selectors.case_in(self.base, self.body["case"])
        return similar.find_similar(self.base, **self.body)


class ModelView(BaseView):
    @operation(responses=dict)
    def get(self) -> Response:
        """What the base has learnt: probabilities, S, W and Sim, and cross-validated curves."""
        return Response(inspection.describe_model(self.base))
