from functools import cached_property
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import FileResponse
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from apps.accounts.endpoints import operation
from apps.cases import inspection, selectors, serializers
from apps.cases.api.common import BaseView
from apps.cases.models import CaseImage
from apps.cases.serializers import CaseImageSerializer
from apps.cases.services import images
from apps.core.api import AnyContentType, FileSerializer

ANYMAP = "image/x-portable-anymap"


class ImageBaseView(BaseView):
    @cached_property
    def image(self) -> CaseImage:
        return selectors.image_in(self.base, self.member, self.kwargs["pk"])

    def get_serializer_context(self) -> dict[str, Any]:
        levels = inspection.levels_of(self.base)
        return {"request": self.request, "base": self.base, "levels": levels}


class ImagesView(ImageBaseView):
    parser_classes = [MultiPartParser]

    @operation(CaseImageSerializer, many=True)
    def get(self) -> QuerySet[CaseImage]:
        """A case's confirmed images, and your own that wait."""
        return self.case.images.visible_to(self.member)

    @operation(body=FileSerializer, responses=dict.fromkeys([201, 200], CaseImageSerializer))
    def post(self) -> Response:
        """Add a DICOM, PNG, JPEG or TIFF image, which is yours alone until you confirm it."""
        image, is_new = images.add_image(actor=self.member, case=self.case, **self.body)
        shown = CaseImageSerializer(image, context=self.get_serializer_context())
        return Response(shown.data, 201 if is_new else 200)


class ImageView(ImageBaseView):
    @operation(CaseImageSerializer)
    def get(self) -> CaseImage:
        """An image's size, coded fields, region, measures and levels."""
        return self.image

    @operation(CaseImageSerializer, body=serializers.CaseImageEditSerializer)
    def patch(self) -> CaseImage:
        """Set the region of interest or visual levels. Null clears either."""
        images.mark_image(actor=self.member, image=self.image, **self.body)
        return self.image

    @operation()
    def delete(self) -> None:
        """Delete an image for good."""
        images.delete_image(actor=self.member, image=self.image)


class ConfirmView(ImageBaseView):
    @operation(CaseImageSerializer)
    def post(self) -> CaseImage:
        """Say that the pixels do not identify the patient. The base's members then see them."""
        images.confirm_image(actor=self.member, image=self.image)
        return self.image


class BlackOutView(ImageBaseView):
    @operation(CaseImageSerializer, body=serializers.BlackOutSerializer)
    def post(self) -> CaseImage:
        """Overwrite an area for good."""
        images.black_out(actor=self.member, image=self.image, **self.body)
        return self.image


class PreviewView(ImageBaseView):
    content_negotiation_class = AnyContentType

    @operation(responses={(200, "image/jpeg"): bytes})
    def get(self) -> FileResponse:
        """A JPEG of up to 1,024 pixels a side, in the image's own window."""
        return _file(self.image.preview_path, f"image-{self.image.pk}.jpg", "image/jpeg")


class PixelsView(ImageBaseView):
    content_negotiation_class = AnyContentType

    @operation(responses={(200, ANYMAP): bytes})
    def get(self) -> FileResponse:
        """Every pixel, as a 16-bit PGM or PPM sent with gzip encoding."""
        response = _file(self.image.pixels_path, f"image-{self.image.pk}.pnm", ANYMAP)
        response["Content-Encoding"] = "gzip"
        return response


def _file(path: str, name: str, media_type: str) -> FileResponse:
    # No browser may keep a copy that a black-out would not reach.
    file, headers = default_storage.open(path), {"Cache-Control": "no-store"}
    return FileResponse(file, filename=name, content_type=media_type, headers=headers)
