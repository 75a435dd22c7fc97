"""A photo's files, for pages and programs alike."""

from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse, Http404
from django.http.response import HttpResponseBase
from django.utils.cache import get_conditional_response, patch_cache_control, patch_vary_headers
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from rest_framework.exceptions import NotFound

from apps.accounts.endpoints import operation
from apps.core.api import AnyContentType
from apps.core.errors import RefusedError
from apps.files.ranges import file_response
from apps.photos import playback, renditions
from apps.photos.api.photos import PhotoEndpoint
from apps.photos.models import Photo


class PhotoFileView(PhotoEndpoint):
    content_negotiation_class = AnyContentType

    def get_queryset(self) -> QuerySet[Photo]:
        photos, is_member = Photo.objects.visible_to(self.request.user), self.request.user.pk
        return photos | Photo.objects.in_trash_of(self.member) if is_member else photos

    def finalize_response(self, request: Any, response: Any, *args: Any, **path: Any) -> Any:
        """A browser has to ask each time, since the photo may have turned private."""
        patch_cache_control(response, private=True, no_cache=True)
        return super().finalize_response(request, response, *args, **path)


class RenditionView(PhotoFileView):
    rendition = renditions.Rendition.THUMBNAIL

    @operation(responses={(200, "image/jpeg"): bytes})
    def get(self) -> HttpResponseBase:
        """An upright sRGB JPEG without camera or location data."""
        photo = self.get_object()
        try:
            etag = f'"{salted_hmac(__name__, renditions.key_of(photo)).hexdigest()}"'
            response = get_conditional_response(self.request, etag) or FileResponse(
                renditions.open_rendition(photo, self.rendition),
                content_type="image/jpeg",
                filename=f"photo-{photo.pk}.jpg",
            )
        except (OSError, RefusedError) as error:
            if not photo.main_file.is_linked:
                raise
            raise NotFound(_("There is no preview, since the file cannot be read.")) from error
        response["ETag"] = etag
        patch_vary_headers(response, ["Cookie", "Authorization"])
        return response


class OriginalView(PhotoFileView):
    @operation(responses={(code, "application/octet-stream"): bytes for code in (200, 206)})
    def get(self) -> HttpResponseBase:
        """The file byte for byte as uploaded, for its owner and editors. Answers range requests."""
        return self.download()

    def download(self, pk: int | None = None) -> HttpResponseBase:
        photo = self.get_object()
        file = next((each for each in photo.shot_files if pk in (None, each.pk)), None)
        if file is None or not photo.is_editable_by(self.request.user):
            raise Http404
        opened = file.reading()
        return file_response(
            self.request, opened, file.media_type, file.filename, as_attachment=True
        )


class FileView(OriginalView):
    @operation(responses={(code, "application/octet-stream"): bytes for code in (200, 206)})
    def get(self) -> HttpResponseBase:
        """One of a photo's `files`, byte for byte, for its owner and editors."""
        return self.download(self.kwargs["file"])


class PlaybackView(PhotoFileView):
    @operation(responses={(200, "video/*"): bytes, (206, "video/*"): bytes})
    def get(self) -> HttpResponseBase:
        """A video or a still's clip, without camera or location data. Answers range requests."""
        photo = self.get_object()
        opened = photo.moving_file and playback.open_playback(photo.moving_file)
        if not opened:
            raise Http404
        file, kind = opened
        return file_response(self.request, file, f"video/{kind}", f"video-{photo.pk}.{kind}")
