import gc
import os
from argparse import BooleanOptionalAction
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from apps.accounts.services import owner_for_command
from apps.core.commands import SiteCommand, with_steps
from apps.core.text import clean_line
from apps.folders import selectors, services, sidecars
from apps.folders.scanning import FolderScan, working_on_folders
from apps.jobs.running import give_way
from apps.photos.access import Visibility
from apps.photos.models import LinkedFolder

SKIPPED_SHOWN = 5


class Command(SiteCommand):
    help = "Use folders of photos where they lie. No picture in them is ever changed."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        link = actions.add_parser("link", help="link a folder, or tell where a linked one is now")
        scan = actions.add_parser("scan", help="take in what is new, changed, moved or missing")
        actions.add_parser("list")
        unlink = actions.add_parser("unlink", help="move its photos to the trash; the files stay")
        for action in (link, unlink):
            action.add_argument("path", type=Path, metavar="DIR")
        link.add_argument("--owner", metavar="NAME", help="default: the first admin")
        link.add_argument("--private", action="store_true", help="let only the owner see them")
        link.add_argument(
            "--write-sidecars", action=BooleanOptionalAction, help="write edits into XMP sidecars"
        )
        scan.add_argument("path", nargs="?", type=Path, metavar="DIR", help="default: all")
        scan.add_argument(
            "--include-deleted", action="store_true", help="bring back photos deleted for good"
        )

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action == "list":
            self._list(list(selectors.linked_folders()))
            return
        give_way(os.getpid())
        gc.freeze()  # Otherwise every full collection walks through all the loaded libraries.
        with working_on_folders():
            if action == "link":
                self._scan([self._link(options)])
            elif action == "scan":
                path = options["path"]
                folders = [_linked(path)] if path else list(selectors.linked_folders())
                for folder in folders if options["include_deleted"] else ():
                    services.forget_deleted(folder=folder)
                self._scan(folders)
            else:
                count = services.unlink_folder(folder=_linked(options["path"]))
                self._say(
                    f"Unlinked. No file was touched. Photos moved to the trash: {count:,}. "
                    "Linking the folder again within 30 days brings them back."
                )

    def _link(self, options: dict[str, Any]) -> LinkedFolder:
        return services.link_folder(
            path=str(options["path"]),
            owner=owner_for_command(options["owner"]),
            is_owner_named=bool(options["owner"]),
            visibility=(Visibility.PRIVATE if options["private"] else Visibility.SHARED).value,
            writes_sidecars=options["write_sidecars"],
        )

    def _scan(self, folders: list[LinkedFolder]) -> None:
        if not folders:
            self._say("No folder is linked.")
        if not all([self._scan_one(folder) for folder in folders]):  # noqa: C419 (All are scanned.)
            raise CommandError("Not everything could be read or written.")

    def _scan_one(self, folder: LinkedFolder) -> bool:
        scan = FolderScan(folder)
        with_steps(scan.steps(), "Reading")
        if folder.problem:
            self.stderr.write(clean_line(f"{folder}: {folder.problem}"))
            return False
        if folder.writes_sidecars:
            list(sidecars.write_edits(folder, again=True))
        [report] = selectors.reports_on([folder], None)
        for note in folder.notes:
            self._say(note)
        left_out = selectors.files_left_out(folder, None)
        for link in left_out.filter(is_skipped=True)[:SKIPPED_SHOWN]:
            self._say(f"Skipped: {link.name}: {link.cause}")
        for link in left_out.filter(is_skipped=False):
            self.stderr.write(clean_line(f"Failed: {link.name}: {link.cause}"))
        done = ", ".join(f"{scan.counts[name]:,} {name}" for name in ("added", "updated", "moved"))
        self._say(f"{folder}: {done}. It has {_summary(report)}.")
        return scan.is_whole and not (report.failed or report.unwritten)

    def _list(self, folders: list[LinkedFolder]) -> None:
        for report in selectors.reports_on(folders, None):
            folder = report.folder
            mode = "writes sidecars" if folder.writes_sidecars else "read-only"
            state = (
                f"scanned {folder.scanned:%Y-%m-%d %H:%M} UTC" if folder.scanned else "not scanned"
            )
            cells = [folder, folder.owner, folder.visibility, mode, _summary(report)]
            self.stdout.write(
                "\t".join(clean_line(str(c)) for c in [*cells, folder.problem or state])
            )

    def _say(self, text: str) -> None:
        self.stdout.write(clean_line(text))  # A file's name could hold a terminal's escape codes.


def _linked(path: Path) -> LinkedFolder:
    folders = selectors.linked_folders()
    folder = folders.filter(path__in=[os.path.realpath(path), str(path.absolute())]).first()
    if folder is None:
        raise CommandError(f"{path} is not linked. `tagsite folder list` shows what is.")
    return folder


def _summary(report: selectors.Report) -> str:
    others = {
        "missing": report.missing,
        "waiting for previews": report.awaiting_previews,
        "deleted on the site": report.deleted,
        "skipped": report.skipped,
        "failed": report.failed,
        "with unwritten edits": report.unwritten,
    }
    photos = f"{report.photos:,} photo{'s' * (report.photos != 1)}"
    return ", ".join([photos, *(f"{count:,} {name}" for name, count in others.items() if count)])
