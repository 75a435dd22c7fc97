"""The names that a folder or an archive lists."""

import os
import re
import unicodedata

from apps.files.text import text_of

SYSTEM_FILE = re.compile(
    r"(?i)__MACOSX|\._.*|\.DS_Store|(eh)?Thumbs\.db|desktop\.ini|@eaDir|\$RECYCLE\.BIN|#recycle"
    r"|System Volume Information|\.(thumbnails|dtrash|git|Trash.*|picasa.*|Spotlight.*|@__thumb)"
    r"|~\$.*\.xlsx?"  # Excel keeps one beside an open workbook.
)


def readable(name: str) -> str:
    if not name.isascii():
        name = text_of(os.fsencode(name))
    return unicodedata.normalize("NFC", name)
