"""Where each source stands, in an admin's words."""

from dataclasses import dataclass
from datetime import datetime

from django.http import Http404
from django.utils.translation import gettext as _

from apps.counts import counting, pacing, planning
from apps.counts.models import Source
from apps.counts.providers import PROVIDERS


@dataclass(frozen=True)
class Coverage:
    tags: int
    tags_planned: int
    pairs: int
    pairs_planned: int
    unanswered: int


@dataclass(frozen=True)
class Report:
    source: Source
    state: str
    explanation: str
    resumes: datetime | None
    coverage: Coverage


def source_named(name: str) -> Source:
    """Return a source, unsaved if no admin has touched it."""
    if name not in PROVIDERS:
        raise Http404
    return Source.objects.filter(pk=name).first() or Source(name=name)


def all_reports() -> list[Report]:
    return [report_on(source_named(name)) for name in PROVIDERS]


def report_on(source: Source) -> Report:
    is_failing = pacing.pace_of(source.provider).failures > 0
    resumes = pacing.resumes_at(source.provider) if is_failing else None
    coverage = _coverage(source)
    return Report(source, *_state(source, coverage, is_paused=bool(resumes)), resumes, coverage)


def _state(source: Source, coverage: Coverage, *, is_paused: bool) -> tuple[str, str]:
    if not source.is_on:
        return "off", _("Nothing is sent to this service.")
    if source.is_stopped:
        return "stopped", _("Fetching goes on once you save the settings or a test passes.")
    if is_paused:
        return "paused", _("The site will try again by itself.")
    if not counting.is_due(source):
        if coverage.unanswered > coverage.tags + coverage.pairs or not source.total:
            return "paused", _("Its calls failed. The site waits six hours, or for a test to pass.")
        return "current", _("Counts are renewed before they expire.")
    if not source.may_count:
        return "paused", _("Today's budget is spent. Fetching goes on tomorrow.")
    return "fetching", _("The most useful pairs come first.")


def _coverage(source: Source) -> Coverage:
    rows = source.counts.usable().values_list("first", "second", "pages")
    known = {(first, second): pages for first, second, pages in rows}
    plan = planning.plan_of(source)
    tags = [question for question in plan if not question[1]]
    # A pair with a tag that is on no page needs no call.
    unused = {first for (first, second), pages in known.items() if pages == 0 and not second}
    covered = sum((a, b) in known or a in unused or b in unused for a, b in plan if b)
    return Coverage(
        tags=sum(question in known for question in tags),
        tags_planned=len(tags),
        pairs=covered,
        pairs_planned=len(plan) - len(tags),
        unanswered=source.counts.filter(pages=None).count(),
    )
