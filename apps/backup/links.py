"""What backup, restore and verify have to say of linked folders, which they only ever read."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from apps.core.commands import with_progress
from apps.core.text import clean_line
from apps.files.local import hash_file
from apps.folders.listing import is_available, stamp_of
from apps.photos.models import LinkedFile, LinkedFolder


@dataclass
class LinkFindings:
    checked: int = 0
    lines: list[str] = field(default_factory=list)
    damaged: int = 0


def not_backed_up() -> Iterator[str]:
    for folder in LinkedFolder.objects.filter(unlinked=None):
        count = folder.files.filter(file__isnull=False).count()
        yield (
            f"The backup does not hold the {count:,} linked files in {folder}, only their tags, "
            "details and previews. Back that folder up yourself."
        )


def out_of_reach() -> Iterator[str]:
    for folder in LinkedFolder.objects.filter(unlinked=None):
        if not is_available(folder.path):
            yield (
                f"The linked folder {folder} is absent or empty. Mount it, or if it has moved, "
                "run `tagsite folder link` on its new place."
            )


def verify_links() -> LinkFindings:
    found = LinkFindings(lines=list(out_of_reach()))
    folders = [f for f in LinkedFolder.objects.filter(unlinked=None) if is_available(f.path)]
    links = LinkedFile.objects.filter(folder__in=folders, file__isnull=False).defer("metadata")
    rows = links.select_related("folder", "file").iterator()
    for link in with_progress(rows, "Checking linked files", links.count()):
        found.checked += 1
        if fault := _fault_of(link):
            found.lines.append(clean_line(f"{fault}: {link.folder}/{link.name} (linked)"))
            found.damaged += fault != "missing"
    return found


def _fault_of(link: LinkedFile) -> str:
    """Other bytes are damage only if no program has written to the file since they were hashed."""
    try:
        path = link.on_disk()
        expected = "" if link.needs_reading or not link.file else link.file.sha256
        is_other = expected and hash_file(path) != expected
        return "damaged" if is_other and stamp_of(path.stat()) == link.own_stamp else ""
    except FileNotFoundError:
        return "missing"
    except OSError:
        return "unreadable"
