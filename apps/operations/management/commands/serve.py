import os
import signal
import socket
import threading
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from filelock import FileLock, Timeout

from apps.accounts.services import first_admin, reset_password
from apps.core.commands import SiteCommand
from apps.jobs import broker, scheduler
from apps.jobs.registry import Queue
from apps.operations.supervisor import Child

WORKERS = [[Queue.INDEX], [Queue.PICTURES], [Queue.BULK, Queue.TRAINING, Queue.FETCHING]]
WEB_THREADS = 8
ANY_ADDRESS = ("0.0.0.0", "::")


class Command(SiteCommand):
    help = "Run the whole site until Ctrl-C: the web server, the workers and the scheduler."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on")
        parser.add_argument("--port", type=int, default=8000, help="0 picks a free one")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        stopping = threading.Event()
        for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop_signal, lambda *_: stopping.set())
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(settings.HOME / "serve.lock", timeout=0))
            except Timeout as error:
                raise CommandError(f"A site is already running on {settings.HOME}.") from error
            listener = stack.enter_context(_listen(host, port))
            if broker.is_embedded():
                broker.create_queues(list(Queue))
                scheduler.release_running_jobs()
            children = _start_children(listener, host, stack)
            self._greet(host, listener.getsockname()[1])
            while not stopping.wait(scheduler.SWEEP_SECONDS):
                scheduler.sweep()
                for child in children:
                    child.restart_if_ended()

    def _greet(self, host: str, port: int) -> None:
        admin = first_admin()
        if admin.has_usable_password():
            password = f"(if it is lost: tagsite user password {admin.username})"
        else:
            password = f"{reset_password(member=admin)}   (shown only this once)"
        shown = "localhost" if host in ANY_ADDRESS else _in_url(host)
        self.stdout.write(
            f"\ntagsite is at http://{shown}:{port}/\n\n"
            f"  Sign in as: {admin.username}\n"
            f"  Password:   {password}\n"
            f"  Data:       {settings.HOME}\n\n"
            "Press Ctrl-C to stop.\n"
        )
        self.stdout.flush()


def _listen(host: str, port: int) -> socket.socket:
    """Bind here, so that a taken port is one clear error and a web restart drops no client."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Try --port.") from error


def _start_children(listener: socket.socket, host: str, stack: ExitStack) -> list[Child]:
    own_name = socket.gethostname() if host in ANY_ADDRESS else _in_url(host)
    os.environ["TAGSITE_HOSTS"] = ",".join([*settings.ALLOWED_HOSTS, own_name])
    web = [
        "-m", "gunicorn", "tagsite.wsgi", f"--bind=fd://{listener.fileno()}", "--workers=1",
        f"--threads={WEB_THREADS}", "--timeout=120", "--graceful-timeout=3", "--log-level=warning",
        "--limit-request-line=8190", "--no-control-socket",
    ]  # fmt: skip
    children = [Child("The web server", web, grace=5, sockets=[listener.fileno()])]
    # Jobs are safe to repeat, so a worker is not waited for.
    children += [
        Child(f"The {queues[0]} worker", ["-m", "tagsite", "worker", "--queues", *queues], grace=0)
        for queues in WORKERS
    ]
    for child in children:
        stack.callback(child.stop)
    return children


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
