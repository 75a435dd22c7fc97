from django.db.models import QuerySet
from rest_framework import permissions
from rest_framework.response import Response

from apps.accounts.endpoints import GET_OF_ONE, POST_TO_ONE, EndpointSet, operation
from apps.folders import selectors, serializers, services
from apps.folders.selectors import Report
from apps.folders.serializers import LinkedFolderSerializer
from apps.photos.models import LinkedFile, LinkedFolder


class LinkedFolderViewSet(EndpointSet):
    """Folders whose photos are used where they lie, for admins."""

    permission_classes = [permissions.IsAdminUser]

    def get_queryset(self) -> QuerySet[LinkedFolder]:
        return selectors.linked_folders()

    @operation(LinkedFolderSerializer, many=True)
    def list(self) -> Response:
        """The linked folders, each with the state of its last scan."""
        reports = selectors.reports_on(
            self.paginate_queryset(self.get_queryset()) or [], self.member
        )
        shown = LinkedFolderSerializer(reports, many=True, context=self.get_serializer_context())
        return self.get_paginated_response(shown.data)

    @operation(LinkedFolderSerializer, body=serializers.LinkSerializer, status=202)
    def create(self) -> Report:
        """Link a folder, or tell where a linked one is now. It is scanned in the background."""
        return self._report_on(services.request_link(actor=self.member, **self.body))

    @operation(LinkedFolderSerializer)
    def retrieve(self) -> Report:
        """One linked folder, with the state of its last scan."""
        return self._report_on(self.get_object())

    @operation(LinkedFolderSerializer, body=serializers.FolderSettingsSerializer)
    def partial_update(self) -> Report:
        """Switch the writing of sidecars on or off."""
        services.set_sidecar_writing(folder=self.get_object(), **self.body)
        return self._report_on(self.get_object())

    @operation()
    def destroy(self) -> None:
        """Unlink it in the background. Its photos go to the trash, and its files stay."""
        services.request_unlink(folder=self.get_object(), actor=self.member)

    @operation(
        LinkedFolderSerializer, body=serializers.ScanSerializer, status=202, route=POST_TO_ONE
    )
    def scan(self) -> Report:
        """Scan it now, in the background."""
        services.request_scan(folder=self.get_object(), actor=self.member, **self.body)
        return self._report_on(self.get_object())

    @operation(serializers.LeftOutFileSerializer, many=True, route=GET_OF_ONE)
    def problems(self) -> QuerySet[LinkedFile]:
        """The files that failed, and then those that were skipped."""
        return selectors.files_left_out(self.get_object(), self.member)

    def _report_on(self, folder: LinkedFolder) -> Report:
        return selectors.reports_on([folder], self.member)[0]
