import os
import sys
from typing import Any

from django.core.management import CommandParser
from django.db import connection

from apps.core.commands import SiteCommand
from apps.server import web

# Within the ten seconds that Docker allows a container to stop in.
GRACE_SECONDS = 8


class Command(SiteCommand):
    help = "Run the web server on its own. It needs workers and a scheduler beside it."

    def add_arguments(self, parser: CommandParser) -> None:
        web.add_address_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        listener = web.listen(host, port)
        listener.set_inheritable(True)
        self.stdout.write(web.greeting(host, listener))
        self.stdout.flush()
        connection.close()
        arguments = web.server_arguments(listener, grace=GRACE_SECONDS)
        os.execv(sys.executable, [sys.executable, "-P", *arguments])
