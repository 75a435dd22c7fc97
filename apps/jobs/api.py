from django.db.models import QuerySet
from rest_framework import serializers

from apps.accounts.access import member_of
from apps.accounts.endpoints import POST_TO_ONE, Endpoint, ReadableSet, operation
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


class StatusView(Endpoint):
    @operation(StatusSerializer)
    def get(self) -> dict[str, int]:
        """Whether the site has caught up with every change."""
        return selectors.status(self.member)


class JobViewSet(ReadableSet):
    """Background work: the site's own, and what you started."""

    serializer_class = JobSerializer

    def get_queryset(self) -> QuerySet[Job]:
        is_list = self.action == "list"
        return selectors.jobs_for(self.member) if is_list else Job.objects.visible_to(self.member)

    @operation(JobSerializer, route=POST_TO_ONE)
    def retry(self) -> Job:
        """Queue a failed job again."""
        job = self.get_object()
        services.retry(actor=self.member, job=job)
        return job
