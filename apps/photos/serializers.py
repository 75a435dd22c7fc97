from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from django.urls import reverse
from rest_framework import serializers

from apps.accounts.models import Viewer
from apps.core.api import Choice
from apps.files.dates import Precision
from apps.photos.access import Visibility
from apps.photos.fields import DETAILS, ClockTime, Reaches, reaches_of
from apps.photos.history import changes_shown
from apps.photos.models import Event, Photo, PhotoFile

MOST_LISTED = 100_000  # ids in one request; a search can select any number
STORED_FIELDS = [
    "id", "filename", "visibility", "width", "height", "version", "media_type", "duration", "note",
    "taken_precision", "is_missing",
]  # fmt: skip
FILE_FIELDS = ["id", "role", "filename", "media_type", "byte_size"]

_moment = serializers.DateTimeField().to_representation


class PhotoIds(serializers.ListField):
    """A page may join the ids with commas, since a form can have only 1,000 fields."""

    child = serializers.IntegerField(min_value=1, max_value=2**63 - 1)

    def __init__(self, **options: Any) -> None:
        super().__init__(default=list, max_length=MOST_LISTED, **options)

    def to_internal_value(self, data: Any) -> list[int]:
        if isinstance(data, list):
            data = [part for each in data for part in str(each).split(",")]
        return super().to_internal_value(data)


class CoordinatesSerializer(serializers.Serializer):
    latitude = serializers.FloatField(min_value=-90, max_value=90)
    longitude = serializers.FloatField(min_value=-180, max_value=180)

    def get_value(self, dictionary: Any) -> Any:
        return dictionary.get(self.field_name, serializers.empty)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        """A form sends them as text."""
        return data if isinstance(data, str) else super().run_validation(data)


class PeopleField(serializers.ListField):
    child = serializers.CharField(allow_blank=True)

    def to_internal_value(self, data: Any) -> list[str]:
        """A person may type several names on a line."""
        return [name for line in super().to_internal_value(data) for name in line.split(";")]


_TEXT = partial(serializers.CharField, allow_blank=True)
_DATE_HELP = (
    "The camera's clock, in ISO form. For a vague date it is the first second. You may also send "
    "`June 1954`, `1923`, `c. 1890` or `1920s`."
)
DETAIL_FIELDS: dict[str, Callable[..., serializers.Field]] = {
    "text": _TEXT,
    "paragraphs": _TEXT,
    "folder": partial(_TEXT, help_text="With `/` between its levels."),
    "people": PeopleField,
    "place": partial(_TEXT, help_text="As written, or else the place near the coordinates."),
    "position": partial(CoordinatesSerializer, allow_null=True),
    "time": partial(_TEXT, allow_null=True, max_length=100, help_text=_DATE_HELP),
    "stars": partial(serializers.IntegerField, allow_null=True, help_text="0 to 5 stars."),
}
_PRECISION = partial(Choice, [each.value for each in Precision], allow_null=True)


class FileSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    role = Choice(PhotoFile.Role.choices)
    filename = serializers.CharField()
    media_type = serializers.CharField()
    byte_size = serializers.IntegerField()
    url = serializers.URLField(allow_null=True, help_text="For the photo's owner and editors.")


