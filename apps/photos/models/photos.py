from collections import defaultdict
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Self, cast

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Member, Viewer
from apps.files import dates
from apps.files.xmp import EXPOSURE, PLACE_LEVELS
from apps.photos import access
from apps.photos.access import Visibility
from apps.photos.fields import (
    DETAILS,
    ClockTime,
    Exposure,
    Folder,
    Paragraphs,
    People,
    Reaches,
    Stars,
    Text,
    reaches_of,
)
from apps.photos.models.files import PhotoFile
from apps.photos.models.tags import Tagging
from apps.photos.place_fields import Place, Position
from apps.photos.tags import current_paths

TRASH_KEEPS = timedelta(days=30)
# These are found by words and by a filter. Visitors get them only by the owner's choice.
_DESCRIBING: dict[str, Any] = {
    "is_searched": True,
    "has_filter": True,
    "seen_by": access.describing,
}


class PhotoQuerySet(models.QuerySet["Photo"]):
    def live(self) -> Self:
        return self.filter(trashed=None)

    def learnable(self) -> Self:
        return self.live().filter(access.LEARNING.query())

    def visible_to(self, viewer: Viewer) -> Self:
        return self.live().filter(access.seeing(viewer).query())

    def editable_by(self, member: Member) -> Self:
        return self.live().filter(access.editing(member).query())

    def in_trash_of(self, member: Member) -> Self:
        """A member's own deleted photos, and those of others that they deleted as an editor."""
        theirs = models.Q(owner=member, trashed__isnull=False) | models.Q(trashed_by=member)
        # Said twice, so that SQLite takes the small index of the trash for the first branch.
        return self.filter(theirs, access.editing(member).query(), trashed__isnull=False)

    def with_file(self, *hashes: str) -> Self:
        return self.filter(files__sha256__in=hashes)

    def with_owners_names(self, ids: list[int]) -> dict[int, "Photo"]:
        columns = [*(field.name for field in Photo._meta.fields), "owner__username"]
        photos = cast("dict[int, Photo]", self.select_related("owner").only(*columns).in_bulk(ids))
        fetch_files(list(photos.values()))
        return photos

    def for_showing(self, ids: list[int]) -> dict[int, "Photo"]:
        photos = self.with_owners_names(ids)
        fetch_tag_names(list(photos.values()))
        return photos


