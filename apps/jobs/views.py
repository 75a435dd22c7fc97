from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.access import member_of
from apps.core.pages import page_of
from apps.jobs import selectors, services
from apps.jobs.models import Job


def jobs(request: HttpRequest) -> HttpResponse:
    member = member_of(request)
    page = page_of(request, selectors.jobs_for(member), 30)
    cause_of = partial(selectors.cause_shown_to, member)
    rows = [(job, cause_of(job), job.can_be_retried_by(member)) for job in page]
    context = {"page": page, "rows": rows, "status": selectors.status(member)}
    return render(request, "jobs/jobs.html", context)


@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    member = member_of(request)
    services.retry(actor=member, job=get_object_or_404(Job.objects.visible_to(member), pk=pk))
    return redirect("jobs")
