import io
from pathlib import Path

import numpy as np
import pytest
from imagecodecs import jpeg2k_encode, jpegls_encode
from pydicom import Dataset, dcmread, uid
from pydicom.data import get_testdata_file
from pydicom.encaps import encapsulate
from pydicom.pixels import convert_color_space

from apps.core.errors import RefusedError, TooLargeError
from apps.files.dicom import WHITE, read_dicom, stretched
from tests.support.dicom import dicom_bytes
from tests.support.files import shared


def sample(name):
    with Path(get_testdata_file(name, download=False)).open("rb") as file:
        return read_dicom(file)


def shown(data):
    scan = read_dicom(io.BytesIO(data))
    return (stretched(scan.pixels, *scan.window) / 257).round().tolist()


def test_rescales_then_takes_the_first_window_then_inverts_once():
    fields = {"RescaleSlope": 2, "RescaleIntercept": -100}
    fields |= {"WindowCenter": [228, 5], "WindowWidth": [256, 9]}
    pixels = [[0, 100, 150, 400]]
    assert shown(dicom_bytes(pixels, **fields)) == [[0, 0, 100, 255]]
    inverted = dicom_bytes(pixels, PhotometricInterpretation="MONOCHROME1", **fields)
    assert shown(inverted) == [[255, 255, 155, 0]]


def test_values_outside_the_window_are_kept():
    scan = read_dicom(io.BytesIO(dicom_bytes([[0, 10, 500]], WindowCenter=500, WindowWidth=20)))
    assert scan.pixels[0, 0] < scan.pixels[0, 1] < scan.window[0]


def test_without_a_window_or_a_preamble_the_value_range_is_shown():
    assert shown(dicom_bytes([[100, 120, 200]], preamble=False)) == [[0, 51, 255]]


@pytest.mark.parametrize(
    ("packed", "plain"),
    [
        ("MR_small_jp2klossless.dcm", "MR_small.dcm"),
        ("MR_small_jpeg_ls_lossless.dcm", "MR_small.dcm"),
        ("MR_small_RLE.dcm", "MR_small.dcm"),
        ("MR_small_bigendian.dcm", "MR_small.dcm"),
        ("MR2_J2KR.dcm", "MR2_UNCR.dcm"),
        ("RG3_J2KR.dcm", "RG3_UNCR.dcm"),
        ("693_J2KR.dcm", "693_UNCR.dcm"),
        ("US1_J2KR.dcm", "US1_UNCR.dcm"),
        ("SC_rgb_jpeg_gdcm.dcm", "SC_rgb.dcm"),
    ],
)
def test_lossless_compression_gives_the_same_pixels(packed, plain):
    assert np.array_equal(sample(packed).pixels, sample(plain).pixels)


@pytest.mark.parametrize(
    ("lossy", "exact"),
    [
        ("JPGExtended.dcm", "JPEG-LL.dcm"),
        ("JPEG2000.dcm", "JPEG-LL.dcm"),
        ("SC_rgb_jpeg_dcmtk.dcm", "SC_rgb.dcm"),
        ("SC_rgb_dcmtk_+eb+cr.dcm", "SC_rgb.dcm"),
    ],
)
def test_lossy_compression_gives_the_same_picture(lossy, exact):
    assert np.corrcoef(sample(lossy).pixels.ravel(), sample(exact).pixels.ravel())[0, 1] > 0.9


@pytest.mark.parametrize(
    "name", ["vlut_04.dcm", "mlut_18.dcm", "examples_overlay.dcm", "examples_palette.dcm"]
)
def test_lookup_tables_fill_the_range(name):
    scan = sample(name)
    assert np.ptp(stretched(scan.pixels, *scan.window)) > 0.9 * WHITE


def test_only_allowed_values_of_allowed_fields_are_kept():
    data = dicom_bytes(ViewPosition="SURNAME", ImagerPixelSpacing=[0.07, 0.07])
    assert read_dicom(io.BytesIO(data)).fields == {
        "Modality": "MG",
        "ImageLaterality": "L",
        "PixelSpacing": 0.07,
    }


def test_reads_a_published_mammography_object():
    with shared("dicom/MG_Explicit_Little.dcm").open("rb") as file:
        assert read_dicom(file).pixels.shape == (512, 512)


def test_refusals_name_the_cause(settings):
    video = Path(get_testdata_file("JPEG2000.dcm", download=False)).read_bytes()
    video = video.replace(b"1.2.840.10008.1.2.4.91", b"1.2.840.10008.1.2.4.94")
    for data, cause in [
        (b"plain text", "not a DICOM"),
        (dicom_bytes()[:-500], "cut short"),
        (video, "JPIP"),
    ]:
        with pytest.raises(RefusedError, match=cause):
            read_dicom(io.BytesIO(data))
    settings.MAX_PIXELS = 100
    with pytest.raises(TooLargeError):
        read_dicom(io.BytesIO(dicom_bytes()))


@pytest.mark.parametrize("group", ["Shared", "PerFrame"])
def test_an_enhanced_image_has_its_rescale_and_window_in_functional_groups(group):
    groups, window, rescale = Dataset(), Dataset(), Dataset()
    window.update({"WindowCenter": 228, "WindowWidth": 256})
    rescale.update({"RescaleSlope": 2, "RescaleIntercept": -100})
    groups.FrameVOILUTSequence, groups.PixelValueTransformationSequence = [window], [rescale]
    data = dicom_bytes([[0, 100, 150, 400]], **{f"{group}FunctionalGroupsSequence": [groups]})
    assert shown(data) == [[0, 0, 100, 255]]


def test_an_exact_window_may_be_narrower_than_one():
    fields = {"RescaleSlope": 0.001, "RescaleIntercept": 0, "VOILUTFunction": "LINEAR_EXACT"}
    data = dicom_bytes([[0, 200, 1000]], WindowCenter=0.5, WindowWidth=1, **fields)
    assert shown(data) == [[0, 51, 255]]


def changed(change):
    change(dataset := dcmread(io.BytesIO(dicom_bytes())))
    dataset.save_as(file := io.BytesIO())
    return file.getvalue()


def test_a_map_of_floats_is_shown():
    def to_floats(dataset):
        del dataset.PixelData, dataset.BitsStored, dataset.HighBit, dataset.PixelRepresentation
        dataset.update({"Rows": 1, "Columns": 3, "BitsAllocated": 32})
        dataset.FloatPixelData = np.array([0.5, 0.7, 1.5], "<f4").tobytes()

    assert shown(changed(to_floats)) == [[0, 51, 255]]


@pytest.mark.parametrize("syntax", [uid.JPEG2000Lossless, uid.JPEGLSLossless])
def test_compressed_luminance_and_chrominance_become_colours(syntax):
    def to_red(dataset):
        red = convert_color_space(np.full((64, 64, 3), (200, 30, 30), np.uint8), "RGB", "YBR_FULL")
        dataset.set_pixel_data(red, "YBR_FULL", 8)
        encode = jpeg2k_encode if syntax == uid.JPEG2000Lossless else jpegls_encode
        options = {"codecformat": "j2k", "mct": False} if encode is jpeg2k_encode else {}
        dataset.PixelData = encapsulate([bytes(encode(red, **options))])
        dataset["PixelData"].is_undefined_length = True
        dataset.file_meta.TransferSyntaxUID = syntax

    pixels = read_dicom(io.BytesIO(changed(to_red))).pixels
    np.testing.assert_allclose(pixels[9, 9] / 257, (200, 30, 30), atol=2)
