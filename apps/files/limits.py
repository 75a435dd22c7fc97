"""Refusing a file that is too large, before it is read or decoded."""

from django.conf import settings
from django.utils.translation import gettext as _

from apps.core.errors import TooLargeError


def check_bytes(size: int, most: int) -> None:
    if size > most:
        raise TooLargeError(_("The file is over the limit of %(most)d MB.") % {"most": most >> 20})


def check_pixels(size: tuple[int, int], most: int | None = None) -> None:
    """`most` is a limit of the caller's own, which holds beside the site's."""
    found, most = size[0] * size[1], min(settings.MAX_PIXELS, most or settings.MAX_PIXELS)
    if found > most:
        message = _("The picture has %(found)d megapixels; the limit is %(most)d.")
        raise TooLargeError(message % {"found": found / 1e6, "most": most / 1e6})
