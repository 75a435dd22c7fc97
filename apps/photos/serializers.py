from datetime import datetime
from functools import cached_property
from typing import Any

from django.urls import reverse
from rest_framework import serializers

from apps.core.api import Choice, StrictSerializer
from apps.photos.models import Photo, Visibility


class ClockTimeField(serializers.DateTimeField):
    """A camera's clock time. An offset is dropped, not applied."""

    def enforce_timezone(self, value: datetime) -> datetime:
        return value.replace(tzinfo=None)


class PhotoSerializer(serializers.ModelSerializer):
    owner = serializers.CharField(source="owner.username")
    tags = serializers.ListField(source="tag_names", child=serializers.CharField())
    taken = ClockTimeField(source="taken_at", allow_null=True)
    keyword_paths = serializers.ListField(
        source="current_keyword_paths",
        child=serializers.ListField(child=serializers.CharField()),
        help_text="Each path's levels, the most general first.",
    )
    playback = serializers.SerializerMethodField(
        help_text="A video without its location data. It answers range requests."
    )
    thumbnail = serializers.SerializerMethodField()
    preview = serializers.SerializerMethodField()
    original = serializers.SerializerMethodField(
        help_text="The file as uploaded, for its owner and editors; for others, a rendition."
    )

    class Meta:
        model = Photo
        fields = [
            "id", "filename", "title", "description", "tags", "visibility", "owner", "width",
            "height", "taken", "added", "version", "thumbnail", "preview", "original", "playback",
            "creator", "copyright", "rating", "keyword_paths", "media_type", "duration", "note",
        ]  # fmt: skip

    @cached_property
    def _photos_url(self) -> str:
        # Resolved once: reversing three URLs for each of 500 rows would cost more than the query.
        return self.context["request"].build_absolute_uri(reverse("api:photo-list"))

    def get_thumbnail(self, photo: Photo) -> str:
        return f"{self._photos_url}{photo.pk}/thumbnail/"

    def get_preview(self, photo: Photo) -> str:
        return f"{self._photos_url}{photo.pk}/preview/"

    def get_playback(self, photo: Photo) -> str | None:
        return f"{self._photos_url}{photo.pk}/playback/" if photo.has_playback else None

    def get_original(self, photo: Photo) -> str:
        if photo.is_editable_by(self.context["request"].user):
            return f"{self._photos_url}{photo.pk}/original/"
        return self.get_playback(photo) or self.get_preview(photo)


class TrashedPhotoSerializer(PhotoSerializer):
    purge_date = serializers.DateTimeField()

    class Meta(PhotoSerializer.Meta):
        fields = [*PhotoSerializer.Meta.fields, "trashed", "purge_date"]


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
