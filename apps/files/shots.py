"""Which files are one shot: a RAW and its JPEG, or a still and the clip of its Live Photo."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial
from typing import Any, Protocol, TypeVar

from apps.files.formats import RAW_TYPE
from apps.files.media import Media

MAIN, RAW, MOTION = "main", "raw", "motion"
CAMERA_PICTURES = {"image/jpeg", "image/heif", "image/heic", "image/avif", "image/jxl"}
LONGEST_CLIP_SECONDS = 6
RAW_WITHIN_SECONDS, CLIP_WITHIN_SECONDS = 2, 10
ZONE_STEP_SECONDS, WIDEST_ZONE_SECONDS = 15 * 60, 14 * 3600
# A name's suffix, and what iCloud and Pixel phones put before it on one file of a shot.
_ENDING = re.compile(
    r"(_hevc|\.raw-\d\d(\.mp)?\.(cover|original))?(\.m[pv](?P<copy>~\d+)?(\.[^.]*)?|\.[^.]*)$"
)


class ShotFile(Protocol):
    """A `PhotoFile` is one, saved or not. See `traits_of`."""

    stem: Any
    media_type: Any
    taken: Any
    camera: Any
    duration: Any
    content_id: Any


File = TypeVar("File", bound=ShotFile)


def traits_of(filename: str, media: Media) -> dict[str, Any]:
    """Return the values of a `ShotFile`."""
    return {
        "stem": stem_of(filename),
        "media_type": media.media_type,
        "taken": media.metadata.taken[:19],
        "camera": media.camera[:64],
        "duration": media.duration,
        "content_id": media.content_id[:64],
    }


def stem_of(filename: str) -> str:
    """Return the part of a name that the files of a shot share."""
    return _ENDING.sub(r"\g<copy>", filename.casefold(), count=1)[-255:]


def role_of(file: ShotFile) -> str:
    """Return the role that the file would have in a shot of several."""
    if file.media_type.startswith("video/"):
        return MOTION
    return RAW if file.media_type == RAW_TYPE else MAIN


def group(
    files: Iterable[File], fits: Callable[[File, File], bool] | None = None
) -> list[dict[str, File]]:
    """Put each file of a folder into a shot. Each shot has its files by role, the main one first.

    A shot has at most one file of each role. Time is linear, since few files share a stem.
    `fits` takes the place of `belongs_to`.
    """
    place = partial(_place, fits or belongs_to)
    shots: list[dict[str, File]] = []
    by_stem, by_id, companions = defaultdict(list), defaultdict(list), []
    for file in files:
        if file.media_type in CAMERA_PICTURES:
            shots.append({MAIN: file})
            by_stem[file.stem].append(shots[-1])
        else:
            companions.append(file)
    # Names first: an edited Live Photo has the identifier of the one that it was made from.
    left = [file for file in companions if not place(file, by_stem.get(file.stem, []))]
    for shot in reversed(shots):
        if shot[MAIN].content_id and MOTION not in shot:
            by_id[shot[MAIN].content_id].append(shot)
    for file in left:
        stills = by_id.get(file.content_id)
        if stills and place(file, stills[-1:]):
            stills.pop()
        else:
            shots.append({MAIN: file})
    return shots


def belongs_to(file: ShotFile, still: ShotFile) -> bool:
    """Whether a file is the RAW or the clip of a picture."""
    role = role_of(file)
    if role == MAIN or still.media_type not in CAMERA_PICTURES:
        return False
    if role == MOTION and file.content_id and still.content_id:
        return bool(file.content_id == still.content_id)
    ours, theirs = file.camera.casefold(), still.camera.casefold()
    if file.stem != still.stem or not (ours in theirs or theirs in ours):
        return False
    gap = _seconds_between(file.taken, still.taken)
    if role == RAW:
        return gap <= RAW_WITHIN_SECONDS
    # Most videos give their time in UTC, and pictures by the camera's clock.
    off_zone = abs(gap - round(gap / ZONE_STEP_SECONDS) * ZONE_STEP_SECONDS)
    is_then = off_zone <= CLIP_WITHIN_SECONDS and gap <= WIDEST_ZONE_SECONDS + CLIP_WITHIN_SECONDS
    return is_then and 0 < (file.duration or 0) <= LONGEST_CLIP_SECONDS


def is_sure(file: ShotFile, still: ShotFile) -> bool:
    """Whether more than a camera's running number says that a file `belongs_to` a picture."""
    has_times = len(file.taken) == len(still.taken) == len("2000-01-01T00:00:00")
    has_dated_name = sum(map(str.isdigit, file.stem)) >= len("20000101000000")
    return has_times or has_dated_name or bool(file.content_id and still.content_id)


def may_be_paired(file: ShotFile) -> bool:
    return file.media_type in CAMERA_PICTURES or role_of(file) != MAIN


def _place(fits: Callable[[File, File], bool], file: File, shots: list[dict[str, File]]) -> bool:
    role = role_of(file)
    for shot in shots:
        if role not in shot and fits(file, shot[MAIN]):
            shot[role] = file
            return True
    return False


def _seconds_between(first: str, second: str) -> float:
    """A time that is unknown, or only a year or month, is in conflict with no other."""
    try:
        return abs(datetime.fromisoformat(first) - datetime.fromisoformat(second)).total_seconds()
    except ValueError:
        return 0
