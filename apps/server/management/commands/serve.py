import signal
import socket
import threading
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from filelock import FileLock, Timeout

from apps.core.commands import SiteCommand
from apps.jobs import broker
from apps.jobs.registry import Queue
from apps.jobs.running import give_way
from apps.jobs.scheduler import SWEEP_SECONDS, Scheduler, release_running_jobs
from apps.server import web
from apps.server.supervisor import Child

# Each queue has a worker of its own. Many sites never need these two, which start on demand.
STARTED_ON_DEMAND = {Queue.FETCHING, Queue.VIDEO}
STARTED_AT_ONCE = [queue for queue in Queue if queue not in STARTED_ON_DEMAND]


class Command(SiteCommand):
    help = "Run the whole site until Ctrl-C: the web server, the workers and the scheduler."

    def add_arguments(self, parser: CommandParser) -> None:
        web.add_address_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        stopping = threading.Event()
        for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop_signal, lambda *_: stopping.set())
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(settings.HOME / "serve.lock", timeout=0))
            except Timeout as error:
                raise CommandError(f"A site is already running on {settings.HOME}.") from error
            listener = stack.enter_context(web.listen(host, port))
            if broker.is_embedded():
                broker.create_queues(list(Queue))
                release_running_jobs()
            children = _start_children(listener, stack)
            self.stdout.write(web.greeting(host, listener))
            self.stdout.flush()
            scheduler, unstarted = Scheduler(), set(STARTED_ON_DEMAND)
            while not stopping.wait(SWEEP_SECONDS):
                scheduler.sweep()
                for queue in unstarted.intersection(scheduler.busy_queues):
                    unstarted.remove(queue)
                    children.append(_start_worker(queue, stack))
                for child in children:
                    child.restart_if_ended()


def _start_children(listener: socket.socket, stack: ExitStack) -> list[Child]:
    arguments = web.server_arguments(listener, grace=3)
    server = Child("The web server", arguments, grace=5, sockets=[listener.fileno()])
    stack.callback(server.stop)
    return [server, *(_start_worker(queue, stack) for queue in STARTED_AT_ONCE)]


def _start_worker(queue: Queue, stack: ExitStack) -> Child:
    # Jobs are safe to repeat, so a worker is not waited for.
    worker = Child(f"The {queue} worker", ["-m", "tagsite", "worker", "--queues", queue], grace=0)
    # At once, so that the web server is the first to finish starting.
    give_way(worker.process.pid)
    stack.callback(worker.stop)
    return worker
