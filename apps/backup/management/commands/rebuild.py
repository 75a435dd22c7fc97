from typing import Any

from django.core.management import CommandError, CommandParser

from apps.backup.rebuild import rebuild
from apps.core.commands import SiteCommand


class Command(SiteCommand):
    help = "Learn everything derived again, and mend previews. The site can keep running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--quick", action="store_true", help="keep vectors and visual words")

    def handle(self, *args: Any, quick: bool, **options: Any) -> str:
        if failures := rebuild(quick=quick):
            raise CommandError("\n".join(["Not everything could be rebuilt.", *failures]))
        return "Everything is rebuilt."
