from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from apps.cases import exporting, quiz, selectors, serializers
from apps.cases.api.common import BaseView
from apps.cases.models import Case, CaseChange
from apps.cases.search import search
from apps.cases.serializers import CaseEditSerializer, CaseSerializer
from apps.cases.services import cases, importing
from apps.cases.sources import source_of
from apps.core.api import AnyContentType, validated


class CasesView(BaseView):
    serializer_class = CaseSerializer

    @extend_schema(
        operation_id="casebases_cases_list",
        parameters=[serializers.CaseSearchSerializer],
        responses=CaseSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        """List the cases, or those whose text or terms match `q`."""
        query = validated(serializers.CaseSearchSerializer, request.query_params)
        ids = self.paginate_queryset(search(self.base, query["q"], query["patient"]))
        found = selectors.shown_by_id(self.base, ids or [])
        return self.get_paginated_response(CaseSerializer(found, many=True).data)

    @extend_schema(request=CaseEditSerializer, responses={201: CaseSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a case. It needs a `reference` that no other case of the base has."""
        body = validated(CaseEditSerializer, request.data)
        case = cases.add_case(actor=self.member, base=self.base, **body)
        return _answer(case, status.HTTP_201_CREATED)


class CaseView(BaseView):
    serializer_class = CaseSerializer

    def get(self, request: Request, slug: str, pk: int) -> Response:
        """One case, with its terms as they stand after any merges."""
        return _answer(self.case)

    @extend_schema(request=CaseEditSerializer)
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """Change the fields that you send. `terms` replaces the whole list."""
        body = validated(CaseEditSerializer, request.data, partial=True)
        return _answer(cases.edit_case(actor=self.member, case=self.case, **body))

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Delete a case for good, with its images and history."""
        cases.delete_case(actor=self.member, case=self.case)
        return Response(status=status.HTTP_204_NO_CONTENT)


class HistoryView(BaseView, generics.ListAPIView):
    """A case's changes, the latest first."""

    serializer_class = serializers.CaseChangeSerializer

    def get_queryset(self) -> QuerySet[CaseChange]:
        return self.case.history.select_related("author")


class QuizView(BaseView):
    serializer_class = serializers.QuizSerializer

    def get(self, request: Request, slug: str) -> Response:
        """A random case without its assessment and outcome. Get the case to see those."""
        case = quiz.random_case(self.base)
        if case is None:
            raise Http404
        terms, _answer = quiz.question_and_answer(case)
        return Response({"id": case.pk, "labels": [term.label for term in terms]})


class ImportView(BaseView):
    parser_classes = [MultiPartParser]
    serializer_class = serializers.CaseImportSerializer

    @extend_schema(responses=serializers.CaseImportReportSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Import a CSV or Excel table. With `preview`, only say what would happen."""
        body = validated(serializers.CaseImportSerializer, request.data)
        with source_of(body.pop("file"), body.pop("images")) as source:
            report = importing.import_cases(
                actor=self.member, base=self.base, source=source, **body
            )
        return Response(serializers.CaseImportReportSerializer(report).data)


class ExportView(BaseView):
    content_negotiation_class = AnyContentType

    @extend_schema(parameters=[serializers.CaseExportSerializer], responses={(200, "*/*"): bytes})
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """All the cases, as a table or a zip that imports again."""
        format = validated(serializers.CaseExportSerializer, request.query_params)["format"]
        headers = {
            "Content-Disposition": f'attachment; filename="{self.base.slug}.{format}"',
            "Cache-Control": "no-store",
        }
        if format == "zip":
            chunks = exporting.export_zip(self.base, problems=[])
            return StreamingHttpResponse(chunks, content_type="application/zip", headers=headers)
        lines = exporting.export_table(self.base)
        return HttpResponse(lines, content_type="text/csv; charset=utf-8", headers=headers)


def _answer(case: Case, code: int = status.HTTP_200_OK) -> Response:
    return Response(CaseSerializer(selectors.shown(case.base, [case])[0]).data, status=code)
