from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.access import member_of
from apps.jobs import selectors, services
from apps.jobs.models import Job


class JobSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="__str__")
    error = serializers.SerializerMethodField()
    percent_done = serializers.IntegerField(allow_null=True, help_text="Null if it cannot tell.")

    class Meta:
        model = Job
        fields = [
            "id", "task", "name", "status", "attempts", "error", "percent_done",
            "created", "finished",
        ]  # fmt: skip

    def get_error(self, job: Job) -> str:
        return selectors.cause_shown_to(member_of(self.context["request"]), job)


class StatusSerializer(serializers.Serializer):
    jobs_pending = serializers.IntegerField(help_text="Running, queued or due; not upkeep.")
    jobs_failed = serializers.IntegerField()


class StatusView(APIView):
    @extend_schema(responses=StatusSerializer)
    def get(self, request: Request) -> Response:
        """Whether the site has caught up with every change."""
        return Response(selectors.status(member_of(request)))


class JobViewSet(viewsets.ReadOnlyModelViewSet):
    """Background work: the site's own, and what you started."""

    queryset = Job.objects.none()
    serializer_class = JobSerializer

    def get_queryset(self) -> QuerySet[Job]:
        member = member_of(self.request)
        is_list = self.action == "list"
        return selectors.jobs_for(member) if is_list else Job.objects.visible_to(member)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Queue a failed job again."""
        job = self.get_object()
        services.retry(actor=member_of(request), job=job)
        return Response(self.get_serializer(job).data)
