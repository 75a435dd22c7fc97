import gc
import os
import warnings
from typing import Any

from celery.exceptions import SecurityWarning
from django.core.management import CommandParser
from django.db import close_old_connections

from apps.core.commands import SiteCommand
from apps.core.memory import give_back_freed_memory
from apps.jobs import broker
from apps.jobs.registry import Queue, discover
from apps.jobs.running import LOWEST_PRIORITY, NICENESS, give_way, run_job


class Command(SiteCommand):
    help = "Run one Celery worker, which does one job at a time. `serve` starts these itself."

    def add_arguments(self, parser: CommandParser) -> None:
        queues = list(map(str, Queue))
        parser.add_argument("--queues", nargs="+", choices=queues, default=list(Queue))

    def handle(self, *args: Any, queues: list[str], **options: Any) -> None:
        give_way(os.getpid(), LOWEST_PRIORITY if queues == [Queue.VIDEO] else NICENESS)
        discover()
        # Celery objects to root at length, once for each worker, and buries how to sign in.
        warnings.simplefilter("ignore", SecurityWarning)
        app = broker.celery_app()
        app.task(name=broker.RUN_JOB)(_run_job)
        # No pool: neither ONNX Runtime nor OpenMP survives a fork. Start more workers instead.
        gc.freeze()  # Otherwise every full collection walks through all the loaded libraries.
        app.worker_main(
            [
                "--quiet", "worker", "--pool=solo", "--loglevel=WARNING",
                f"--queues={','.join(queues)}", f"--hostname={os.getpid()}@%h",
                "--without-gossip", "--without-mingle", "--without-heartbeat",
            ]
        )  # fmt: skip


def _run_job(job_id: int) -> None:
    close_old_connections()
    run_job(job_id)
    give_back_freed_memory()
