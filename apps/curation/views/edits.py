from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.access import member_of
from apps.core.pages import offer_undo, onward, page_of
from apps.curation.models import Edit
from apps.curation.services.edits import undo


def history(request: HttpRequest) -> HttpResponse:
    edits = Edit.objects.filter(actor=member_of(request)).select_related("job")
    return render(request, "curation/edits.html", {"page": page_of(request, edits)})


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    """Shows how far an edit is. A POST undoes it."""
    edit = get_object_or_404(Edit, pk=pk, actor=member_of(request))
    if request.method == "POST":
        edit = undo(actor=member_of(request), edit=edit)
        return go_on(request, edit, onward(request, reverse("bulk-edits")))
    return render(request, "curation/edit.html", {"edit": edit, "back": onward(request)})


def go_on(request: HttpRequest, edit: Edit | None, back: str) -> HttpResponse:
    """Go back with a notice of how an edit went or, while it takes longer, to its progress."""
    if edit is not None:
        own_page = reverse("bulk-edit", args=[edit.pk], query={"next": back})
        if edit.done < edit.count:
            return redirect(own_page)
        text = " ".join([edit.summary, *edit.outcome])
        if edit.is_undone:
            messages.success(request, _("Undone: %(edit)s") % {"edit": text})
        else:
            offer_undo(request, text, own_page)
    return redirect(back)
