from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from apps.accounts.access import member_of
from apps.core.admin import ReadOnlyAdmin
from apps.jobs.models import Job


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "status", "attempts", "created", "finished"]
    list_filter = ["status"]
    # These can hold the ids, or the number, of private photos.
    exclude = ["arguments", "key", "steps_done", "steps_total"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return Job.objects.visible_to(member_of(request))
