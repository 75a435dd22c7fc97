from typing import Any

from django.core.management import CommandParser

from apps.accounts.services import owner_for_command
from apps.cases.demo import load_demo_cases
from apps.core.commands import SiteCommand, with_progress
from apps.demo.services import MARK, SIZE, adding_demo


class Command(SiteCommand):
    help = "Load a small sample collection of freely licensed pictures, and made-up cases."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--owner", metavar="NAME", help="default: the first admin")

    def handle(self, *args: Any, owner: str | None, **options: Any) -> str:
        member = owner_for_command(owner)
        added = sum(with_progress(adding_demo(member), "Adding the demo", SIZE))
        report = f'Added {added} photos. The search "{MARK}", with its quotes, finds them all.'
        if base := load_demo_cases(member):
            report += f"\nAdded the case base “{base}”, which {member} manages."
        return report
