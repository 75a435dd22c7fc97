from typing import Any

from django.core.management import CommandParser

from apps.accounts.services import owner_for_command
from apps.core.commands import SiteCommand
from apps.operations.demo import DEMO_TAG, load_demo


class Command(SiteCommand):
    help = "Load a small sample collection of freely licensed pictures."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--owner", metavar="NAME", help="default: the first admin")

    def handle(self, *args: Any, owner: str | None, **options: Any) -> str:
        added = load_demo(owner=owner_for_command(owner))
        return f"Added {added} photos. They all have the tag “{DEMO_TAG}”."
