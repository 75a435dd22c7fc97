"""Carrying a change in a photo's files over to the site, without undoing edits made there."""

from typing import Any

from apps.photos.details import Details, joined_paths
from apps.photos.models import Photo
from apps.photos.rules import Rules
from apps.photos.tags import MAX_TAGS_PER_PHOTO, distinct, keys_of, tag_key


def merged_values(
    photo: Photo,
    before: Details,
    now: Details,
    elsewhere: list[Details],
    superseded: list[Details],
    *,
    may_remove: bool,
) -> dict[str, Any]:
    """Return the photo's fields, `keyword_paths` and `tags` after a three-way merge.

    `before` and `now` are what one source said and says, and `elsewhere` what the photo's other
    sources said. Nothing that was said before is added again: if the photo lacks it, someone
    took it off. The `superseded` sources are earlier exports, whose values give way.
    """
    values = {}
    for name, value in now.fields.items():
        current = getattr(photo, name)
        is_news = all(value != each.fields[name] for each in [before, *elsewhere])
        # A photo that lies in two folders stays in the first.
        earlier = [before, *superseded] if value and name != "folder" else [before]
        is_untouched = any(current == each.fields[name] for each in earlier)
        if is_untouched and (is_news if value else may_remove):
            values[name] = value
    paths = [path for path in now.paths if path not in before.paths]
    dropped = [path for path in before.paths if may_remove and path not in now.paths]
    kept = [path for path in photo.keyword_paths if path not in dropped]
    tags = _merged_tags(photo.tag_names, before, now, elsewhere, may_remove)
    return values | {"keyword_paths": joined_paths(kept, paths), "tags": tags}


def _merged_tags(
    current: list[str], before: Details, now: Details, elsewhere: list[Details], may_remove: bool
) -> list[str]:
    lists = [before.tags, now.tags, [tag for each in elsewhere for tag in each.tags]]
    # A file still has the old name of a tag that was renamed on the site.
    rules = Rules(tag for tags in lists for tag in tags)
    said_before, said_now, said_elsewhere = (list(map(rules.current_name, tags)) for tags in lists)
    old, new, others = keys_of(said_before), keys_of(said_now), keys_of(said_elsewhere)
    dropped = old - new - others if may_remove else set()
    tags = [tag for tag in current if tag_key(tag) not in dropped]
    tags += [tag for tag in said_now if tag_key(tag) not in old | others]
    if may_remove and list(map(tag_key, current)) == list(map(tag_key, said_before)):
        # Nobody has ordered them on the site, so the source's new order holds.
        rank = {tag_key(tag): position for position, tag in enumerate(said_now)}
        tags.sort(key=lambda tag: rank.get(tag_key(tag), len(rank)))
    return distinct(tags)[:MAX_TAGS_PER_PHOTO]


def withdrawn_values(photo: Photo, gone: Details, remaining: Details) -> dict[str, Any]:
    """Return the photo's fields, `keyword_paths` and `tags` without what only one source gave."""
    values = merged_values(photo, gone, remaining, [], [], may_remove=True)
    # A tag of the remaining source that the photo lacks was taken off by someone.
    present = keys_of(photo.tag_names)
    return values | {"tags": [tag for tag in values["tags"] if tag_key(tag) in present]}
