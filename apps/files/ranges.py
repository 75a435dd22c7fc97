"""Answering with a stored file or one range of it, which is how a player seeks."""

import re
from typing import Any

from django.core.files import File
from django.http import FileResponse, HttpResponse
from django.http.response import HttpResponseBase

from apps.files.storage import site_storage

# A player asks for "the rest" and then stops reading, which would hold a server thread for good.
MOST_OF_THE_REST = 4 * 2**20


def file_response(
    request: Any, file: File, media_type: str, filename: str, *, as_attachment: bool = False
) -> HttpResponseBase:
    size = file.size
    asked = re.fullmatch(r"bytes=(\d{0,18})-(\d{0,18})", request.headers.get("Range", ""))
    is_part = asked is not None and any(asked.groups()) and "If-Range" not in request.headers
    first, last = asked.groups() if asked and is_part else ("0", "")
    start = int(first) if first else max(size - int(last), 0)
    end = min(int(last) + 1, size) if first and last else size
    if is_part and not last and request.headers.get("Sec-Fetch-Dest") == "video":
        end = min(end, start + MOST_OF_THE_REST)
    if start >= end:
        file.close()
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    response = FileResponse(
        site_storage().part_of(file, start, end),
        status=206 if is_part else 200,
        content_type=media_type,
        filename=filename,
        as_attachment=as_attachment,
    )
    response.block_size = 2**18
    response["Accept-Ranges"], response["Content-Length"] = "bytes", end - start
    if is_part:
        response["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
    return response
