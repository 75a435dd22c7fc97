"""Starting the web server, which `serve` and `web` share."""

import os
import socket
import sys

from django.conf import settings
from django.core.management import CommandError, CommandParser

from apps.accounts.services import first_admin, reset_password
from apps.core.locks import exclusively

ANY_ADDRESS = ("0.0.0.0", "::")
STALLED_SECONDS = 300


def add_address_arguments(parser: CommandParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on")
    parser.add_argument("--port", type=int, default=8000, help="0 picks a free one")


def listen(host: str, port: int) -> socket.socket:
    """Bind here, so that a taken port is one clear error and a web restart drops no client."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    own_name = socket.gethostname() if host in ANY_ADDRESS else _in_url(host)
    os.environ["TAGSITE_HOSTS"] = ",".join([*settings.ALLOWED_HOSTS, own_name])
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Try --port.") from error
    if sys.platform == "linux":
        # A client that stops reading would otherwise hold its thread for good.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STALLED_SECONDS * 1000)
    return listener


def server_arguments(listener: socket.socket, *, grace: int) -> list[str]:
    return [
        "-m", "gunicorn", f"--config=python:{settings.WEB_SERVER_CONFIG}",
        f"--bind=fd://{listener.fileno()}", f"--graceful-timeout={grace}",
    ]  # fmt: skip


def greeting(host: str, listener: socket.socket) -> str:
    """Say where the site is and how to get in, making the first admin if there is none."""
    with exclusively("set-up"):
        admin = first_admin()
        if admin.has_usable_password():
            password = f"(if it is lost: tagsite user password {admin.username})"
        else:
            password = f"{reset_password(member=admin)}   (shown only this once)"
    shown = "localhost" if host in ANY_ADDRESS else _in_url(host)
    return (
        f"\ntagsite is at http://{shown}:{listener.getsockname()[1]}/\n\n"
        f"  Sign in as: {admin.username}\n"
        f"  Password:   {password}\n"
        f"  Data:       {settings.HOME}\n\n"
        "Press Ctrl-C to stop.\n"
    )


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
