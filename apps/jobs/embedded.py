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
    found_empty = 0.0  # the file's time when all the queues were last found empty

    def basic_consume(self, *args: Any, **options: Any) -> Any:
        self.found_empty = 0.0
        return super().basic_consume(*args, **options)

    def drain_events(self, *args: Any, **options: Any) -> Any:
        """Ask the database only if its file has been written since the queues were found empty."""
        written = settings.EMBEDDED_BROKER_FILE.stat().st_mtime
        if written == self.found_empty or not self.qos.can_consume():
            raise Empty
        is_settled = time.time() - written > FILE_TIME_SETTLES_SECONDS
        try:
            return super().drain_events(*args, **options)
        except Empty:
            self.found_empty = written if is_settled else 0.0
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
