"""What has changed, for the site's learners and for programs that follow the site.

A reader remembers `current_revision()` from before it read, and later asks what has changed since.
Writers take their numbers under a lock that they hold until commit, so the numbers appear in commit
order and a slow transaction cannot be missed.
"""

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When

from apps.accounts.models import Member
from apps.photos import access
from apps.photos.models import Event, Photo, Revision

# What a learner reads if it learns from the tags of the photos that are not private.
SHARED_TAGS = ("tags", "visibility")


def current_revision() -> int:
    return Revision.objects.values_list("number", flat=True).first() or 0


def last_change(*fields: str) -> int:
    """Return the last revision in which a photo came, went, or changed in one of these fields."""
    by_field = Revision.objects.values_list("by_field", flat=True).first() or {}
    return max(by_field.get(name, 0) for name in ("added", "trashed", *fields))


def last_noted(change: str) -> int:
    """Return the revision of the last `writing.note_change` of this name."""
    return (Revision.objects.values_list("by_field", flat=True).first() or {}).get(change, 0)


def last_purge() -> int:
    return last_noted("purged")


def changed_since(revision: int) -> QuerySet[Event, int]:
    """Return the ids of the photos that were added, edited or deleted after a revision."""
    return Event.objects.filter(revision__gt=revision).values_list("photo", flat=True).distinct()


def feed(member: Member, since: int) -> QuerySet:
    """Return the events after a revision as one member saw them, each with its `kind`.

    Of someone else's photo that is now out of sight, there is only its removal, and only if the
    member could see it at `since`. Otherwise they would learn of a photo that they never had.
    """
    reach = access.seeing(member)
    saw, sees = reach.query("was") & ~Q(was=""), reach.query("now") & ~Q(now="")
    later = Event.objects.filter(revision__gt=since)
    appeared = later.filter(~saw, sees, photo=OuterRef("photo"), pk__lt=OuterRef("pk"))
    is_in_sight = Exists(Photo.objects.visible_to(member).filter(pk=OuterRef("photo")))
    is_first_removal = ~sees & ~Exists(appeared) & Q(at__gte=member.joined)
    kind = Case(When(~saw, Value("added")), When(~sees, Value("removed")), default=Value("changed"))
    events = later.filter(saw | sees, Q(owner=member) | is_in_sight | is_first_removal)
    return events.annotate(kind=kind).order_by("revision").values("revision", "photo", "kind")
