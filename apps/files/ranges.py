"""Answering with a file or one range of it, which is how a player seeks."""

import re
from typing import Any

from django.core.files import File
from django.http import FileResponse, HttpResponse
from django.http.response import HttpResponseBase

# A player asks for "the rest" and then stops reading, which would hold a server thread for good.
MOST_OF_THE_REST = 4 * 2**20


def file_response(
    request: Any, file: File, media_type: str, filename: str, *, as_attachment: bool = False
) -> HttpResponseBase:
    size = file.size
    asked = re.fullmatch(r"bytes=(\d{0,18})-(\d{0,18})", request.headers.get("Range", ""))
    options: dict[str, Any] = {
        "content_type": media_type,
        "filename": filename,
        "as_attachment": as_attachment,
        "headers": {"Accept-Ranges": "bytes"},
    }
    if not asked or not any(asked.groups()) or "If-Range" in request.headers:
        return FileResponse(file, **options)
    first, last = asked.groups()
    start = int(first) if first else max(size - int(last), 0)
    end = min(int(last) + 1, size) if first and last else size
    if not last and request.headers.get("Sec-Fetch-Dest") == "video":
        end = min(end, start + MOST_OF_THE_REST)
    if start >= end:
        file.close()
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    response = FileResponse(_Part(file, start, end), status=206, **options)
    response["Content-Length"] = end - start
    response["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
    return response


class _Part:
    def __init__(self, file: File, start: int, end: int) -> None:
        file.seek(start)
        self.file, self.left = file, end - start
        self.close = file.close

    def read(self, size: int) -> bytes:
        data = self.file.read(min(size, self.left))
        self.left -= len(data)
        return data
