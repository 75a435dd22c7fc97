"""The Celery side of jobs: one message that says which row to run."""

import sqlite3
from contextlib import closing, suppress
from functools import cache
from typing import Any

from celery import Celery
from django.conf import settings
from django.utils.module_loading import import_string
from kombu.transport import get_transport_cls

RUN_JOB = "tagsite.run_job"


@cache
def celery_app() -> Celery:
    app = import_string(settings.CELERY_APP)
    if is_embedded():
        # Not a transport option: this transport hands all of those to SQLAlchemy.
        transport: Any = get_transport_cls("sqla")
        transport.polling_interval = 0.2
    else:
        # A request that queues a job must not hang on a Redis that has stopped answering.
        app.conf.broker_transport_options = {"socket_connect_timeout": 2, "socket_timeout": 5}
    return app


def is_embedded() -> bool:
    return settings.CELERY_BROKER_URL.startswith("sqla+")


def wake_worker(job_id: int, queue: str) -> None:
    with celery_app().pool.acquire(block=True) as connection:
        # Left to itself, kombu would retry for seconds.
        connection.ensure_connection(max_retries=0)
        celery_app().send_task(RUN_JOB, args=[job_id], queue=str(queue), connection=connection)


def ping() -> None:
    with celery_app().connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)


def create_queues(queues: list[str]) -> None:
    """Make the embedded broker's tables before workers race each other to make them."""
    with celery_app().connection_for_write() as connection:
        for queue in queues:
            connection.default_channel.queue_declare(queue)


def drop_delivered_messages() -> None:
    """The embedded broker only hides a delivered message, so its table would grow for ever."""
    if is_embedded():
        file = settings.EMBEDDED_BROKER_FILE
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(file)) as db, db:
            db.execute("DELETE FROM kombu_message WHERE NOT visible")
