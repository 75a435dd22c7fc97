"""Photos that are stored apart though their files are one shot."""

from itertools import chain
from typing import Any

from django.db.models import Exists, OuterRef, Q

from apps.accounts.models import Member
from apps.files import shots
from apps.files.formats import RAW_TYPE
from apps.photos.models import Photo, PhotoFile

COLUMNS = ["photo_id", "stem", "media_type", "taken", "camera", "duration", "content_id"]


class Pairs:
    """For a paginator. Each has its `photos`."""

    def __init__(self, member: Member) -> None:
        self.member, self._ids = member, pairs_of(member)

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, places: slice) -> list[dict[str, list[Photo]]]:
        pairs = self._ids[places]
        editable = Photo.objects.editable_by(self.member)
        photos = editable.for_showing([pk for ids in pairs for pk in ids])
        return [{"photos": [photos[pk] for pk in ids if pk in photos]} for ids in pairs]


def pairs_of(member: Member) -> list[list[int]]:
    """Return the member's own photos of each shot, the picture first. Newest shots lead."""
    mains = PhotoFile.objects.filter(
        photo__owner=member,
        role=PhotoFile.Role.MAIN,
        stays_apart=False,
        is_described=True,
        photo__trashed=None,
    )
    is_clip = Q(media_type__startswith="video/") & (
        Q(duration__lte=shots.LONGEST_CLIP_SECONDS) | Q(content_id__gt="")
    )
    parts = mains.filter(Q(media_type=RAW_TYPE) | is_clip)
    alike = Q(stem__in=parts.values("stem"))
    alike |= Q(content_id__in=parts.filter(content_id__gt="").values("content_id"))
    stills = mains.filter(alike, media_type__in=shots.CAMERA_PICTURES)
    own = PhotoFile.objects.filter(photo=OuterRef("photo"))
    has = {f"has_{role}": Exists(own.filter(role=role)) for role in (shots.RAW, shots.MOTION)}
    columns = [*COLUMNS, *has, "photo__folder"]
    rows = chain.from_iterable(
        files.annotate(**has).order_by("pk").values_list(*columns, named=True)
        for files in (stills, parts)
    )
    found = shots.group(rows, _may_join)
    ids = ([file.photo_id for file in shot.values()] for shot in found if len(shot) > 1)
    return sorted(ids, reverse=True)


def _may_join(file: Any, still: Any) -> bool:
    is_near = file.photo__folder == still.photo__folder
    is_full = getattr(still, f"has_{shots.role_of(file)}")
    return not is_full and shots.belongs_to(file, still) and (is_near or shots.is_sure(file, still))
