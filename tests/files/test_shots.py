from types import SimpleNamespace

import pytest

from apps.files import shots
from apps.files.formats import RAW_TYPE

TYPES = {"jpg": "image/jpeg", "heic": "image/heif", "dng": RAW_TYPE, "png": "image/png"}
NOON = "2020-05-01T12:00:00"


def file(name, taken=NOON, **traits):
    media_type = TYPES.get(name.rpartition(".")[2].lower(), "video/mp4")
    traits = {"camera": "", "content_id": "", "duration": 2.5} | traits
    stem = shots.stem_of(name)
    return SimpleNamespace(name=name, stem=stem, media_type=media_type, taken=taken, **traits)


def grouped(*files):
    found = shots.group(files)
    return sorted([(role, each.name) for role, each in shot.items()] for shot in found)


@pytest.mark.parametrize(
    ("still", "other", "role"),
    [
        (file("IMG_1.JPG"), file("img_1.dng"), "raw"),
        (file("a.heic", ""), file("a.dng"), "raw"),
        (file("a.jpg", camera="Canon EOS 6D"), file("a.dng", camera="EOS 6D"), "raw"),
        (file("PXL_1.RAW-01.MP.COVER.jpg"), file("PXL_1.RAW-02.ORIGINAL.dng"), "raw"),
        (file("a.heic", content_id="x"), file("b.mov", "2001-01-01", content_id="x"), "motion"),
        (file("a.heic"), file("a_HEVC.MOV"), "motion"),
        (file("a.jpg"), file("a.mp4", "2020-05-01T06:29:58"), "motion"),
        (file("PXL_1.MP.jpg"), file("PXL_1.MP", ""), "motion"),
        (file("PXL_1.MP~2.jpg"), file("PXL_1.MP~2", ""), "motion"),
    ],
)
def test_the_files_of_a_shot_are_grouped_in_either_order(still, other, role):
    expected = [[("main", still.name), (role, other.name)]]
    assert grouped(still, other) == grouped(other, still) == expected


@pytest.mark.parametrize(
    ("still", "other"),
    [
        (file("a.jpg"), file("a.dng", "2021-05-01T12:00:00")),
        (file("a.jpg", camera="D750"), file("a.dng", camera="EOS 6D")),
        (file("a.jpg"), file("b.dng")),
        (file("a.png"), file("a.dng")),
        (file("a.jpg"), file("a.heic")),
        (file("a.jpg"), file("a.mp4", duration=60)),
        (file("a.jpg"), file("a.mov", "2020-05-01T12:07:00")),
        (file("a.jpg"), file("a.mov", "2019-05-01T12:00:00")),
        (file("a.jpg", content_id="x"), file("a.mov", content_id="y")),
    ],
)
def test_files_that_only_look_alike_stay_apart(still, other):
    assert len(grouped(still, other)) == 2


def test_an_edited_live_photo_keeps_its_own_clip():
    names = ["IMG_E1.mov", "IMG_1.heic", "IMG_E1.heic", "IMG_1.mov"]
    assert grouped(*(file(name, content_id="x") for name in names)) == [
        [("main", "IMG_1.heic"), ("motion", "IMG_1.mov")],
        [("main", "IMG_E1.heic"), ("motion", "IMG_E1.mov")],
    ]
