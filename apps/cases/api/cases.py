from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from apps.accounts.endpoints import operation
from apps.cases import exporting, quiz, selectors, serializers
from apps.cases.api.common import BaseView
from apps.cases.models import Case, CaseChange
from apps.cases.search import search
from apps.cases.serializers import CaseEditSerializer, CaseSerializer
from apps.cases.services import cases, importing
from apps.cases.sources import files_of
from apps.core.api import AnyContentType


class CasesView(BaseView):
    @operation(
        CaseSerializer,
        query=serializers.CaseSearchSerializer,
        many=True,
        operation_id="casebases_cases_list",
    )
    def get(self) -> Response:
        """List the cases, or those whose text or terms match `q`."""
        ids = self.paginate_queryset(search(self.base, self.query["q"], self.query["patient"]))
        found = selectors.shown_by_id(self.base, ids or [])
        return self.get_paginated_response(CaseSerializer(found, many=True).data)

    @operation(CaseSerializer, body=CaseEditSerializer, status=201)
    def post(self) -> selectors.Shown:
        """Add a case. It needs a `reference` that no other case of the base has."""
        return _shown(cases.add_case(actor=self.member, base=self.base, **self.body))


class CaseView(BaseView):
    @operation(CaseSerializer)
    def get(self) -> selectors.Shown:
        """One case, with its terms as they stand after any merges."""
        return _shown(self.case)

    @operation(CaseSerializer, body=CaseEditSerializer, partial=True)
    def patch(self) -> selectors.Shown:
        """Change the fields that you send. `terms` replaces the whole list."""
        return _shown(cases.edit_case(actor=self.member, case=self.case, **self.body))

    @operation()
    def delete(self) -> None:
        """Delete a case for good, with its images and history."""
        cases.delete_case(actor=self.member, case=self.case)


class HistoryView(BaseView):
    @operation(serializers.CaseChangeSerializer, many=True)
    def get(self) -> QuerySet[CaseChange]:
        """A case's changes, the latest first."""
        return self.case.history.select_related("author")


class QuizView(BaseView):
    @operation(serializers.QuizSerializer)
    def get(self) -> dict[str, object]:
        """A random case without its assessment and outcome. Get the case to see those."""
        case = quiz.random_case(self.base)
        if case is None:
            raise Http404
        terms, _answer = quiz.question_and_answer(case)
        return {"id": case.pk, "labels": [term.label for term in terms]}


class ImportView(BaseView):
    parser_classes = [MultiPartParser]

    @operation(serializers.CaseImportReportSerializer, body=serializers.CaseImportSerializer)
    def post(self) -> importing.Report:
        """Import a CSV or Excel table. With `preview`, only say what would happen."""
        body = self.body
        with files_of(body.pop("file"), body.pop("images")) as source:
            return importing.import_cases(actor=self.member, base=self.base, source=source, **body)


class ExportView(BaseView):
    content_negotiation_class = AnyContentType

    @operation(query=serializers.CaseExportSerializer, responses={(200, "*/*"): bytes})
    def get(self) -> HttpResponseBase:
        """All the cases, as a table or a zip that imports again."""
        disposition = f'attachment; filename="{self.base.slug}.{self.query["format"]}"'
        headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
        if self.query["format"] == "zip":
            chunks = exporting.export_zip(self.base, problems=[])
            return StreamingHttpResponse(chunks, content_type="application/zip", headers=headers)
        lines = exporting.export_table(self.base)
        return HttpResponse(lines, content_type="text/csv; charset=utf-8", headers=headers)


def _shown(case: Case) -> selectors.Shown:
    return selectors.shown(case.base, [case])[0]
