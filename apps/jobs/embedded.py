"""The broker of a site on one machine: kombu's SQLite transport, made cheap to leave idle."""

import sqlite3
import time
from contextlib import closing, suppress
from queue import Empty
from typing import Any

from django.conf import settings
from kombu.transport import sqlalchemy

# A file's time is coarse, so a very recent one could hide a second write.
FILE_TIME_SETTLES_SECONDS = 1


class Channel(sqlalchemy.Channel):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._found_empty: dict[str, float] = {}

    def _get(self, queue: str, timeout: Any = None) -> Any:
        """Ask the database only if its file has been written since the queue was found empty."""
        written = settings.EMBEDDED_BROKER_FILE.stat().st_mtime
        if self._found_empty.get(queue) == written:
            raise Empty
        is_settled = time.time() - written > FILE_TIME_SETTLES_SECONDS
        try:
            return super()._get(queue)
        except Empty:
            if is_settled:
                self._found_empty[queue] = written
            raise


def set_up() -> None:
    # Not transport options: this transport hands all of those to SQLAlchemy.
    transport: Any = sqlalchemy.Transport
    transport.Channel, transport.polling_interval = Channel, 0.1


def drop_delivered_messages() -> None:
    """The transport only hides a delivered message, so its table would grow for ever."""
    file = settings.EMBEDDED_BROKER_FILE
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(file)) as db, db:
        db.execute("DELETE FROM kombu_message WHERE NOT visible")
