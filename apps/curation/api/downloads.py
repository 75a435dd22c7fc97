from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.accounts.access import member_of
from apps.core.api import AnyContentType
from apps.curation.export.contents import Export
from apps.curation.export.writers import zip_response
from apps.curation.selectors.selections import results_of
from apps.search.serializers import AskedSerializer, asked_in


class DownloadView(APIView):
    content_negotiation_class = AnyContentType

    @extend_schema(parameters=[AskedSerializer], responses={(200, "application/zip"): bytes})
    def get(self, request: Request) -> StreamingHttpResponse:
        """All the results of a search as a zip, with sidecars and a manifest."""
        member = member_of(request)
        return zip_response(
            Export(results_of(member, asked_in(request.query_params, strict=True)), member)
        )
