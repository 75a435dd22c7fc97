from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import admins_only
from apps.core.api import checked
from apps.core.errors import RefusedError
from apps.core.pages import page_of
from apps.counts import reports, sampling, selectors, services
from apps.counts.forms import SamplesForm, SourceForm
from apps.counts.serializers import SampleWishSerializer

# The most that Flickr's terms allow.
SAMPLES_A_PAGE = 30


@admins_only
def overview(request: HttpRequest) -> HttpResponse:
    return _overview(request)


@require_POST
@admins_only
def configure(request: HttpRequest, name: str) -> HttpResponse:
    form = SourceForm(reports.source_named(name), request.POST)
    try:
        if form.is_valid():
            source = services.configure(name=name, **form.cleaned_data)
            if "test" in request.POST:
                services.request_test(source=source)
            messages.success(request, _("Saved."))
            # The answer to a test appears in the source's own section.
            section = name if "test" in request.POST else None
            return redirect(reverse("page-counts", fragment=section))
    except RefusedError as error:
        form.add_error(None, str(error))
    return _overview(request, **{name: form})


@require_POST
@admins_only
def request_samples(request: HttpRequest) -> HttpResponse:
    try:
        wish = checked(SampleWishSerializer, request.POST)
        services.request_samples(source=reports.source_named(wish.pop("provider")), **wish)
    except RefusedError as error:
        messages.error(request, str(error))
    return redirect("page-counts")


@admins_only
def samples(request: HttpRequest, pk: int) -> HttpResponse:
    sample_set = get_object_or_404(selectors.sample_sets(), pk=pk)
    page = page_of(request, sample_set.samples.all(), SAMPLES_A_PAGE)
    return render(request, "counts/samples.html", {"sample_set": sample_set, "page": page})


@require_POST
@admins_only
def remove_samples(request: HttpRequest, pk: int) -> HttpResponse:
    sampling.remove_set(get_object_or_404(selectors.sample_sets(), pk=pk))
    messages.success(request, _("The sample pictures are removed."))
    return redirect("page-counts")


def _overview(request: HttpRequest, **refused_forms: SourceForm) -> HttpResponse:
    sources = [
        (report, refused_forms.get(report.source.name) or SourceForm(report.source))
        for report in reports.all_reports()
    ]
    page = page_of(request, selectors.sample_sets(), 30)
    context = {
        "sources": sources,
        "page": page,
        "is_sampling": not all(sample_set.is_complete for sample_set in page),
        "samples_form": SamplesForm(initial={"tag": request.GET.get("tag"), "wanted": 50}),
    }
    return render(request, "counts/overview.html", context, status=400 if refused_forms else 200)
