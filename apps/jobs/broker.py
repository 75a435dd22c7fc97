"""The Celery side of jobs: one message that says which row to run."""

from functools import cache
from importlib import import_module
from types import ModuleType

from celery import Celery
from django.conf import settings
from django.utils.module_loading import import_string

RUN_JOB = "tagsite.run_job"


@cache
def celery_app() -> Celery:
    app = import_string(settings.CELERY_APP)
    if is_embedded():
        _embedded().set_up()
    else:
        # A request that queues a job must not hang on a Redis that has stopped answering.
        app.conf.broker_transport_options = {"socket_connect_timeout": 2, "socket_timeout": 5}
    return app


def is_embedded() -> bool:
    return settings.CELERY_BROKER_URL == settings.EMBEDDED_BROKER_URL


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
    if is_embedded():
        _embedded().drop_delivered_messages()


def _embedded() -> ModuleType:
    """Imported late, since SQLAlchemy is slow to load and most commands send nothing."""
    return import_module("apps.jobs.embedded")
