from typing import Any

from django.core.management import CommandError

from apps.core.commands import SiteCommand
from apps.server.health import reachable_parts


class Command(SiteCommand):
    help = "Check that this machine reaches the database, the files and the broker."
    needs_database = False

    def handle(self, *args: Any, **options: Any) -> str:
        if away := [part for part, is_there in reachable_parts().items() if not is_there]:
            raise CommandError(f"Not reachable: {', '.join(away)}.")
        return "Ready."
