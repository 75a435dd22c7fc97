"""What a tag is, and how a photo's list of them is stored."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from itertools import takewhile
from operator import eq

from django.db import connection
from django.utils.translation import gettext as _

from apps.core.batches import batched
from apps.core.errors import RefusedError
from apps.photos.models import (
    MAX_TAG_LENGTH,
    MAX_TAGS_PER_PHOTO,
    Photo,
    PhotoQuerySet,
    Tag,
    Tagging,
    TagRule,
)

KEYS_AT_ONCE = 10_000

# Controls, lone surrogates, and the invisible marks that come along with pasted text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\u200b\u202a-\u202e\ufeff]")


def clean_text(text: str) -> str:
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text)).strip()


def clean_line(text: str) -> str:
    return " ".join(clean_text(text).split())


def key_of(name: str) -> str:
    """Two spellings with one key are one tag: case and Unicode composition do not count."""
    return unicodedata.normalize("NFC", clean_line(name).casefold())


def clean_tags(names: Iterable[str]) -> list[str]:
    """Return the names in order, without blanks and repeats, or refuse them."""
    by_key: dict[str, str] = {}
    for name in filter(None, map(clean_line, names)):
        if len(name) > MAX_TAG_LENGTH:
            raise RefusedError(
                _("The tag “%(start)s…” is longer than %(most)d characters.")
                % {"start": name[:30], "most": MAX_TAG_LENGTH}
            )
        by_key.setdefault(key_of(name), name)
        if len(by_key) > MAX_TAGS_PER_PHOTO:
            raise RefusedError(
                _("A photo can have at most %(most)d tags.") % {"most": MAX_TAGS_PER_PHOTO}
            )
    return list(by_key.values())


class Rules:
    """The aliases and implications that bear on some tags, by key."""

    def __init__(self, keys: Iterable[str]) -> None:
        self.aliases: dict[str, str] = {}
        self.implied: dict[str, list[str]] = {}
        self.names: dict[str, str] = {}  # of the tags that the rules lead to
        asked, asking = set[str](), set(keys)
        while asking:
            asked |= asking
            for keys_at_once in batched(asking, KEYS_AT_ONCE):
                for rule in TagRule.objects.in_force().filter(key__in=keys_at_once):
                    self._add(rule)
            asking = self.names.keys() - asked

    def _add(self, rule: TagRule) -> None:
        self.names[rule.target_key] = rule.target
        if rule.kind == TagRule.Kind.ALIAS:
            self.aliases[rule.key] = rule.target_key
        else:
            self.implied.setdefault(rule.key, []).append(rule.target_key)

    def applied(self, keys: Iterable[str]) -> list[str]:
        """Put each alias's tag in its place, and append what is implied while there is room."""
        result = list(dict.fromkeys(self.aliases.get(key, key) for key in keys))
        for key in result:  # The list grows meanwhile, so chains are followed.
            for implied in self.implied.get(key, ()):
                if implied not in result and len(result) < MAX_TAGS_PER_PHOTO:
                    result.append(implied)
        return result

    def current_name(self, name: str) -> str:
        key = key_of(name)
        return self.names[self.aliases[key]] if key in self.aliases else name


def canonical(names: Iterable[str]) -> list[str]:
    """Return the tags that a photo gets when it is given these."""
    spellings = {key_of(name): name for name in clean_tags(names)}
    rules = Rules(spellings)
    return [spellings.get(key) or rules.names[key] for key in rules.applied(spellings)]


def without_tag(names: list[str], unwanted: str) -> list[str]:
    """Take a tag out, by any of its names. Refuse if another would bring it straight back."""
    rules = Rules(map(key_of, [*names, unwanted]))
    key = key_of(rules.current_name(unwanted))
    kept = [name for name in names if key_of(rules.current_name(name)) != key]
    for name in kept:
        if key in rules.implied.get(key_of(name), ()):
            raise RefusedError(
                _("“%(name)s” implies “%(implied)s”. Remove “%(name)s” first.")
                % {"name": name, "implied": rules.names[key]}
            )
    return kept


def store_tags(photo: Photo, names: Iterable[str]) -> bool:
    """Make these a photo's tags, inside `changing_photos`. Return whether anything changed."""
    names = canonical(names)
    before = list(Tagging.objects.filter(photo=photo).values_list("tag_id", "tag__name"))
    if names == [name for _id, name in before]:
        return False
    tags = tags_named(names, Photo.objects.visible_to(photo.owner).exclude(pk=photo.pk))
    if [(tag.pk, tag.name) for tag in tags] == before:
        return False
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
