"""Work that one process at a time may do, on whichever machine it runs."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from filelock import FileLock


@contextmanager
def exclusively(name: str, *, wait: bool = True) -> Iterator[None]:
    """Hold a lock that ends with its process. Without `wait`, a taken one raises `TimeoutError`."""
    if connection.vendor == "sqlite":
        with FileLock(settings.HOME / f"{name}.lock", timeout=-1 if wait else 0):
            yield
        return
    key = [f"tagsite {name}"]
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_{'' if wait else 'try_'}advisory_lock(hashtext(%s))", key)
        if cursor.fetchone() == (False,):
            raise TimeoutError(name)
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(hashtext(%s))", key)
