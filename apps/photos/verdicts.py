"""The tags that people rejected for a photo. Search and suggestions leave them out."""

from collections.abc import Collection

from django.db.models import Q

from apps.photos.models import Tag, TagRule, Verdict
from apps.photos.rules import Rules
from apps.photos.tags import tag_key


def photos_rejected_for(keys: Collection[str]) -> list[int]:
    """A merged tag's rejections count for the tag that took its place."""
    merged = TagRule.objects.aliases().filter(target__key__in=keys).values("tag")
    tags = Tag.objects.filter(Q(key__in=keys) | Q(pk__in=merged))
    rejections = Verdict.objects.filter(tag__in=tags, is_right=False)
    return list(rejections.values_list("photo", flat=True).distinct())


def rejections_of(photos: Collection[int]) -> list[tuple[int, str]]:
    rejections = Verdict.objects.filter(photo__in=photos, is_right=False)
    pairs = list(rejections.values_list("photo", "tag__key"))
    rules = Rules(key for _photo, key in pairs)
    return [(photo, tag_key(rules.current_name(key))) for photo, key in pairs]
