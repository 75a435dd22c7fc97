"""The quiz. A lesson is the list of `case` ids in the address, so it is shared as a link."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.cases import quiz, selectors
from apps.cases.models import CaseBase
from apps.cases.views.common import in_base


@in_base
def start(request: HttpRequest, base: CaseBase) -> HttpResponse:
    if "lesson" in request.GET:
        if lesson := quiz.lesson_of(base, _ids(request, "case")):
            first = reverse("quiz-case", args=[base.slug, lesson[0]], query={"case": lesson})
            return redirect(first)
        messages.info(request, _("Tick the cases of the lesson first."))
    elif case := quiz.random_case(base, after=_ids(request, "after")[:1]):
        return redirect("quiz-case", base.slug, case.pk)
    else:
        messages.info(request, _("A quiz needs cases."))
    return redirect(base)


@in_base
def question(request: HttpRequest, base: CaseBase, pk: int) -> HttpResponse:
    """The answer is not in the page until it is asked for. A reference or notes could tell it."""
    case, lesson = selectors.case_in(base, pk), quiz.lesson_of(base, _ids(request, "case"))
    terms, answers = quiz.question_and_answer(case)
    context = {
        "base": base,
        "case": case,
        "terms": terms,
        "answers": answers,
        "images": case.images.filter(confirmed=True),
        "is_revealed": "reveal" in request.GET,
    }
    if pk in lesson:
        at = lesson.index(pk)
        previous, _this, following = [None, *lesson, None][at : at + 3]
        context |= {"lesson": lesson, "place": at + 1, "previous": previous, "next": following}
    return render(request, "cases/quiz.html", context)


def _ids(request: HttpRequest, name: str) -> list[int]:
    return [int(text[:18]) for text in request.GET.getlist(name) if text.isdecimal()]
