"""A scan, step by step. It only reads the folder, and may be cut off at any point."""

from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.core.locks import exclusively
from apps.core.text import clean_line
from apps.files.names import readable
from apps.folders import missing
from apps.folders.listing import Listing
from apps.folders.moves import Moves
from apps.folders.reading import Reader
from apps.folders.survey import survey
from apps.folders.writer import ScanWriter
from apps.photos.models import LinkedFolder

NOTES_KEPT = 50


def working_on_folders(*, wait: bool = True) -> AbstractContextManager[None]:
    """One lock for all folders, since a file can move from one to another."""
    return exclusively("folders", wait=wait)


class FolderScan:
    """Run `steps` inside `working_on_folders`. A scan that is started again goes on from there."""

    def __init__(self, folder: LinkedFolder) -> None:
        self.folder = folder
        self.counts: Counter[str] = Counter()
        self.is_whole = False

    def steps(self) -> Generator[tuple[int, int], None, None]:
        """Yield how many of the new and changed files have been read, and how many there are."""
        folder = self.folder
        try:
            yield from self._steps(Listing(folder))
        except RefusedError as error:
            folder.problem = str(error)
        folder.save(update_fields=["problem", "scanned", "notes", "mounts", "companions"])

    def _steps(self, listing: Listing) -> Iterator[tuple[int, int]]:
        folder, done = self.folder, 0
        listing.check_available()
        LinkedFolder.objects.filter(pk=folder.pk).exclude(problem="").update(problem="")
        found = survey(listing)
        moves = Moves(listing, found.unseen)
        moves.follow(found.directories)
        reader, writer = Reader(listing, found), ScanWriter(listing, moves)
        for batch in reader.batches():
            writer.write(batch)
            done += len(batch)
            yield done, max(done, found.changed)
        listing.check_available()
        missing.mark_files(listing, moves.unseen)
        missing.mark_photos(folder)
        absent = missing.absent_mounts(listing)
        self.counts = writer.counts + Counter(moved=moves.count)
        self.is_whole = not (listing.unreadable or absent)
        notes = [*_notes_on(listing, absent), *reader.notes]
        folder.notes = [clean_line(readable(note)) for note in notes[:NOTES_KEPT]]
        folder.mounts, folder.companions = sorted(listing.mounts | absent), found.companions
        folder.problem, folder.scanned = "", timezone.now()


def _notes_on(listing: Listing, absent_mounts: set[str]) -> Iterator[str]:
    for name in sorted(absent_mounts):
        yield _("%s: nothing is mounted here, so its photos were left as they are.") % name
    for name, cause in listing.unreadable.items():
        yield _("%(name)s: it cannot be listed: %(cause)s.") % {"name": name or ".", "cause": cause}
    if links := listing.symbolic_links:
        message = _("Symbolic links that were not followed: %(count)d, starting with “%(name)s”.")
        yield message % {"count": len(links), "name": min(links)}
