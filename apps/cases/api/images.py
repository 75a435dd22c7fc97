from functools import cached_property
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from apps.cases import inspection, selectors, serializers
from apps.cases.api.common import BaseView
from apps.cases.models import CaseImage
from apps.cases.serializers import CaseImageSerializer
from apps.cases.services import images
from apps.core.api import AnyContentType, validated


class ImageBaseView(BaseView):
    serializer_class = CaseImageSerializer

    @cached_property
    def image(self) -> CaseImage:
        return selectors.image_in(self.base, self.member, self.kwargs["pk"])

    def get_serializer_context(self) -> dict[str, Any]:
        context = dict(super().get_serializer_context())
        if not getattr(self, "swagger_fake_view", False):
            context |= {"base": self.base, "levels": inspection.levels_of(self.base)}
        return context

    def answer(self) -> Response:
        return Response(self.get_serializer(self.image).data)


class ImagesView(ImageBaseView, generics.ListAPIView):
    """A case's confirmed images, and your own that wait."""

    parser_classes = [MultiPartParser]

    def get_queryset(self) -> QuerySet[CaseImage]:
        return self.case.images.visible_to(self.member)

    @extend_schema(
        request=serializers.CaseImageUploadSerializer,
        responses={201: CaseImageSerializer, 200: CaseImageSerializer},
    )
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Add a DICOM, PNG, JPEG or TIFF image, which is yours alone until you confirm it."""
        body = validated(serializers.CaseImageUploadSerializer, request.data)
        image, is_new = images.add_image(actor=self.member, case=self.case, **body)
        code = status.HTTP_201_CREATED if is_new else status.HTTP_200_OK
        return Response(self.get_serializer(image).data, status=code)


class ImageView(ImageBaseView):
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """An image's size, coded fields, region, measures and levels."""
        return self.answer()

    @extend_schema(request=serializers.CaseImageEditSerializer)
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """Set the region of interest or visual levels. Null clears either."""
        body = validated(serializers.CaseImageEditSerializer, request.data)
        images.mark_image(actor=self.member, image=self.image, **body)
        return self.answer()

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Delete an image for good."""
        images.delete_image(actor=self.member, image=self.image)
        return Response(status=status.HTTP_204_NO_CONTENT)


class ConfirmView(ImageBaseView):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Say that the pixels do not identify the patient. The base's members then see them."""
        images.confirm_image(actor=self.member, image=self.image)
        return self.answer()


class BlackOutView(ImageBaseView):
    @extend_schema(request=serializers.BlackOutSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Overwrite an area for good."""
        body = validated(serializers.BlackOutSerializer, request.data)
        images.black_out(actor=self.member, image=self.image, **body)
        return self.answer()


class PreviewView(ImageBaseView):
    content_negotiation_class = AnyContentType

    @extend_schema(responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, slug: str, pk: int) -> FileResponse:
        """A JPEG of up to 1,024 pixels a side, in the image's own window."""
        return _file(self.image.preview_path, f"image-{pk}.jpg", "image/jpeg")


class PixelsView(ImageBaseView):
    content_negotiation_class = AnyContentType

    @extend_schema(responses={(200, "image/x-portable-anymap"): bytes})
    def get(self, request: Request, slug: str, pk: int) -> FileResponse:
        """Every pixel, as a 16-bit PGM or PPM sent with gzip encoding."""
        response = _file(self.image.pixels_path, f"image-{pk}.pnm", "image/x-portable-anymap")
        response["Content-Encoding"] = "gzip"
        return response


def _file(path: str, name: str, media_type: str) -> FileResponse:
    # No browser may keep a copy that a black-out would not reach.
    return FileResponse(
        default_storage.open(path),
        filename=name,
        content_type=media_type,
        headers={"Cache-Control": "no-store"},
    )
