"""Errors that are nobody's mistake and that pass: a database is away, or a disk is full."""

import errno

from django.db import InterfaceError, OperationalError

NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


def is_out_of_room(error: BaseException | None) -> bool:
    return isinstance(error, OSError) and error.errno in NO_ROOM


def is_outage(error: BaseException | None) -> bool:
    # By module, because only a site on S3 should pay for importing it.
    is_from_s3 = type(error).__module__.startswith(("botocore.", "boto3."))
    is_from_database = isinstance(error, OperationalError | InterfaceError)
    return is_from_s3 or is_from_database or is_out_of_room(error)
