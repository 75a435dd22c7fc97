"""Photos of several files: finding a new file's photo, and joining and splitting by hand.

File rows are moved and never made anew, since a linked folder refers to them. A model of a higher
app that refers to a photo because of one of its files has `follow_files`, to move with it.
"""

from collections.abc import Collection
from functools import partial, reduce
from itertools import chain
from typing import Any

from django.apps import apps
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import ConflictError, NotAllowedError, RefusedError
from apps.files import isolation, shots
from apps.files.formats import RAW_TYPE
from apps.files.local import on_disk
from apps.files.media import Media, read_header
from apps.photos import renditions, writing
from apps.photos.access import narrower
from apps.photos.details import joined_paths
from apps.photos.fields import DETAILS
from apps.photos.models import Event, LinkedFile, Photo, PhotoFile
from apps.photos.services import trash
from apps.photos.services.editing import read_editable
from apps.photos.tags import clean_tags, distinct
from apps.photos.writing import VERDICTS, Cause, Values, changing_photos

Role = PhotoFile.Role
MOST_FILES = 20
MERGED = [*DETAILS, *VERDICTS, "tags", "keyword_paths", "files"]
# Which file is the main one: a picture before a RAW, and that before a video.
RANKS = {shots.MAIN: 0, shots.RAW: 1, shots.MOTION: 2}


def partner_of(owner: Member, file: PhotoFile, near: Q) -> Photo | None:
    """Return the photo whose shot a new file is part of.

    Where only a name speaks for it, the photo must be among those that came from `near` the file.
    """
    if not shots.may_be_paired(file):
        return None
    alike = Q(stem=file.stem)
    if file.content_id:
        alike |= Q(content_id=file.content_id, content_id__gt="")
    mains = PhotoFile.objects.filter(alike, role=Role.MAIN, stays_apart=False, is_linked=False)
    # Thousands of pictures can have one name, and no two of them are a shot.
    is_picture = Q(media_type__in=shots.CAMERA_PICTURES)
    is_part = Q(media_type=RAW_TYPE) | Q(media_type__startswith="video/")
    mains = mains.filter(is_part if shots.role_of(file) == shots.MAIN else is_picture)
    found = mains.select_related("photo").order_by("-pk")
    # The owner is compared here, so that the database starts from the few files of this name.
    own = (each for each in found if each.photo.owner_id == owner.pk and not each.photo.trashed)
    for main in sorted(own, key=lambda each: each.stem != file.stem):
        still, part = sorted([main, file], key=rank_of)
        if not shots.belongs_to(part, still):
            continue
        is_full = PhotoFile.objects.filter(photo=still.photo_id, role=shots.role_of(part)).exists()
        is_near = Photo.objects.filter(near, pk=main.photo_id)
        if not is_full and (shots.is_sure(part, still) or is_near.exists()):
            return main.photo
    return None


def rank_of(file: PhotoFile) -> int:
    return RANKS[shots.role_of(file)]


def place(photo: Photo, file: PhotoFile) -> bool:
    """Save a file as one of the photo's, and return whether it has become the main one."""
    files = list(photo.files.all())
    main = next(each for each in files if each.role == Role.MAIN)
    is_main = rank_of(file) < rank_of(main)
    still, part = (file, main) if is_main else (main, file)
    role = shots.role_of(part)
    is_second_clip = role == Role.MOTION and any(each.role == role for each in files)
    part.role = Role.OTHER if role == shots.role_of(still) or is_second_clip else role
    part.role = Role.OTHER if part.role == Role.MAIN else part.role
    still.role, file.photo = Role.MAIN, photo
    part.save()
    still.save()
    delete_previews_later(part.sha256)
    return is_main


def delete_previews_later(key: str) -> None:
    """Only a main file has previews, but a file is decoded before its role is known."""
    transaction.on_commit(partial(_delete_previews, key))


def columns_of(file: PhotoFile, media: Media) -> dict[str, Any]:
    """Return the columns of a photo that follow from its main file."""
    return {
        "filename": file.filename,
        "rendition_key": "" if file.is_linked else file.sha256,
        "media_type": media.media_type,
        "width": media.size[0],
        "height": media.size[1],
        "turn": media.turn,
        "duration": media.duration,
        "note": media.note,
    }


def join_photos(
    *, actor: Member, photos: Collection[int], cause: Event.Cause = Event.Cause.EDIT
) -> Photo:
    """Make one photo of several. The one with the best main file stays, and gains all the rest."""
    if not 2 <= len(set(photos)) <= MOST_FILES:
        raise RefusedError(_("Choose between 2 and %d photos to join.") % MOST_FILES)
    with changing_photos():
        before = read_editable(actor, set(photos), MERGED)
        if {values["owner"] for values in before.values()} != {actor.pk}:
            # All but one of them end for good, as if they were purged.
            raise NotAllowedError(_("Only their owner can join photos."))
        files = list(PhotoFile.objects.filter(photo__in=before).order_by("pk"))
        if len(files) > MOST_FILES:
            raise RefusedError(_("A photo can have at most %d files.") % MOST_FILES)
        photo = min((each for each in files if each.role == Role.MAIN), key=rank_of).photo
        others = sorted(before.keys() - {photo.pk})
        for file in (each for each in files if each.photo_id != photo.pk):
            _follow(file, photo)
            if file.role == Role.COPY:
                PhotoFile.objects.filter(pk=file.pk).update(photo=photo)
            else:
                place(photo, file)
        merged = _merged([before[pk] for pk in (photo.pk, *others)])
        wanted = {pk: {"trashed": writing.now()} for pk in others}
        writing.write(Cause(cause, actor), before, {photo.pk: merged | _names(photo), **wanted})
        transaction.on_commit(partial(renditions.delete_unused, trash.delete_rows(others)))
    return Photo.objects.get(pk=photo.pk)


