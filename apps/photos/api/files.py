"""A photo's files, for pages and programs alike."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.cache import get_conditional_response, patch_cache_control, patch_vary_headers
from django.utils.crypto import salted_hmac
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.accounts.access import VisitorsMayRead
from apps.accounts.models import Member
from apps.core.api import AnyContentType
from apps.files.ranges import file_response
from apps.photos import renditions
from apps.photos.models import Photo


class PhotoFileView(APIView):
    permission_classes = [VisitorsMayRead]
    content_negotiation_class = AnyContentType

    def photo(self, pk: int) -> Photo:
        viewer = self.request.user
        photos = Photo.objects.visible_to(viewer)
        if isinstance(viewer, Member):
            photos |= Photo.objects.in_trash_of(viewer)
        return get_object_or_404(photos, pk=pk)


class RenditionView(PhotoFileView):
    rendition = renditions.Rendition.THUMBNAIL

    @extend_schema(responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """An upright sRGB JPEG without camera or location data."""
        photo = self.photo(pk)
        # A browser asks each time, since the photo may have turned private, but gets it only once.
        etag = f'"{salted_hmac(__name__, photo.sha256).hexdigest()}"'
        response = get_conditional_response(request, etag) or FileResponse(
            renditions.open_rendition(photo.sha256, self.rendition),
            content_type="image/jpeg",
            filename=f"photo-{pk}.jpg",
        )
        response["ETag"] = etag
        patch_cache_control(response, private=True, no_cache=True)
        patch_vary_headers(response, ["Cookie", "Authorization"])
        return response


class OriginalView(PhotoFileView):
    @extend_schema(responses={(code, "application/octet-stream"): bytes for code in (200, 206)})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The file byte for byte as uploaded, for its owner and editors. Answers range requests."""
        photo = self.photo(pk)
        if not photo.is_editable_by(request.user):
            raise Http404
        file = default_storage.open(renditions.original_path(photo.sha256))
        response = file_response(
            request, file, photo.media_type, photo.filename, as_attachment=True
        )
        patch_cache_control(response, private=True, no_cache=True)
        return response


class PlaybackView(PhotoFileView):
    @extend_schema(responses={(200, "video/*"): bytes, (206, "video/*"): bytes})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """A video's picture and sound, without camera or location data. Answers range requests."""
        photo = self.photo(pk)
        if not photo.has_playback:
            raise Http404
        name = f"video-{pk}.{photo.playback_type.removeprefix('video/')}"
        file = renditions.open_playback(photo.sha256)
        response = file_response(request, file, photo.playback_type, name)
        patch_cache_control(response, private=True, no_cache=True)
        return response
