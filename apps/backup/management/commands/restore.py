from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from apps.backup import links
from apps.backup.restore import restore
from apps.core.commands import SiteCommand


class Command(SiteCommand):
    help = "Bring back a backup, into whichever database and storage this site is set to use."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="replace an existing site")

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> str:
        summary = restore(file, overwrite=overwrite)
        restored = f"Restored {summary.rows:,} rows and {summary.files:,} files."
        return "\n".join([restored, *links.out_of_reach()])
