"""Storage in an S3 bucket, for machines that share no disk."""

from collections.abc import Iterator
from typing import Any

from botocore.config import Config
from django.core.files import File
from storages.backends.s3 import S3File, S3Storage

from apps.files.storage import FoundFile, part_of_local


class BucketStorage(S3Storage):
    def get_default_settings(self) -> dict[str, Any]:
        return super().get_default_settings() | {
            # The default would keep a whole video in memory.
            "max_memory_size": 8 * 2**20,
            "client_config": Config(
                connect_timeout=5,
                retries={"mode": "standard"},
                # Many compatible servers lack the newer checksums.
                request_checksum_calculation="when_required",
            ),
        }

    def walk(self) -> Iterator[FoundFile]:
        for entry in self.bucket.objects.all():
            if not entry.key.endswith("/"):
                yield FoundFile(entry.key, entry.last_modified.timestamp())

    def part_of(self, file: File, start: int, end: int) -> Any:
        if not isinstance(file, S3File):  # It lies in a linked folder.
            return part_of_local(file, start, end)
        return file.obj.get(Range=f"bytes={start}-{end - 1}")["Body"]

    def ping(self) -> None:
        self.connection.meta.client.head_bucket(Bucket=self.bucket_name)
