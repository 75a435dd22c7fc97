from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from apps.backup import links
from apps.backup.backup import back_up
from apps.core.commands import SiteCommand


class Command(SiteCommand):
    help = "Copy the whole site into one file. The site can go on running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a new file, or an older backup to replace")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            file, summary = back_up(file)
        except OSError as error:
            raise CommandError(f"No backup was written: {error}") from error
        self.stdout.write(f"Wrote {summary.rows:,} rows and {summary.files:,} files to {file}.")
        for line in links.not_backed_up():
            self.stdout.write(line)
        if summary.lost:
            raise CommandError(
                f"The site has lost {len(summary.lost):,} of its files, so this backup lacks "
                "them too. It replaced no older one. `tagsite verify` lists the files."
            )
