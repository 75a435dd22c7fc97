from typing import Any

from django.core.management import CommandError, CommandParser

from apps.backup import links, verify
from apps.core.commands import SiteCommand


class Command(SiteCommand):
    help = "Find missing, damaged and orphaned files. Orphans are not a failure."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--remove-orphans", action="store_true", help="if over an hour old")

    def handle(self, *args: Any, remove_orphans: bool, **options: Any) -> None:
        found = verify.verify()
        for file, fault in found.faults.items():
            remedy = "`tagsite rebuild --quick` mends it" if file.is_derived else "needs a backup"
            self.stdout.write(f"{fault}: {file.name} ({remedy})")
        for fault in found.database_faults:
            self.stdout.write(f"damaged database: {fault}")
        removed = set(verify.remove_orphans(found.orphans) if remove_orphans else [])
        for name in found.orphans:
            self.stdout.write(f"orphaned: {name}{' (removed)' if name in removed else ''}")
        faults = f"{len(found.faults):,} missing or damaged, {len(found.orphans):,} orphaned"
        self.stdout.write(f"Checked {found.checked:,} files: {faults}.")
        linked = links.verify_links()
        for line in linked.lines:
            self.stdout.write(line)
        if linked.checked:
            self.stdout.write(
                f"Checked {linked.checked:,} linked files: {linked.damaged:,} damaged."
            )
        if found.faults or linked.damaged or found.database_faults:
            raise CommandError("The site's data is not whole.")