class PhotoSerializer(serializers.ModelSerializer):
    owner = serializers.CharField()
    tags = serializers.ListField(child=serializers.CharField())
    taken = DETAIL_FIELDS["time"]()
    taken_precision = _PRECISION()
    people = DETAIL_FIELDS["people"]()
    place = DETAIL_FIELDS["place"]()
    coordinates = DETAIL_FIELDS["position"]()
    keyword_paths = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()),
        help_text="Each path's levels, the most general first.",
    )
    thumbnail = serializers.URLField()
    preview = serializers.URLField()
    original = serializers.URLField(
        help_text="The file as uploaded, for its owner and editors; for others, a rendition."
    )
    playback = serializers.URLField(
        allow_null=True, help_text="A video or clip without its location data. It answers ranges."
    )
    is_being_converted = serializers.BooleanField(help_text="A playable copy is being prepared.")
    files = FileSerializer(many=True, help_text="The files of the shot, the main one first.")

    class Meta:
        model = Photo
        fields = [
            *STORED_FIELDS, "owner", "tags", *DETAILS, "added", "keyword_paths", "thumbnail",
            "preview", "original", "playback", "is_being_converted", "files",
        ]  # fmt: skip

    def to_representation(self, photo: Photo) -> dict[str, Any]:
        """Written out, since the library's walk over the fields takes a sixth of a search."""
        here = f"{self._photos_url}{photo.pk}"
        preview, moving = f"{here}/preview/", photo.moving_file
        playback = f"{here}/playback/" if moving and moving.plays else None
        rendition = playback if playback and photo.is_video else preview
        may_have_original = photo.is_editable_by(self._viewer)
        details = photo.details_within(self._reaches)
        shown = {name: DETAILS[name].in_json(value) for name, value in details.items()}
        return {name: getattr(photo, name) for name in STORED_FIELDS} | {
            **shown,
            "place": shown["place"] or DETAILS["coordinates"].in_words(details["coordinates"]),
            "owner": photo.owner.username,
            "tags": photo.tag_names,
            "added": _moment(photo.added),
            "keyword_paths": photo.current_keyword_paths,
            "thumbnail": f"{here}/thumbnail/",
            "preview": preview,
            "original": f"{here}/original/" if may_have_original else rendition,
            "playback": playback,
            "is_being_converted": moving is not None and moving.is_being_converted,
            "files": [
                {name: getattr(file, name) for name in FILE_FIELDS}
                | {"url": f"{here}/files/{file.pk}/" if may_have_original else None}
                for file in photo.shot_files
            ],
        }

    @cached_property
    def _photos_url(self) -> str:
        return self.context["request"].build_absolute_uri(reverse("api:photo-list"))

    @cached_property
    def _reaches(self) -> Reaches:
        return reaches_of(self._viewer)

    @cached_property
    def _viewer(self) -> Viewer:
        return self.context["request"].user


class PhotosSerializer(serializers.Serializer):
    photos = PhotoIds()


class SplitSerializer(serializers.Serializer):
    file = serializers.IntegerField(required=False, help_text="The id of one of its `files`.")


class PartsSerializer(serializers.Serializer):
    photos = PhotoSerializer(many=True)


class TrashedPhotoSerializer(PhotoSerializer):
    purge_date = serializers.DateTimeField()

    class Meta(PhotoSerializer.Meta):
        fields = [*PhotoSerializer.Meta.fields, "trashed", "purge_date"]

    def to_representation(self, photo: Photo) -> dict[str, Any]:
        dates = {name: _moment(getattr(photo, name)) for name in ("trashed", "purge_date")}
        return super().to_representation(photo) | dates


class DetailsSerializer(serializers.Serializer):
    # A photo that was read, alone or as a search result, may be sent back.
    also_accepts = {*PhotoSerializer.Meta.fields, "score", "why", "weak", "facet"}

    tags = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="In order. In a form, repeat the field for each tag: commas do not separate.",
    )
    visibility = Choice(
        Visibility.choices, required=False, help_text="A new photo is `shared` if this is left out."
    )
    taken_precision = _PRECISION(required=False, help_text="How much of `taken` is known.")

    def get_fields(self) -> dict[str, serializers.Field]:
        details = {name: DETAIL_FIELDS[each.kind](required=False) for name, each in DETAILS.items()}
        return super().get_fields() | details


class UploadSerializer(DetailsSerializer):
    file = serializers.FileField(allow_empty_file=True)
    sidecar = serializers.FileField(
        required=False, allow_empty_file=True, help_text="The photo's XMP sidecar."
    )

    def validate_file(self, file: Any) -> Any:
        if len(self.initial_data.getlist("file")) > 1:
            raise serializers.ValidationError("Send one file in each request.")
        return file


class EditSerializer(DetailsSerializer):
    version = serializers.IntegerField(
        required=False, help_text="The version you read. If the photo has changed since: 409."
    )


class TagNameSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="The tag, in any case.")


class StepSerializer(serializers.ModelSerializer):
    actor = serializers.CharField()
    changes = serializers.SerializerMethodField(help_text="`before` and `after`, by field.")

    class Meta:
        model = Event
        fields = ["revision", "actor", "at", "cause", "changes", "is_undone"]

    def get_changes(self, event: Event) -> dict[str, dict[str, Any]]:
        changes = changes_shown(event, self.context["request"].user)
        for name in changes.keys() & DETAILS:
            # A date stays as it is stored, since that shows its precision.
            if not isinstance(DETAILS[name], ClockTime):
                changes[name] = list(map(DETAILS[name].in_json, changes[name]))
        return {name: {"before": old, "after": new} for name, (old, new) in changes.items()}


class UndoneStepSerializer(serializers.Serializer):
    restored = serializers.ListField(child=serializers.CharField(), help_text="The fields' names.")
    left = serializers.DictField(
        child=serializers.CharField(), help_text="Why each other field was not restored."
    )