def split_photo(*, actor: Member, photo: Photo, file: int | None = None) -> list[Photo]:
    """Make a photo of one file, or of each but the main one. Each keeps the tags and details."""
    read_editable(actor, [photo.pk], [])
    parts = photo.shot_files[1:]
    leaving = [each for each in parts if file in (None, each.pk)]
    if not leaving:
        raise RefusedError(_("The photo has no such file besides its main one."))
    prepared = [(each, prepare(each)) for each in leaving]
    cause = Cause(Event.Cause.EDIT, actor)
    with changing_photos():
        read_editable(actor, [photo.pk], [])
        rows = photo.files.filter(pk__in=[each.pk for each in leaving])
        if rows.update(stays_apart=True) < len(leaving):
            raise ConflictError(_("The file has been split off already."))
        return [split_off(cause, each, columns) for each, columns in prepared]


def prepare(file: PhotoFile) -> dict[str, Any]:
    """Decode a file that is to be a main one, before `changing_photos`. Return `columns_of` it."""
    with file.reading() as opened, on_disk(opened) as path:
        if file.is_linked:
            return columns_of(file, isolation.run(read_header, path))
        turn = renditions.turn_of(file.sha256)
        return columns_of(file, renditions.make_renditions(file.sha256, path, turn))


def split_off(cause: Cause, file: PhotoFile, columns: dict[str, Any]) -> Photo:
    """Give a file that is not a main one a copy of its photo, inside `changing_photos`."""
    old, new = (Photo.objects.get(pk=file.photo_id) for _each in range(2))
    before = writing.read(Photo.objects.filter(pk=old.pk), ["files"])
    for name, value in (columns | {"pk": None, "version": 1, "is_missing": False}).items():
        setattr(new, name, value)
    new.tag_names = old.tag_names
    writing.create(cause, [new])
    _follow(file, new)
    PhotoFile.objects.filter(pk=file.pk).update(photo=new, role=Role.MAIN)
    LinkedFile.objects.filter(file=file).update(needs_reading=True)  # for its previews
    writing.write(cause, before, {old.pk: _names(old)})
    return new


def make_main(cause: Cause, file: PhotoFile, columns: dict[str, Any]) -> None:
    """Show a photo by another of its files, inside `changing_photos`."""
    old = PhotoFile.objects.get(photo=file.photo_id, role=Role.MAIN)
    PhotoFile.objects.filter(pk=old.pk).update(role=Role.OTHER)
    PhotoFile.objects.filter(pk=file.pk).update(role=Role.MAIN)
    writing.write_one(cause, file.photo_id, **columns)


def keep_apart(*, actor: Member, photos: Collection[int]) -> None:
    """Never offer to join these photos, nor join a new file to them."""
    with changing_photos():
        read_editable(actor, set(photos), [])
        PhotoFile.objects.filter(photo__in=photos, role=Role.MAIN).update(stays_apart=True)


def _names(photo: Photo) -> Values:
    return {"files": writing.read(Photo.objects.filter(pk=photo.pk), ["files"])[photo.pk]["files"]}


def _merged(photos: list[Values]) -> Values:
    """The first photo's details lead. Words that would be lost are added to the description."""

    def every(name: str) -> list[Any]:
        return [each[name] for each in photos if each[name]]

    merged = {name: reduce(each.joined, every(name), each.empty) for name, each in DETAILS.items()}
    worded = ("title", "creator", "copyright")
    others = [text for name in worded for text in every(name) if text != merged[name]]
    description = "\n\n".join(dict.fromkeys([*every("description"), *others]))
    merged["description"] = DETAILS["description"].clean(description)
    merged["rating"] = max(each["rating"] for each in photos)
    merged["tags"] = clean_tags(distinct(chain.from_iterable(every("tags"))))
    merged["keyword_paths"] = []
    for paths in every("keyword_paths"):
        merged["keyword_paths"] = joined_paths(merged["keyword_paths"], paths)
    confirmed = distinct(chain.from_iterable(every("confirmed_tags")))
    rejected = [
        key for key in distinct(chain.from_iterable(every("rejected_tags"))) if key not in confirmed
    ]
    merged |= {"confirmed_tags": confirmed, "rejected_tags": rejected}
    return merged | {"visibility": narrower(*every("visibility"))}


def _follow(file: PhotoFile, photo: Photo) -> None:
    for model in apps.get_models():
        if hasattr(model, "follow_files"):
            model.follow_files(file, photo)


def _delete_previews(key: str) -> None:
    if key and not Photo.objects.filter(rendition_key=key).exists():
        for name in renditions.derived_paths(key):
            default_storage.delete(name)
