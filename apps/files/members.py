"""The files inside a zip or a tar archive, by the names that it gives them."""

import codecs
import io
import re
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files.text import text_of

USUAL_CODE_PAGE, JAPANESE = "cp850", "cp932"
LONGEST_TAR_HEADER = 2**20
_IS_ENCRYPTED, _IS_UTF8 = 0x1, 0x800
_KANA, _NARROW_KANA = re.compile("[ぁ-ん]|[ァ-ヶー]{3}"), re.compile("[\uff61-\uff9f]")


class Member(NamedTuple):
    name: str | bytes  # bytes, where the archive does not say how it is encoded
    size: int
    stamp: str
    opener: Callable[[], AbstractContextManager[IO[bytes]]] | None  # none for a folder or a link
    problem: str = ""


def in_zip(archive: zipfile.ZipFile, opening: Callable[..., IO[bytes]]) -> Iterator[Member]:
    for info in archive.infolist():
        name: str | bytes = info.filename
        if not info.flag_bits & _IS_UTF8:
            with suppress(UnicodeEncodeError):  # An extra field has given the true name.
                name = info.filename.encode("cp437")
        is_file = not (stat.S_ISLNK(info.external_attr >> 16) or info.filename.endswith("/"))
        opener = partial(opening, info) if is_file else None
        yield Member(name, info.file_size, f"{info.CRC:x}", opener, _problem_of(info))


def in_tar(path: Path, stamp: str) -> Iterator[Member]:
    """`path` is not compressed. A tar has no checksums, so its files have its own `stamp`."""
    with _Headers(path) as file, tarfile.TarFile(fileobj=file, encoding="utf-8") as archive:
        for info in archive:
            opener = partial(_open_in_tar, path, info) if info.isreg() else None
            yield Member(info.name.encode(errors="surrogateescape"), info.size, stamp, opener)


def names_of(members: list[Member], code_page: str) -> list[str]:
    """macOS writes UTF-8 without saying so, and Windows its console's code page."""
    unstated = [each.name for each in members if isinstance(each.name, bytes)]
    legacy = code_page or (JAPANESE if _is_japanese(unstated) else USUAL_CODE_PAGE)
    names = (each.name for each in members)
    return [name if isinstance(name, str) else text_of(name, legacy) for name in names]


def clean_code_page(name: str) -> str:
    """Return Python's name for a code page, which Windows knows by its number alone."""
    if not (name := name.strip()):
        return ""
    with suppress(LookupError, ValueError):
        codec = codecs.lookup(f"cp{name}" if name.isdigit() else name).name
        if b"a/1.jpg".decode(codec) == "a/1.jpg":
            return codec
    message = _("“%s” is not a code page of file names. Examples are cp932, gbk, cp949 and cp866.")
    raise RefusedError(message % name[:40])


def _is_japanese(names: list[bytes]) -> bool:
    """Its syllables tell Japanese from the rest. Other code pages look too much alike to guess."""
    with suppress(UnicodeDecodeError):
        text = b"/".join(names).decode(JAPANESE)
        return bool(_KANA.search(text)) and not _NARROW_KANA.search(text)
    return False


class _Headers(io.FileIO):
    """`tarfile` would take into memory a name of whatever length the archive claims."""

    def read(self, size: Any = -1) -> bytes:
        if size > LONGEST_TAR_HEADER:
            raise tarfile.ReadError
        return super().read(size)


@contextmanager
def _open_in_tar(path: Path, info: tarfile.TarInfo) -> Iterator[Any]:
    """Each reader opens the archive for itself, since threads read at once."""
    with tarfile.TarFile(path) as archive:
        yield archive.extractfile(info)


def _problem_of(member: zipfile.ZipInfo) -> str:
    if member.flag_bits & _IS_ENCRYPTED:
        return _("The zip has a password. Unpack it first.")
    # Python unpacks the other methods without a bound on memory, or not at all.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return _("The zip uses a compression other than Deflate. Unpack it first.")
    return ""
