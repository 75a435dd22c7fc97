"""What a tag is, and how a photo's list of them is stored."""

import re
import unicodedata
from collections.abc import Iterable

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.photos.models import MAX_TAG_LENGTH, MAX_TAGS_PER_PHOTO, Photo, Tag, Tagging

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


def store_tags(photo: Photo, names: Iterable[str]) -> bool:
    """Make these a photo's tags, inside `changing_photos`. Return whether anything changed."""
    names = clean_tags(names)
    before = list(Tagging.objects.filter(photo=photo).values_list("tag_id", "tag__name"))
    if names == [name for _id, name in before]:
        return False
    tags = _tags_named(names, photo)
    if [(tag.pk, tag.name) for tag in tags] == before:
        return False
    Tagging.objects.filter(photo=photo).delete()
    Tagging.objects.bulk_create(
        Tagging(photo=photo, tag=tag, position=position) for position, tag in enumerate(tags)
    )
    return True


def _tags_named(names: list[str], photo: Photo) -> list[Tag]:
    spellings = {key_of(name): name for name in names}
    known = {tag.key: tag for tag in Tag.objects.filter(key__in=spellings)}
    for key, tag in known.items():
        if tag.name != spellings[key] and not _is_seen_elsewhere(tag, photo):
            # The old spelling could only have come from a photo that this owner may not see.
            tag.name = spellings[key]
            tag.save(update_fields=["name"])
    new = [Tag(key=key, name=name) for key, name in spellings.items() if key not in known]
    known |= {tag.key: tag for tag in Tag.objects.bulk_create(new)}
    return [known[key] for key in spellings]


def _is_seen_elsewhere(tag: Tag, photo: Photo) -> bool:
    others = Photo.objects.visible_to(photo.owner).exclude(pk=photo.pk)
    return others.filter(taggings__tag=tag).exists()
