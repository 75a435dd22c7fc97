"""Files as other programs wrote them, each beside the values that it should give."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from tests.support.files import shared

FOLDERS = [
    "cr3-date",
    "cr3-date-2",
    "darktable-tags",
    "heic-exif-only-rotation",
    "icloud-export",
    "takeout-corrected-date",
    "takeout-json-without-extension",
    "takeout-motion-clips",
    "takeout-polish",
    "takeout-russian-albums",
    "takeout-unclipped-json",
    "video-latin1",
]


def imported(folder, name):
    path = shared(f"troubles/{name}")
    result = folder.command(path, "--owner", "owner")
    assert not result.failed, result.text
    return json.loads((path / "expected.json").read_text())


@pytest.mark.parametrize("name", FOLDERS)
def test_a_real_export_gives_what_its_owner_expects(folder, name):
    expected = imported(folder, name)
    photos = folder.photos()
    folder.command("--share", folder.last_import())

    assert len(photos) == expected.pop("photos", len(photos)) > 0
    for filename, values in expected.items():
        if filename.startswith("_"):
            continue
        found = {"imported": filename in photos, **photos.get(filename, {})}
        found["visibility_after_share"] = folder.field("visibility").get(filename)
        assert {key: found[key] for key in values} == values


def test_real_hdr_files_keep_their_colours(folder):
    expected = imported(folder, "hdr-colours")
    shown = {
        name: np.asarray(Image.open(io.BytesIO(folder.owner.api.get(address).getvalue())))
        for name, address in folder.field("preview").items()
    }
    still, wanted = shown["10bit-HDR-P3-nclx.avif"], expected["10bit-HDR-P3-nclx.avif"]
    np.testing.assert_allclose(still.mean(axis=(0, 1)), wanted["mean_srgb_about"], atol=15)
    assert still.max() >= wanted["brightest_min"]

    height, width, _channels = shown["hlg.mov"].shape
    red, *_others, white, _skin = shown["hlg.mov"][height // 2, width // 12 :: width // 6]
    assert red[1] <= expected["hlg.mov"]["red_bar_green_channel_max"]
    assert white.min() >= expected["hlg.mov"]["white_bar_min"]
