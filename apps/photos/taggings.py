"""The rows behind a photo's tags. Only `writing` and an admin's rules change them.

A tag is shared by all members, but its spelling must not tell one member how another typed it on a
private photo. So while a tag is private, a member who spells it differently gets a `Spelling`.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import takewhile
from operator import eq

from django.db import connection, models
from django.db.models import Exists, OuterRef, Q

from apps.core.batches import batched, insert
from apps.photos import access
from apps.photos.models import Photo, Spelling, Tag, Tagging, TagRule
from apps.photos.tags import tag_key

KEYS_AT_ONCE = 10_000


def tags_named(names: Iterable[str]) -> dict[str, Tag]:
    """Find or make tags, and return them by key."""
    spellings = {tag_key(name): name for name in names}
    tags: dict[str, Tag] = {}
    for keys in batched(spellings, KEYS_AT_ONCE):
        tags |= {tag.key: tag for tag in Tag.objects.filter(key__in=keys)}
    new = [Tag(key=key, name=name) for key, name in spellings.items() if key not in tags]
    return tags | {tag.key: tag for tag in Tag.objects.bulk_create(new)}


def is_known(tag: Tag, reach: access.Reach = access.LEARNING, besides: int = 0) -> bool:
    """Whether a rule names the tag, or a photo within reach carries it."""
    carriers = Photo.objects.live().filter(reach.query(), taggings__tag=tag).exclude(pk=besides)
    return carriers.exists() or TagRule.objects.active().filter(Q(tag=tag) | Q(target=tag)).exists()


def spell(tag: Tag, typed: str, photo: int, owner: int, reach: access.Reach) -> str:
    """Return the tag's name on a photo: as typed, unless it is spelt already within reach."""
    own = Spelling.objects.filter(tag=tag, member=owner)
    name = own.values_list("name", flat=True).first() or tag.name
    if typed == name or is_known(tag, reach, besides=photo):
        return name
    own.delete()
    if not tag.taggings.exclude(photo__owner=owner).exists():
        tag.name = typed
        tag.save(update_fields=["name"])
    elif typed != tag.name:
        Spelling.objects.create(tag=tag, member_id=owner, name=typed)
    return typed


def names_made_known(photos: Collection[int]) -> dict[int, str]:
    """Return how these photos spell those of their tags that members spell differently."""
    if not Spelling.objects.exists():
        return {}
    shown = Tagging.objects.filter(photo__in=photos, tag__in=Spelling.objects.values("tag"))
    return dict(shown.named().order_by().values_list("tag", "name"))


def publish_names(names: Mapping[int, str]) -> None:
    """Give tags these names for everyone. Two of them may swap theirs."""
    Spelling.objects.filter(tag__in=names).delete()
    for pk in names:
        Tag.objects.filter(pk=pk).update(key=f" {pk}")  # No real key starts with a space.
    for pk, name in names.items():
        Tag.objects.filter(pk=pk).update(name=name, key=tag_key(name))


def store_tag_ids(lists: Mapping[int, Sequence[list[int]]]) -> None:
    """Change photos' tags from one list to another.

    Only the rows from a list's first difference on are written, and without an object for each.
    """
    gone, come = [], []
    for pk, (before, after) in lists.items():
        same = len(list(takewhile(bool, map(eq, before, after))))
        gone += [(pk, tag) for tag in before[same:]]
        come += [(pk, tag, position) for position, tag in enumerate(after[same:], same)]
    table = Tagging._meta.db_table
    with connection.cursor() as cursor:
        cursor.executemany(f"DELETE FROM {table} WHERE photo_id = %s AND tag_id = %s", gone)
    insert(Tagging, ["photo_id", "tag_id", "position"], come)


def delete_unused_tags() -> None:
    """Delete the tags that no row protects: no photo, rule or decision."""
    unused = Tag.objects.all()
    for link in Tag._meta.get_fields(include_hidden=True):
        if isinstance(link, models.ForeignObjectRel) and link.on_delete is models.PROTECT:
            users = link.field.model._base_manager.filter(**{link.field.name: OuterRef("pk")})
            unused = unused.exclude(Exists(users))
    for ids in batched(list(unused.values_list("pk", flat=True)), KEYS_AT_ONCE):
        Tag.objects.filter(pk__in=ids).delete()
