"""Storing which tags a photo has, and in what order."""

from collections.abc import Collection, Iterable, Mapping
from itertools import takewhile
from operator import eq

from django.db import connection

from apps.photos.models import (
    Photo,
    PhotoQuerySet,
    Tag,
    Tagging,
)
from apps.photos.rules import canonical
from apps.photos.tags import key_of


def store_tags(photo: Photo, names: Iterable[str]) -> bool:
    """Make these a photo's tags, inside `changing_photos`. Return whether anything changed."""
    names = canonical(names)
    before = list(Tagging.objects.filter(photo=photo).values_list("tag_id", "tag__name"))
    if names == [name for _id, name in before]:
        return False
    tags = tags_named(names, Photo.objects.visible_to(photo.owner).exclude(pk=photo.pk))
    if [(tag.pk, tag.name) for tag in tags] == before:
        return False
    if before:
        Tagging.objects.filter(photo=photo).delete()
    Tagging.objects.bulk_create(
        Tagging(photo=photo, tag=tag, position=position) for position, tag in enumerate(tags)
    )
    return True


def tags_named(names: list[str], seen: PhotoQuerySet) -> list[Tag]:
    """Find or make tags. A tag keeps its spelling only if one of the `seen` photos carries it."""
    spellings = {key_of(name): name for name in names}
    known = {tag.key: tag for tag in Tag.objects.filter(key__in=spellings)}
    for key, tag in known.items():
        if tag.name != spellings[key] and not seen.filter(taggings__tag=tag).exists():
            # The old spelling could only have come from a photo that this member may not see.
            tag.name = spellings[key]
            tag.save(update_fields=["name"])
    new = [Tag(key=key, name=name) for key, name in spellings.items() if key not in known]
    known |= {tag.key: tag for tag in Tag.objects.bulk_create(new)}
    return [known[key] for key in spellings]


def read_tag_keys(photo_ids: Collection[int]) -> dict[int, list[str]]:
    """Return the keys of each photo's tags, in order."""
    lists: dict[int, list[str]] = {pk: [] for pk in photo_ids}
    for pk, key in Tagging.objects.filter(photo__in=photo_ids).values_list("photo", "tag__key"):
        lists[pk].append(key)
    return lists


def write_tag_keys(before: Mapping[int, list[str]], after: Mapping[int, list[str]]) -> None:
    """Give many photos new lists of tags that exist, inside `changing_photos`.

    Only the rows from a list's first difference on are written, and without an object each.
    """
    gone, come = [], []
    for pk, keys in after.items():
        same = len(list(takewhile(bool, map(eq, before[pk], keys))))
        gone += [(pk, key) for key in before[pk][same:]]
        come += [(pk, position, key) for position, key in enumerate(keys[same:], same)]
    taggings, tags = Tagging._meta.db_table, Tag._meta.db_table
    tag_id = f'(SELECT id FROM {tags} WHERE "key" = %s)'
    with connection.cursor() as cursor:
        cursor.executemany(
            f"DELETE FROM {taggings} WHERE photo_id = %s AND tag_id = {tag_id}", gone
        )
        cursor.executemany(
            f"INSERT INTO {taggings} (photo_id, position, tag_id) VALUES (%s, %s, {tag_id})", come
        )
