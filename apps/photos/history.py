"""A photo's history: who may read it, undoing one step of it, and how long it is kept."""

from collections.abc import Collection
from datetime import timedelta

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import NotAllowedError, UnconfirmedError
from apps.photos import access, undoing
from apps.photos.models import Event, Photo
from apps.photos.writing import LABELS, VERDICTS, Changes, changing_photos

HISTORY_KEEPS = timedelta(days=365)
PRUNED_AT_ONCE = 2000


def history_of(photo: Photo, member: Member) -> QuerySet[Event]:
    """Return the steps, newest first. An editor gets none from while the photo was private."""
    if not photo.is_editable_by(member):
        raise NotAllowedError(_("Only its owner and editors can see a photo's history."))
    events = Event.objects.filter(photo=photo).select_related("actor").order_by("-revision")
    reach, is_verdict = access.editing(member), Q(changes__has_any_keys=list(VERDICTS))
    # A rejected word may be one that only its rejecter's private photos carry.
    events = events.filter(~is_verdict | Q(changes__has_key="tags") | Q(actor=member))
    return events.filter(reach.query("was") | reach.query("now"))


def changes_shown(event: Event, member: Member) -> Changes:
    names = ["visibility"] if is_partly_private(event, member) else LABELS
    shown = {name: event.changes[name] for name in names if name in event.changes}
    if event.owner_id != member.pk:
        shown.pop("keyword_paths", None)  # They keep the names of tags that were removed.
    for name in shown.keys() & VERDICTS:
        old, new = map(set, shown.pop(name))
        if event.actor_id == member.pk:
            shown[name] = [sorted(old - new), sorted(new - old)]
    return shown


def is_partly_private(event: Event, member: Member) -> bool:
    """The step that shared or hid a photo may also have taken out or put in what is private."""
    is_private = access.Visibility.PRIVATE in event.changes.get("visibility", ())
    return is_private and member.pk not in (event.owner_id, event.actor_id)


def undo_step(
    *, actor: Member, photo: Photo, revision: int, confirm: bool = False
) -> tuple[list[str], dict[str, str]]:
    """Return the fields that were restored, and for each of the others the reason why not."""
    with changing_photos():
        event = get_object_or_404(history_of(Photo.objects.get(pk=photo.pk), actor), pk=revision)
        if is_partly_private(event, actor):
            raise NotAllowedError(_("Only its owner can undo a step that shared or hid a photo."))
        undone = undoing.undo(actor, [event])
        if (written := undone.events.get(photo.pk)) and not confirm:
            _warn_if_shown_wider(event, written)
    restored = [name for name in LABELS if written and name in written.changes]
    return restored, {name: str(why.label) for name, why in undone.left.get(photo.pk, {}).items()}


def _warn_if_shown_wider(step: Event, undo: Event) -> None:
    is_widened = undo.was and undo.now and access.width(undo.now) > access.width(undo.was)
    if is_widened or (step.was == access.Visibility.PRIVATE and undo.now not in ("", step.was)):
        message = _("Undoing this would show the photo, or what it said then, to more people: %s.")
        raise UnconfirmedError(message % access.Visibility(undo.now).label)


def prune() -> None:
    """Delete old events. The feed needs each photo's last, and those that changed who sees it."""
    later = Event.objects.filter(photo=OuterRef("photo"), pk__gt=OuterRef("pk"))
    old = Event.objects.filter(Exists(later), was=F("now"), at__lt=timezone.now() - HISTORY_KEEPS)
    while revisions := list(old.values_list("pk", flat=True)[:PRUNED_AT_ONCE]):
        Event.objects.filter(pk__in=revisions).delete()


def purge(photos: Collection[int]) -> None:
    """Leave nothing of these photos' history but the revisions in which they came and went."""
    events = Event.objects.filter(photo__in=photos)
    events.filter(was=F("now")).delete()
    events.update(changes={}, actor=None, number=None)