class Photo(models.Model):
    owner = models.ForeignKey(Member, models.PROTECT, related_name="photos")
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.SHARED)

    title = Text(_("Title"), 500, is_searched=True, xmp={"dc:title": "Alt"})
    description = Paragraphs(
        _("Description"), 20_000, is_searched=True, headings=["caption"],
        xmp={"dc:description": "Alt"},
    )  # fmt: skip
    taken = ClockTime(
        _("Taken"), headings=["date taken", "date time original", "date"],
        xmp={"exif:DateTimeOriginal": "", "photoshop:DateCreated": ""},
    )  # fmt: skip
    creator = Text(
        _("Creator"), 2000, is_searched=True, has_filter=True, facet="creators",
        headings=["author", "artist", "photographer"], xmp={"dc:creator": "Seq"},
    )  # fmt: skip
    copyright = Text(
        _("Copyright"), 2000, is_searched=True, has_filter=True, headings=["rights"],
        xmp={"dc:rights": "Alt"},
    )  # fmt: skip
    rating = Stars(
        _("Rating"), has_filter=True, facet="ratings", headings=["stars"], xmp={"xmp:Rating": ""}
    )
    headline = Text(_("Headline"), 500, **_DESCRIBING, xmp={"photoshop:Headline": ""})
    people = People(
        _("People"), 20_000, **_DESCRIBING, filter_name="person", facet="people",
        headings=["person", "persons", "person in image"], xmp={"Iptc4xmpExt:PersonInImage": "Bag"},
    )  # fmt: skip
    place = Place(
        _("Place"), 1000, **_DESCRIBING, facet="places", xmp=dict.fromkeys(PLACE_LEVELS, "")
    )
    coordinates = Position(
        _("Coordinates"), seen_by=access.locating, headings=["gps", "gps position"],
        xmp={"exif:GPSLatitude": "", "exif:GPSLongitude": ""},
    )  # fmt: skip
    camera = Text(
        _("Camera"), 200, **_DESCRIBING, facet="cameras", headings=["camera model name"],
        xmp={"tiff:Model": ""},
    )  # fmt: skip
    lens = Text(
        _("Lens"), 200, **_DESCRIBING, facet="lenses", headings=["lens model"],
        xmp={"exifEX:LensModel": "", "aux:Lens": ""},
    )  # fmt: skip
    exposure = Exposure(
        _("Exposure"),
        200,
        **_DESCRIBING,
        facet="exposures",
        xmp=dict.fromkeys(EXPOSURE, "") | {"exif:ISOSpeedRatings": "Seq"},
    )
    label = Text(
        _("Colour label"), 100, **_DESCRIBING, facet="labels",
        headings=["colour label", "color label"], xmp={"xmp:Label": ""},
    )  # fmt: skip
    folder = Folder(_("Folder"), 2000, **_DESCRIBING, facet="folders", xmp={"tagsite:Folder": ""})

    # Lists of levels, the most general first. Each level is also a tag.
    keyword_paths = models.JSONField(blank=True, db_default=[], default=list)
    # Someone saw it beside its near-duplicates and chose to keep it.
    is_kept_copy = models.BooleanField(default=False)

    # It was added by a release that read less from files. See `imports.backfill`.
    lacks_details = models.BooleanField(db_default=False, default=False)

    filename = models.CharField(max_length=255)
    media_type = models.CharField(max_length=40)
    # See `renditions`. It is blank for a linked photo that has not been decoded yet.
    rendition_key = models.CharField(max_length=64, db_index=True, blank=True)
    is_missing = models.BooleanField(db_default=False, default=False)  # from its linked folder
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    # Degrees clockwise by which the renditions are turned, where the file itself does not say.
    turn = models.PositiveSmallIntegerField(db_default=0, default=0)
    duration = models.FloatField(null=True, blank=True)  # seconds, for a video
    note = models.TextField(blank=True, db_default="", default="")  # what was amiss with the file

    added = models.DateTimeField(default=timezone.now)
    # Rises with every edit, so that an edit made from an older reading can be noticed.
    version = models.PositiveIntegerField(default=1)
    trashed = models.DateTimeField(null=True, blank=True)
    trashed_by = models.ForeignKey(Member, models.PROTECT, null=True, blank=True, related_name="+")

    objects = PhotoQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["owner", "trashed"], condition=models.Q(trashed__isnull=False), name="trash"
            ),
            models.Index(fields=["id"], condition=models.Q(is_kept_copy=True), name="kept_copies"),
            models.Index(fields=["id"], condition=models.Q(lacks_details=True), name="to_backfill"),
        ]

    def __str__(self) -> str:
        return self.title or self.filename

    def get_absolute_url(self) -> str:
        return reverse("photo", args=[self.pk])

    @cached_property
    def tag_names(self) -> list[str]:
        """For many photos, `fetch_tag_names` fills this in with one query."""
        return list(Tagging.objects.filter(photo=self).named().values_list("name", flat=True))

    @cached_property
    def all_files(self) -> list[PhotoFile]:
        """For many photos, `fetch_files` fills this in with one query."""
        return sorted(self.files.all(), key=lambda file: file.pk)

    @property
    def shot_files(self) -> list[PhotoFile]:
        """The main file first, and none that only repeats another in a linked folder."""
        files = (file for file in self.all_files if file.role != file.Role.COPY)
        return sorted(files, key=lambda file: file.role != file.Role.MAIN)

    @property
    def has_raw(self) -> bool:
        return any(file.role == file.Role.RAW for file in self.all_files)

    @property
    def moving_file(self) -> PhotoFile | None:
        """The video or the clip, or else a picture that has its clip inside."""
        moving = (file for file in self.shot_files if file.playback)
        return max(moving, key=lambda file: file.role == file.Role.MOTION, default=None)

    @property
    def has_playback(self) -> bool:
        return (file := self.moving_file) is not None and file.plays

    @cached_property
    def main_file(self) -> PhotoFile:
        for file in self.all_files:
            if file.role == PhotoFile.Role.MAIN:
                return file
        raise FileNotFoundError("The photo was purged after it was read.")

    @property
    def current_keyword_paths(self) -> list[list[str]]:
        return current_paths(self.keyword_paths, self.tag_names) if self.keyword_paths else []

    @property
    def is_video(self) -> bool:
        return self.media_type.startswith("video/")

    @property
    def length(self) -> str:
        """A video's duration as a player shows it."""
        minutes, seconds = divmod(round(self.duration or 0), 60)
        return f"{minutes}:{seconds:02}" if self.duration else ""

    @property
    def taken_at(self) -> datetime | None:
        """The first moment that the date can mean."""
        return dates.start_of(self.taken) if self.taken else None

    @property
    def taken_precision(self) -> dates.Precision | None:
        return dates.precision_of(self.taken) if self.taken else None

    @property
    def purge_date(self) -> datetime | None:
        return self.trashed and self.trashed + TRASH_KEEPS

    def is_editable_by(self, viewer: Viewer) -> bool:
        return access.editing(viewer).allows(self.owner_id, self.visibility)

    def details_for(self, viewer: Viewer) -> dict[str, Any]:
        """Return the details of a photo that the viewer sees. Those not for them are empty."""
        return self.details_within(reaches_of(viewer))

    def details_within(self, reaches: Reaches) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in DETAILS}
        for name, reach in reaches.items():
            if values[name] and not reach.allows(self.owner_id, self.visibility):
                values[name] = DETAILS[name].empty
        return values


def fetch_tag_names(photos: list[Photo]) -> None:
    """A prefetch would make two objects for each tag."""
    names = defaultdict(list)
    for pk, name in Tagging.objects.filter(photo__in=photos).named().values_list("photo", "name"):
        names[pk].append(name)
    for photo in photos:
        photo.tag_names = names[photo.pk]


def fetch_files(photos: list[Photo]) -> None:
    files = defaultdict(list)
    for file in PhotoFile.objects.filter(photo__in=[each.pk for each in photos]).order_by("pk"):
        files[file.photo_id].append(file)
    for photo in photos:
        photo.all_files = files[photo.pk]
