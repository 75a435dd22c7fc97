"""The last step of a scan: marking what is missing. Nothing here removes a photo."""

from django.db.models import Exists, OuterRef, Q

from apps.core.batches import batched
from apps.folders.listing import Listing, is_available, is_gone
from apps.photos import writing
from apps.photos.models import Event, LinkedFile, LinkedFolder, Photo, PhotoFile
from apps.photos.writing import Cause

AT_ONCE = 500


def absent_mounts(listing: Listing) -> set[str]:
    earlier = set(listing.folder.mounts) - listing.mounts
    return {each for each in earlier if not is_available(listing.full_path(each))}


def mark_files(listing: Listing, unseen: list[int]) -> None:
    folder = listing.folder
    spared = tuple(f"{each}/" for each in [*absent_mounts(listing), *listing.unreadable])
    for ids in batched(unseen, AT_ONCE):
        links = folder.files.filter(Q(is_missing=False) | Q(file=None), pk__in=ids)
        gone = [
            link.pk
            for link in links.defer("metadata")
            if not link.relative_path.startswith(spared)
            and (link.key < 0 or is_gone(link.full_path))
        ]
        # Asked after the files, so that it holds for the time at which they were looked for.
        listing.check_available()
        folder.files.filter(pk__in=gone, file=None).exclude(problem="").delete()
        folder.files.filter(pk__in=gone).update(is_missing=True, stamp=0, problem="")


def mark_photos(folder: LinkedFolder) -> None:
    """A photo is missing while none of its files can be had."""
    present = PhotoFile.objects.filter(photo=OuterRef("pk")).exclude(link__is_missing=True)
    absent = LinkedFile.objects.filter(folder=folder, is_missing=True).values("file__photo")
    lost = Photo.objects.filter(~Exists(present), pk__in=absent, is_missing=False)
    back = Photo.objects.filter(Exists(present), owner=folder.owner, is_missing=True)
    cause = Cause(Event.Cause.SCAN, folder.owner)
    by_unlinking = back.filter(trashed__in=LinkedFolder.objects.values("trashed"))
    if folder.trashed and not folder.unlinked and back.filter(trashed=folder.trashed).exists():
        # It is the folder that was unlinked, so its missing photos must not expire in the trash.
        unlinked = Photo.objects.filter(~Exists(present), pk__in=absent, trashed=folder.trashed)
        writing.write_all(cause, unlinked, trashed=None)
    writing.write_all(cause, by_unlinking, is_missing=False, trashed=None)
    writing.write_all(cause, back, is_missing=False)
    writing.write_all(cause, lost, is_missing=True)
