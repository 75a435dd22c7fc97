"""Following files that were moved or renamed, within one folder or among those of one owner."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain

from django.db import transaction

from apps.core.batches import batched, update, update_all
from apps.files.headers import Request, look_of, marks_of, read_headers
from apps.folders.listing import File, Listing, is_available, is_gone
from apps.photos.models import LinkedFile, LinkedFolder

AT_ONCE = 500
SAMPLED = 20
# What tells equal copies apart, the surest first. The last pairs any that are left.
TRAITS: list[Callable[[int, str], object]] = [
    lambda inode, _path: inode,
    lambda _inode, path: _name_of(path),
    lambda _inode, _path: None,
]


class Moves:
    def __init__(self, listing: Listing, unseen: list[int]) -> None:
        self.listing, self.folder, self.unseen = listing, listing.folder, unseen
        self.count = 0
        self._folders = LinkedFolder.objects.filter(owner=self.folder.owner).in_bulk()
        self._is_available = cache(is_available)

    def follow(self, directories: Iterable[str]) -> None:
        """Give each new or changed file the row of the file with its content that has left."""
        if not LinkedFile.objects.filter(folder__in=self._folders).exists():
            return
        files = (file for each in directories for file in self.listing.files_in(each) if file.stamp)
        for batch in batched(files, AT_ONCE):
            self._follow(batch)

    def take_rewritten(self, file: File, ending: int, look: int, *, is_dated: bool) -> bool:
        """Find a file that was both moved and saved again, perhaps with other keywords.

        It must have the same size in pixels and date, and two of: a date, its name, its ending.
        """
        name = os.fsencode(_name_of(file.path))
        by_name, by_ending = (self._left.get((look, each), []) for each in (name, ending))
        both = [pk for pk in by_name if pk in by_ending]
        for pk in both + (by_name + by_ending if is_dated else []):
            link = LinkedFile.objects.get(pk=pk)
            if self._is_gone(link, file):
                self._relocate([(link, file)], {})
                return True
        return False

    @cached_property
    def _left(self) -> dict[tuple[int, bytes | int], list[int]]:
        left: dict[tuple[int, bytes | int], list[int]] = defaultdict(list)
        for ids in batched(self.unseen, AT_ONCE):
            links = LinkedFile.objects.filter(pk__in=ids, problem="")
            for pk, look, path, ending in links.values_list("pk", "look", "path", "ending"):
                left[look, bytes(path).rpartition(b"/")[2]].append(pk)
                left[look, ending].append(pk)
        return left

    def _follow(self, files: list[File]) -> None:
        here = {each.key: each for each in self.folder.files.filter(key__in=[f.key for f in files])}
        arrived = defaultdict(list)
        for file in files:
            link = here.get(file.key)
            with suppress(OSError):  # Reading it later reports the cause.
                if link is None or link.own_stamp != file.own_stamp:
                    signature = marks_of(self.listing.full_path(file.path)).signature
                    if link is None or link.signature != signature:
                        arrived[signature].append(file)
        alike = defaultdict(list)
        for link in LinkedFile.objects.filter(signature__in=arrived).order_by("is_missing", "pk"):
            if link.folder_id in self._folders:
                alike[link.signature].append(link)
        self._relocate([pair for s in alike for pair in self._paired(alike[s], arrived[s])], here)

    def _paired(
        self, links: list[LinkedFile], files: list[File]
    ) -> Iterator[tuple[LinkedFile, File]]:
        """Pair equal copies. The row of one whose photo was deleted chooses last."""
        left = {link.pk: link for link in sorted(links, key=lambda link: link.file_id is None)}
        for trait in TRAITS:
            waiting = defaultdict(list)
            for file in reversed(files):
                waiting[trait(file.inode, file.path)].append(file)
            for link in list(left.values()):
                same = waiting[trait(link.inode, link.relative_path)]
                if same and self._has_left(link, same[-1]):
                    yield left.pop(link.pk), same.pop()
            files = sorted(chain.from_iterable(waiting.values()))

    def _has_left(self, link: LinkedFile, file: File) -> bool:
        """Whether the link's file is gone, or another has taken its name."""
        if self._is_gone(link, file):
            return True
        try:
            signature = marks_of(str(link.full_path)).signature
        except OSError:
            return False
        return signature != link.signature and not _is_saved_again(link, signature)

    def _is_gone(self, link: LinkedFile, file: File) -> bool:
        link.folder = folder = self._folders[link.folder_id]
        if folder.unlinked or not self._is_available(folder.path):
            # Its disk may only be unmounted, and this a copy. Linking a folder says otherwise.
            return self.folder.scanned is None or 0 != link.inode == file.inode
        return link.key < 0 or is_gone(link.full_path)

    @transaction.atomic
    def _relocate(self, moved: list[tuple[LinkedFile, File]], here: dict[int, LinkedFile]) -> None:
        """Without its stamp, a file is read in the next step, which tells its photo of the move."""
        # Files can swap names, or take the name of one that turns up elsewhere later. No path has
        # a negative key.
        displaced = [here[file.key].pk for _link, file in moved if file.key in here]
        update(LinkedFile, ["key", "is_missing"], [[-pk, True, pk] for pk in displaced])
        self.unseen += displaced
        for link, file in moved:
            link.folder, link.path, link.key = self.folder, os.fsencode(file.path), file.key
            link.stamp = 0
        update_all([link for link, _file in moved], ["folder", "path", "key", "stamp"])
        self.count += len(moved)


def _name_of(path: str) -> str:
    return path.rpartition("/")[2]


def _is_saved_again(link: LinkedFile, signature: int) -> bool:
    """Whether the new bytes at its path are the same picture, as when a copy was made first."""
    if LinkedFile.objects.filter(signature=signature).exists():
        return False
    [header] = read_headers([Request(str(link.full_path), [])])
    if header.media is None or look_of(header.media) != link.look:
        return False
    return bool(header.media.metadata.taken) or header.marks.ending == link.ending


def has_moved_to(folder: LinkedFolder, root: str) -> bool:
    """Whether most of a sample of the folder's files lie under another root, as they were."""
    sample = folder.files.filter(file__isnull=False).order_by("key")[:SAMPLED]
    same = 0
    for link in sample:
        with suppress(OSError):
            same += marks_of(f"{root}/{link.relative_path}").ending == link.ending
    return 2 * same > len(sample)
