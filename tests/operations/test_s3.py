import io

import pytest
from django.core.files.storage import default_storage

from apps.files.ranges import file_response

DATA = bytes(range(256)) * 40


@pytest.mark.parametrize(
    ("asked", "part"),
    [("bytes=300-309", DATA[300:310]), ("bytes=-5", DATA[-5:]), ("", DATA)],
    ids=["middle", "end", "all"],
)
def test_a_range_fetches_only_its_bytes_from_the_bucket(buckets, settings, rf, asked, part):
    given = buckets.new_bucket()
    options = {
        "bucket_name": given["TAGSITE_S3_BUCKET"],
        "endpoint_url": given["TAGSITE_S3_URL"],
        "region_name": given["TAGSITE_S3_REGION"],
        "access_key": "test",
        "secret_key": "test",
    }
    backend = {"BACKEND": "apps.files.s3.BucketStorage", "OPTIONS": options}
    settings.STORAGES = {**settings.STORAGES, "default": backend}
    default_storage.save("video", io.BytesIO(DATA))
    fetched = []
    default_storage.connection.meta.client.meta.events.register(
        "after-call.s3.GetObject", lambda parsed, **_: fetched.append(parsed["ContentLength"])
    )

    request = rf.get("/", headers={"Range": asked})
    response = file_response(request, default_storage.open("video"), "video/mp4", "video.mp4")
    assert (response.getvalue(), int(response["Content-Length"])) == (part, len(part))
    assert fetched == [len(part)]
