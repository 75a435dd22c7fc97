"""Decoding DICOM into pixels and a few coded fields. Nothing else of a header leaves here."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from apps.core.errors import RefusedError
from apps.files.limits import check_pixels

WHITE = 65535
MOST_PIXELS = 80 * 10**6
PREAMBLE_BYTES = 128
PIXEL_DATA = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
FRAME_SETTINGS = (
    "PixelValueTransformationSequence",
    "FrameVOILUTSequence",
    "PixelMeasuresSequence",
)
# Only these values are kept, since any field can be made to hold a name.
_SIDES = {"L", "R", "B", "U"}
ALLOWED_CODES = {
    "Modality": {"MG", "CR", "DX", "CT", "MR", "US", "NM", "PT", "XA", "RF", "SM", "OP", "OT"},
    "ViewPosition": {"CC", "MLO", "ML", "LM", "LMO", "XCCL", "XCCM", "AP", "PA", "LL", "RL"},
    "ImageLaterality": _SIDES,
    "Laterality": _SIDES,
    "BurnedInAnnotation": {"YES", "NO"},
}


class NotDicomError(RefusedError):
    pass


@dataclass(frozen=True)
class Scan:
    """Pixels from 0 (black) to WHITE, as (row, column) or (row, column, RGB)."""

    pixels: NDArray[np.uint16]
    window: tuple[int, int] = (0, WHITE)  # the values that are shown black and white at first
    fields: dict[str, Any] = field(default_factory=dict)


def has_preamble(file: IO[bytes]) -> bool:
    file.seek(PREAMBLE_BYTES)
    return file.read(4) == b"DICM"


def read_dicom(file: IO[bytes]) -> Scan:
    """Decode the first frame."""
    import pydicom

    is_marked = has_preamble(file)
    file.seek(0)
    # pydicom's warnings and errors quote header values, which must not reach a log or a page.
    pydicom.config.logger.disabled = True
    warnings.filterwarnings("ignore", module="pydicom")
    try:
        dataset = pydicom.dcmread(file, force=True)
        if not any(name in dataset for name in PIXEL_DATA):
            if not is_marked:
                raise NotDicomError(_("This is not a DICOM, PNG, JPEG or TIFF image."))
            raise RefusedError(_("This DICOM file holds no image, or it is cut short."))
        check_pixels((dataset.Columns, dataset.Rows), MOST_PIXELS)
        _take_first_frames_settings(dataset)
        pixels, window = _displayed(dataset, _first_frame(dataset))
        return Scan(pixels, window, _allowed_fields(dataset))
    except RefusedError:
        raise
    except Exception:  # A damaged file can make pydicom raise nearly anything.
        if not is_marked:
            raise NotDicomError(_("This is not a DICOM, PNG, JPEG or TIFF image.")) from None
        raise RefusedError(_("This DICOM file is damaged or cut short.")) from None


def stretched(values: np.ndarray, low: float, high: float) -> NDArray[np.uint16]:
    """Map `low` to black and `high` to white."""
    scaled = (values.astype(np.float32) - low) * (WHITE / ((high - low) or 1))
    return scaled.round().clip(0, WHITE).astype(np.uint16)


def _take_first_frames_settings(dataset: Any) -> None:
    """An enhanced file keeps its rescale, window and spacing in groups, shared or by frame."""
    for name in ("SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence"):
        for group in dataset.get(name, [])[:1]:
            for settings in filter(None, map(group.get, FRAME_SETTINGS)):
                dataset.update(settings[0])


def _first_frame(dataset: Any) -> np.ndarray:
    import imagecodecs
    from pydicom import encaps, pixels, uid

    if "TransferSyntaxUID" not in dataset.file_meta:
        is_implicit, is_little_endian = dataset.original_encoding
        explicit = uid.ExplicitVRLittleEndian if is_little_endian else uid.ExplicitVRBigEndian
        syntax = uid.ImplicitVRLittleEndian if is_implicit else explicit
        dataset.file_meta.TransferSyntaxUID = syntax
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax in [*uid.UncompressedTransferSyntaxes, uid.RLELossless]:
        return np.nan_to_num(pixels.pixel_array(dataset, index=0), copy=False, posinf=0, neginf=0)
    decoders: dict[str, Any] = {
        **dict.fromkeys(uid.JPEGTransferSyntaxes, imagecodecs.jpeg8_decode),
        **dict.fromkeys(uid.JPEGLSTransferSyntaxes, imagecodecs.jpegls_decode),
        **dict.fromkeys(uid.JPEG2000TransferSyntaxes, imagecodecs.jpeg2k_decode),
    }
    if syntax not in decoders:
        message = _("This DICOM file is compressed as “%(name)s”, which the site cannot read.")
        raise RefusedError(message % {"name": syntax.name})
    frame = encaps.get_frame(dataset.PixelData, 0, number_of_frames=_frame_count(dataset))
    # A buffer of the declared size stops a frame that unpacks to more than its header says.
    room = bytearray(dataset.Rows * dataset.Columns * min(dataset.SamplesPerPixel, 3) * 2)
    options = {}
    if syntax in uid.JPEGTransferSyntaxes and dataset.PhotometricInterpretation == "RGB":
        options = {"colorspace": "RGB", "outcolorspace": "RGB"}
    values = decoders[syntax](frame, out=room, **options)
    # JPEG's decoder gives RGB by itself. The other two give the channels as they were stored.
    if syntax not in uid.JPEGTransferSyntaxes and dataset.PhotometricInterpretation == "YBR_FULL":
        return pixels.convert_color_space(values, "YBR_FULL", "RGB")
    if dataset.PixelRepresentation == 1 and values.dtype.kind == "u":
        spare = 32 - dataset.BitsStored
        return values.astype(np.int32) << spare >> spare
    return values


def _displayed(dataset: Any, frame: np.ndarray) -> tuple[NDArray[np.uint16], tuple[int, int]]:
    """Rescale, then apply the VOI LUT or find the window, then invert MONOCHROME1."""
    from pydicom import pixels

    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        colours = pixels.apply_color_lut(frame, dataset)[..., :3]
        return stretched(colours, 0, 255 if colours.max() <= 255 else WHITE), (0, WHITE)
    if frame.ndim == 3:
        return stretched(frame, 0, 2**dataset.BitsStored - 1), (0, WHITE)
    values = pixels.apply_modality_lut(frame, dataset)
    has_window = bool(dataset.get("WindowWidth")) and dataset.get("WindowCenter") is not None
    if dataset.get("VOILUTSequence"):
        values = pixels.apply_voi(values.astype(np.int32), dataset)
        low, high = 0.0, 2.0 ** dataset.VOILUTSequence[0].LUTDescriptor[2] - 1
    elif has_window and dataset.get("VOILUTFunction") != "SIGMOID":
        centre, width = (_first(dataset[name].value) for name in ("WindowCenter", "WindowWidth"))
        # The plain function counts in whole levels, which a width below one cannot mean.
        is_exact = dataset.get("VOILUTFunction") == "LINEAR_EXACT" or width < 1
        low, high = centre - width / 2, centre + (width / 2 if is_exact else max(width / 2 - 1, 0))
    else:
        values = pixels.apply_windowing(values, dataset) if has_window else values
        low, high = float(values.min()), float(values.max())
    # What lies outside the window is kept, for readers who move it.
    ends = min(low, float(values.min())), max(high, float(values.max()))
    if dataset.PhotometricInterpretation == "MONOCHROME1":
        ends = ends[::-1]
    black, white = sorted(stretched(np.array([low, high]), *ends).tolist())
    return stretched(values, *ends), (black, max(white, black + 1))


def _allowed_fields(dataset: Any) -> dict[str, Any]:
    codes = {name: str(dataset.get(name)) for name in ALLOWED_CODES}
    fields: dict[str, Any] = {n: code for n, code in codes.items() if code in ALLOWED_CODES[n]}
    with suppress(TypeError, ValueError):
        spacing = _first(dataset.get("PixelSpacing") or dataset.get("ImagerPixelSpacing"))
        if 0 < spacing < 100:
            fields["PixelSpacing"] = round(spacing, 4)
    if _frame_count(dataset) > 1:
        fields["NumberOfFrames"] = _frame_count(dataset)
    return fields


def _frame_count(dataset: Any) -> int:
    return int(dataset.get("NumberOfFrames") or 1)


def _first(value: Any) -> float:
    return float(np.atleast_1d(value)[0])
