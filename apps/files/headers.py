"""Reading what many files say about themselves, without decoding or hashing any in full."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from apps.core.errors import RefusedError
from apps.files import isolation
from apps.files.entries import unreadable
from apps.files.media import Media, read_header
from apps.files.metadata import Metadata
from apps.files.xmp import MAX_XMP_BYTES, read_sidecar

SAMPLE_BYTES, ENDING_BYTES = 2**14, 256


class Marks(NamedTuple):
    """Hashes by which a file is known again under another name."""

    signature: int  # of its size, start, middle and end
    ending: int  # of its last bytes, which most formats keep when their metadata is rewritten


NO_MARKS = Marks(0, 0)


class Request(NamedTuple):
    path: str  # blank if only the sidecars are to be read
    sidecars: list[str]


@dataclass
class Header:
    media: Media | None = None
    marks: Marks = NO_MARKS
    refusal: RefusedError | None = None
    sidecars: list[Metadata | RefusedError] = field(default_factory=list)


def short_hash(data: bytes) -> int:
    """Return 63 bits, which a database's big integer holds."""
    return xxh3_64_intdigest(data) >> 1


def marks_of(path: str) -> Marks:
    handle = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        size = os.fstat(handle).st_size
        last = max(size - SAMPLE_BYTES, 0)
        samples = [os.pread(handle, SAMPLE_BYTES, at) for at in sorted({0, last // 2, last})]
    finally:
        os.close(handle)
    return Marks(
        short_hash(b"%d " % size + b"".join(samples)), short_hash(samples[-1][-ENDING_BYTES:])
    )


def look_of(media: Media) -> int:
    """Return a hash of what saving a picture again seldom changes: its size in pixels and date."""
    return short_hash(repr([media.size, media.metadata.taken]).encode())


def read_headers(requests: list[Request]) -> list[Header]:
    """Read them in one call to a decoding process. Threads may call this."""
    try:
        return isolation.run(_read_each, requests)
    except RefusedError as error:
        if len(requests) == 1:
            return [Header(refusal=error)]
        # One of them crashed the process, and must not cost the others.
        return [header for request in requests for header in read_headers([request])]


def _read_each(requests: list[Request]) -> list[Header]:
    headers = [Header(sidecars=list(map(_read_sidecar, each.sidecars))) for each in requests]
    for request, header in zip(requests, headers, strict=True):
        try:
            if request.path:
                header.marks = marks_of(request.path)
                header.media = read_header(Path(request.path))
        except RefusedError as error:
            header.refusal = error
        except OSError as error:
            header.refusal = RefusedError(unreadable(error))
    return headers


def _read_sidecar(path: str) -> Metadata | RefusedError:
    try:
        with Path(path).open("rb") as file:
            return read_sidecar(file.read(min(os.fstat(file.fileno()).st_size, MAX_XMP_BYTES + 1)))
    except RefusedError as error:
        return error
    except OSError as error:
        return RefusedError(unreadable(error))
