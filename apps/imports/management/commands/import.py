# ruff: noqa: N999 (Django names a command after its module.)
import os
import shutil
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.template.defaultfilters import filesizeformat

from apps.accounts.models import Member
from apps.accounts.services import owner_for_command
from apps.core.commands import SiteCommand, with_progress
from apps.core.text import clean_line
from apps.files.archives import Lister
from apps.files.members import clean_code_page
from apps.imports import selectors, services
from apps.imports.candidates import Candidate
from apps.imports.models import Import, Outcome
from apps.imports.options import Options
from apps.imports.running import Run
from apps.imports.scanning import scan
from apps.jobs.running import give_way
from apps.photos.access import Visibility
from apps.photos.tags import clean_tags

SHOWN_FOR_EACH_REASON = 10


class Command(SiteCommand):
    help = (
        "Add photos and videos from files, folders, zips and tar archives, also those of Flickr, "
        "Google Takeout and iCloud. Run it again to resume, or to take in what is new or changed."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("paths", nargs="*", type=Path, metavar="PATH")
        add("--manifest", type=Path, metavar="FILE", help="a table with the columns file and tags")
        add("--owner", metavar="NAME", help="whose photos they are (default: the first admin's)")
        add("--private", action="store_true", help="let only the owner see them")
        add("--tag", action="append", default=[], help="a tag for all of them; may be repeated")
        add("--dry-run", action="store_true", help="only tell what would happen")
        add("--include-deleted", action="store_true", help="bring back photos that were deleted")
        add("--code-page", default="", metavar="NAME", help="of the names in old zips, as cp866")
        add("--undo", type=int, metavar="NUMBER", help="undo an earlier import")
        add("--share", type=int, metavar="NUMBER", help="share what an import kept private")

    def handle(self, *args: Any, paths: list[Path], **given: Any) -> None:
        if sum(map(bool, [paths, given["undo"], given["share"]])) != 1:
            raise CommandError("Give the paths to import, or else one of --undo and --share.")
        if paths:
            give_way(os.getpid())
            self._import(paths, given["manifest"], given)
        elif given["dry_run"]:
            raise CommandError("--dry-run goes only with paths to import.")
        elif given["undo"]:
            notes = services.undo_import(record=_numbered(given["undo"]))
            self.stdout.write("Undone. The photos that it added are in the trash.")
            for note in notes:
                self.stdout.write(note)
        else:
            count = services.share_import(record=_numbered(given["share"]))
            self.stdout.write(f"Shared with all members: {count:,}.")

    def _import(self, paths: list[Path], manifest: Path | None, given: dict[str, Any]) -> None:
        for path in filter(None, [*paths, manifest]):
            if not path.exists():
                raise CommandError(f"{path}: there is no such file or folder.")
        if manifest and not manifest.is_file():
            raise CommandError(f"{manifest}: a manifest must be a file.")
        owner = owner_for_command(given["owner"])
        paths = [path.resolve() for path in paths]
        options = Options(
            paths=[clean_line(str(path)) for path in paths],
            manifest=clean_line(str(manifest.resolve())) if manifest else "",
            tags=clean_tags(given["tag"]),
            visibility=(Visibility.PRIVATE if given["private"] else Visibility.SHARED).value,
            include_deleted=given["include_deleted"],
            dry_run=given["dry_run"],
            code_page=clean_code_page(given["code_page"]),
        )
        with Lister(options.code_page) as lister:
            entries = (entry for path in paths for entry in lister.entries(path))
            table = next(lister.entries(manifest.resolve())) if manifest else None
            found = scan(with_progress(entries, "Listing"), table)
            for note in found.notes:
                self._say(note)
            candidates = found.candidates
            groups = {owner: candidates} if given["owner"] else self._by_owner(candidates, owner)
            runs = (self._run(member, options, own, found.notes) for member, own in groups.items())
            failed = sum(runs)
        if failed:
            raise CommandError(f"Not everything could be imported: {failed:,} failed.")

    def _by_owner(
        self, candidates: list[Candidate], usual: Member
    ) -> dict[Member, list[Candidate]]:
        """An export names each photo's owner, who gets it back if they are a member here."""
        members = {member.key: member for member in Member.objects.all()}
        groups = defaultdict(list)
        for candidate in candidates:
            groups[members.get(Member.username_key(candidate.owner), usual)].append(candidate)
        for name in sorted({candidate.owner for candidate in candidates} - {""}):
            if Member.username_key(name) not in members:
                self._say(f"There is no member “{name}”, so their photos go to {usual}.")
        return groups or {usual: []}

    def _run(
        self, owner: Member, options: Options, candidates: list[Candidate], notes: list[str]
    ) -> int:
        """Import one member's files, report, and return how many failed."""
        label = services.label_of([Path(path).name or path for path in options.paths])
        record = services.begin_import(owner=owner, label=label, options=options)
        Import.objects.filter(pk=record.pk).update(notes=notes)
        try:
            with services.working_on(record):
                run = Run(record, candidates)
                left = record.files_total - record.files_done
                for _line in with_progress(run.lines(), "Importing", left):
                    pass
            return self._report(record, run.writer.bytes_needed)
        except OSError as error:
            raise CommandError(f"Stopped: {error}. The same command resumes.") from error
        finally:
            if options.dry_run:
                record.delete()

    def _report(self, record: Import, bytes_needed: int) -> int:
        self._list_reasons(record)
        counts = selectors.counts_of([record])[record.pk]
        summary = selectors.summary({outcome: counts[outcome] for outcome in Outcome.values})
        heading = "Dry run" if record.is_dry_run else f"Import {record.pk}"
        self._say(f"{heading} for {record.owner}: {summary}.")
        offered = record.lines.filter(is_shareable=True)
        shareable = offered if record.is_dry_run else selectors.shareable_photos(record)
        if private := shareable.count():
            self._say(
                f"Kept private, as the source does not say who may see them: {private:,}. "
                "The site does not learn from private photos."
            )
        if record.is_dry_run:
            needed = filesizeformat(bytes_needed)
            free = filesizeformat(shutil.disk_usage(settings.HOME).free)
            self._say(f"Nothing was changed. It needs about {needed} of disk; {free} is free.")
        elif private:
            self._say(f"To share them with all members: tagsite import --share {record.pk}")
        if not record.is_dry_run and (counts[Outcome.ADDED] or counts[Outcome.UPDATED]):
            self._say(f"To undo it: tagsite import --undo {record.pk}")
        return counts[Outcome.FAILED]

    def _list_reasons(self, record: Import) -> None:
        """Name every failure, and the first few files for each other reason."""
        seen: Counter[str] = Counter()
        lines = record.lines.exclude(reason="").only("record", "name", "outcome", "reason")
        for line in lines.exclude(outcome=Outcome.FAILED):
            seen[line.reason] += 1
            if seen[line.reason] <= SHOWN_FOR_EACH_REASON:
                self._say(f"{line.get_outcome_display()}: {line.name}: {line.reason}")
        for reason, count in seen.items():
            if count > SHOWN_FOR_EACH_REASON:
                self._say(f"And {count - SHOWN_FOR_EACH_REASON:,} more: {reason}")
        for line in record.lines.filter(outcome=Outcome.UPDATED)[:SHOWN_FOR_EACH_REASON]:
            self._say(f"Updated: {line.name}: {line.what_changed}")
        for line in lines.filter(outcome=Outcome.FAILED):
            self.stderr.write(clean_line(f"Failed: {line.name}: {line.reason}"))

    def _say(self, text: str) -> None:
        self.stdout.write(clean_line(text))  # A file's name could hold a terminal's escape codes.


def _numbered(number: int) -> Import:
    record = Import.objects.filter(pk=number).first()
    if record is None:
        raise CommandError(f"There is no import number {number}.")
    return record
