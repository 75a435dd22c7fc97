from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from apps.accounts.access import member_of
from apps.core.pages import page_of
from apps.curation.models import Edit
from apps.curation.services.edits import undo


def history(request: HttpRequest) -> HttpResponse:
    edits = Edit.objects.filter(actor=member_of(request)).select_related("job")
    return render(request, "curation/edits.html", {"page": page_of(request, edits)})


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    """Shows how far an edit is. A POST undoes it."""
    edit = get_object_or_404(Edit, pk=pk, actor=member_of(request))
    if request.method == "POST":
        undo(actor=member_of(request), edit=edit)
        return redirect(request.get_full_path())
    return render(request, "curation/edit.html", {"edit": edit})
