from datetime import datetime
from functools import cached_property
from typing import Any

from django.urls import reverse
from rest_framework import serializers

from apps.accounts.models import Viewer
from apps.core.api import Choice, StrictSerializer
from apps.photos.models import Photo, Visibility


class ClockTimeField(serializers.DateTimeField):
    """A camera's clock time. An offset is dropped, not applied."""

    def enforce_timezone(self, value: datetime) -> datetime:
        return value.replace(tzinfo=None)


STORED_FIELDS = [
    "id", "filename", "title", "description", "visibility", "width", "height", "version",
    "creator", "copyright", "rating", "media_type", "duration", "note",
]  # fmt: skip
_moment = serializers.DateTimeField().to_representation


class PhotoSerializer(serializers.ModelSerializer):
    owner = serializers.CharField()
    tags = serializers.ListField(child=serializers.CharField())
    taken = ClockTimeField(allow_null=True)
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
        allow_null=True, help_text="A video without its location data. It answers range requests."
    )

    class Meta:
        model = Photo
        fields = [
            *STORED_FIELDS, "owner", "tags", "taken", "added", "keyword_paths", "thumbnail",
            "preview", "original", "playback",
        ]  # fmt: skip

    def to_representation(self, photo: Photo) -> dict[str, Any]:
        """Written out, since the library's walk over the fields takes a sixth of a search."""
        here = f"{self._photos_url}{photo.pk}"
        preview, playback = f"{here}/preview/", f"{here}/playback/" if photo.has_playback else None
        may_have_original = photo.is_editable_by(self._viewer)
        return {name: getattr(photo, name) for name in STORED_FIELDS} | {
            "owner": photo.owner.username,
            "tags": photo.tag_names,
            "taken": photo.taken_at and photo.taken_at.isoformat(),
            "added": _moment(photo.added),
            "keyword_paths": photo.current_keyword_paths,
            "thumbnail": f"{here}/thumbnail/",
            "preview": preview,
            "original": f"{here}/original/" if may_have_original else playback or preview,
            "playback": playback,
        }

    @cached_property
    def _photos_url(self) -> str:
        return self.context["request"].build_absolute_uri(reverse("api:photo-list"))

    @cached_property
    def _viewer(self) -> Viewer:
        return self.context["request"].user


class TrashedPhotoSerializer(PhotoSerializer):
    purge_date = serializers.DateTimeField()

    class Meta(PhotoSerializer.Meta):
        fields = [*PhotoSerializer.Meta.fields, "trashed", "purge_date"]

    def to_representation(self, photo: Photo) -> dict[str, Any]:
        dates = {name: _moment(getattr(photo, name)) for name in ("trashed", "purge_date")}
        return super().to_representation(photo) | dates


class DetailsSerializer(StrictSerializer):
    # A photo that was read, alone or as a search result, may be sent back.
    also_accepts = {*PhotoSerializer.Meta.fields, "score", "why", "weak", "facet"}

    tags = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="In order. In a form, repeat the field for each tag: commas do not separate.",
    )
    title = serializers.CharField(required=False, allow_blank=True)
    description = serializers.CharField(required=False, allow_blank=True)
    creator = serializers.CharField(required=False, allow_blank=True)
    copyright = serializers.CharField(required=False, allow_blank=True)
    rating = serializers.IntegerField(required=False, allow_null=True, help_text="0 to 5 stars.")
    taken = ClockTimeField(required=False, allow_null=True, help_text="The camera's clock time.")
    visibility = Choice(
        Visibility.choices, required=False, help_text="A new photo is `shared` if this is left out."
    )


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
