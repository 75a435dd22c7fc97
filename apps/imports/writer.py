"""Deciding what a file that has been read means for the collection, and writing that down."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files import shots
from apps.imports.candidates import READER_VERSION, digest
from apps.imports.merging import merged_values
from apps.imports.metadata import Layer, SourceMetadata
from apps.imports.models import Import, KnownFile, Line, Outcome
from apps.imports.options import Options
from apps.imports.reading import Reading
from apps.imports.shots import is_of_deleted_photo, photo_for
from apps.photos import linked_twins, writing
from apps.photos.access import Visibility, narrower
from apps.photos.details import Details
from apps.photos.fields import DETAILS
from apps.photos.models import Event, Photo, PhotoFile
from apps.photos.services import adding
from apps.photos.services.shots import RANKS, columns_of, delete_previews_later, rank_of
from apps.photos.writing import Values

REPORTED = {*DETAILS, "tags", "keyword_paths", "visibility", "files"}


def deleted_reason() -> str:
    return _("You deleted this photo. Upload it, or import with deleted photos, to have it back.")


@dataclass
class ImportWriter:
    """Call it inside `changing_photos`. For a dry run, roll that transaction back."""

    record: Import
    options: Options
    bytes_needed: int = 0
    replaced: list[str] = field(default_factory=list)  # hashes of originals that were saved again
    # What a dry run would have added, by stem and role.
    _would_add: dict[tuple[str, str], list[PhotoFile]] = field(
        default_factory=lambda: defaultdict(list)
    )
    _would_store: set[str] = field(default_factory=set)

    def add(self, reading: Reading) -> Line:
        """Settle a file whose place and bytes are both new."""
        metadata = self._metadata_of(reading)
        line = self._add(reading, metadata)
        self._remember(
            reading, None, line.photo, metadata, is_applied=line.outcome != Outcome.SKIPPED
        )
        return line

    def settle(self, reading: Reading) -> Line:
        candidate = reading.candidate
        sources = KnownFile.objects.filter(owner=self.record.owner).select_related("photo")
        here = sources.filter(key=candidate.key).first()
        is_same = here is not None and (here.sha256 == reading.sha256 or reading.is_resaved)
        own = here if is_same else None
        known = own or sources.filter(sha256=reading.sha256).first()
        photo = Photo.objects.filter(owner=self.record.owner).with_file(reading.sha256).first()
        photo = photo or (known.photo if known else None)
        metadata = self._metadata_of(reading)
        if own is not None and own.undone is None:
            metadata = metadata.after(own.remembered)

        is_deleted = photo is not None and photo.trashed is not None
        if known is not None and known.photo == photo:
            is_deleted = known.was_deleted
        if is_deleted and not self.options.include_deleted:
            line = candidate.line(Outcome.SKIPPED, deleted_reason())
            # Nothing was applied, so what the file says now is still news if the photo returns.
            of_the_file = SourceMetadata({Layer.FILE: metadata.layers[Layer.FILE]})
            metadata = own.remembered if own else of_the_file
        elif photo is None:
            line = self._add(reading, metadata)
            photo = line.photo
        else:
            line = self._update(reading, photo, own, known, metadata)
        line.source_before = own.metadata if own else None
        if here is not None and own is None:
            # Another picture has taken the place. The old one is still remembered by its hash.
            sources.filter(pk=here.pk).update(key=digest(f"{here.key}{here.pk}"))
        self._remember(reading, own, photo, metadata, is_applied=line.outcome != Outcome.SKIPPED)
        return line

    def _metadata_of(self, reading: Reading) -> SourceMetadata:
        metadata = reading.candidate.metadata(self.options)
        # The manifest of an export is newer than anything that its files hold.
        is_settled = metadata.asked and Layer.EXPORT in metadata.layers
        if not is_settled and any(layer.is_private for layer in reading.layers.values()):
            private = Visibility.PRIVATE.value
            metadata = replace(metadata, asked=private, given=private)
        return replace(metadata, layers=metadata.layers | reading.layers)

    def _add(self, reading: Reading, metadata: SourceMetadata) -> Line:
        candidate, original = reading.candidate, reading.original
        if original is None or not reading.needs_files:
            raise RefusedError(_("The photo was removed during the import. Import it again."))
        if self.options.dry_run and reading.sha256 in self._would_store:
            return candidate.line(Outcome.KNOWN)
        file = original.file_named(candidate.filename or candidate.entry.filename)
        if not self.options.include_deleted and is_of_deleted_photo(self.record, reading, file):
            return candidate.line(Outcome.SKIPPED, deleted_reason())
        details = metadata.details()
        remarks = [original.media.note, details.note, candidate.remark, candidate.unread]
        line = candidate.line(Outcome.ADDED, _joined(remarks), is_shareable=metadata.may_be_shared)
        copies = 2 if file.playback else 1  # A video is also kept for playback.
        self.bytes_needed += candidate.entry.size * copies + sum(map(len, original.media.jpegs))
        if photo := photo_for(self.record, reading, file):
            self._add_to_shot(line, photo, original, file, metadata)
        elif self.options.dry_run:
            self._pretend_to_add(line, file)
        else:
            cause = self.record.cause
            line.photo = adding.create_photo(cause, original, file, details, metadata.given)
        if self.options.dry_run:
            self._would_store.add(reading.sha256)
        return line

    def _pretend_to_add(self, line: Line, file: PhotoFile) -> None:
        role = shots.role_of(file)
        alike = (self._would_add[file.stem, each] for each in RANKS if each != role)
        pairs = (sorted([file, other], key=rank_of) for other in chain.from_iterable(alike))
        if any(shots.belongs_to(part, still) for still, part in pairs):
            line.reason, line.is_shareable = _joined([_joining_remark(), line.reason]), False
        self._would_add[file.stem, role].append(file)

    def _add_to_shot(
        self,
        line: Line,
        photo: Photo,
        original: adding.Original,
        file: PhotoFile,
        metadata: SourceMetadata,
    ) -> None:
        """Where two files differ, the one with more behind it leads, and else the picture."""
        sources = [source.remembered for source in KnownFile.objects.filter(photo=photo)]
        leads = rank_of(file) < rank_of(photo.main_file)
        weaker = (each for each in sources if leads or not each.supersedes(metadata))
        superseded = [each.details() for each in weaker if metadata.supersedes(each)]
        sides = SourceMetadata().details(), metadata.details(), [s.details() for s in sources]
        values = merged_values(photo, *sides, superseded, may_remove=False)
        values["people"] = _with_new_people(photo.people, *sides[1:])
        # A Takeout repeats the clip that is inside a motion photo, and that shows nothing new.
        is_inside = photo.main_file.plays and not photo.is_video
        if not (is_inside and shots.role_of(file) == shots.MOTION and metadata.may_be_shared):
            values["visibility"] = narrower(photo.visibility, metadata.given)
        if self.options.dry_run:
            changes = {"files": [[], [file.filename]]}
        else:
            changes = adding.add_to_shot(self.record.cause, photo, original, file, values).changes
        first = Event.objects.filter(photo=photo).order_by("pk").values_list("cause", "number")
        if first.first() != (Event.Cause.IMPORT, self.record.pk):
            # Whether it may be shared was settled when the photo came.
            line.outcome, line.is_shareable = Outcome.UPDATED, False
            line.changes = {name: sides for name, sides in changes.items() if name in REPORTED}
        line.photo, line.reason = photo, _joined([_joining_remark(), line.reason])

    def _replace_file(self, photo: Photo, old: PhotoFile, original: adding.Original) -> Values:
        """Return the photo's columns that change with it."""
        self.replaced.append(old.sha256)
        original.secure()
        new = original.file_named(old.filename)
        new.pk, new.photo, new.role, new.stays_apart = old.pk, photo, old.role, old.stays_apart
        new.save()
        if new.role == PhotoFile.Role.MAIN:
            return columns_of(new, original.media)
        delete_previews_later(new.sha256)
        return {}

    def _update(
        self,
        reading: Reading,
        photo: Photo,
        own: KnownFile | None,
        known: KnownFile | None,
        metadata: SourceMetadata,
    ) -> Line:
        sources = KnownFile.objects.filter(photo=photo)
        others = sources.exclude(key=reading.candidate.key)
        files = {file.sha256: file for file in photo.all_files if not file.is_linked}
        if known is not None and known.undone and known.photo_id == photo.pk:
            # What an undone import said is withdrawn, even if the file has another place now.
            withdrawn = sources.exclude(undone=None)
            withdrawn = withdrawn.exclude(sha256__in=files.keys() - {known.sha256})
            undone = [source.remembered for source in withdrawn]
            withdrawn.exclude(key=reading.candidate.key).delete()
            before, is_own = reduce(SourceMetadata.beside, undone), True
        elif own is not None and own.photo_id == photo.pk:
            before, is_own = own.remembered, True
        else:
            # A photo that came another way has had the keywords in these same bytes already.
            before, is_own = SourceMetadata({Layer.FILE: metadata.layers[Layer.FILE]}), False
        elsewhere = [source.remembered for source in others]
        details = metadata.details()
        sides = before.details(), details, [each.details() for each in elsewhere]
        superseded = [each.details() for each in elsewhere if metadata.supersedes(each)]
        values = merged_values(photo, *sides, superseded, may_remove=is_own)
        if metadata.asked and metadata.asked != before.asked:
            values["visibility"] = narrower(photo.visibility, metadata.asked)
        is_back = photo.trashed is not None
        if is_back:
            was_given = known is not None and known.remembered.given == photo.visibility
            is_as_given = was_given and known and known.undone
            narrowest = narrower(photo.visibility, metadata.given)
            values["visibility"] = metadata.given if is_as_given else narrowest
        is_replaced = reading.is_resaved and reading.sha256 not in files
        if is_replaced and reading.original and not self.options.dry_run:
            kind = reading.original.media.media_type
            alike = (each for each in files.values() if each.media_type == kind)
            old = files.get(own.sha256 if own else "") or next(alike, photo.main_file)
            values |= self._replace_file(photo, old, reading.original)
        if not self.options.dry_run:
            linked_twins.keep_copy(photo, reading.sha256, reading.path)
        event = writing.write_one(self.record.cause, photo.pk, **values, trashed=None)
        written = event.changes if event else {}
        changes = {name: sides for name, sides in written.items() if name in REPORTED}
        outcome = Outcome.UPDATED if changes or is_replaced else Outcome.KNOWN
        outcome = Outcome.ADDED if is_back else outcome
        # An export's data can arrive after its picture, which was kept private for want of it.
        earlier = [*elsewhere, *([before] if is_own else [])]
        waiting = [each.is_private_unasked and not each.may_be_shared for each in earlier]
        was_waiting = bool(waiting) and all(waiting)
        candidate = reading.candidate
        remarks = [details.note * bool(changes), candidate.unread, candidate.remark * is_back]
        line = candidate.line(outcome, _joined(remarks), photo=photo, changes=changes)
        line.is_shareable = metadata.may_be_shared and (is_back or was_waiting)
        return line

    def _remember(
        self,
        reading: Reading,
        own: KnownFile | None,
        photo: Photo | None,
        metadata: SourceMetadata,
        *,
        is_applied: bool,
    ) -> None:
        candidate = reading.candidate
        if self.options.dry_run:
            return
        source = own or KnownFile(owner=self.record.owner, key=candidate.key)
        # With no fingerprint the file is read again next time, when more may be applied.
        is_whole = is_applied and not candidate.unread
        source.fingerprint = candidate.fingerprint(self.options) if is_whole else ""
        if is_applied or own is None:
            source.sha256, source.look = reading.sha256, reading.look
            source.metadata = metadata.to_json() | {"reader": READER_VERSION}
        source.photo, source.undone = photo, None
        source.save()


def _with_new_people(current: str, new: Details, earlier: list[Details]) -> str:
    """Whom another file has named, and the photo lacks, was taken off."""
    people = DETAILS["people"]
    named = {name for each in earlier for name in people.parts(each.fields["people"])}
    news = [name for name in people.parts(new.fields["people"]) if name not in named]
    return people.joined(current, ";".join(news))


def _joining_remark() -> str:
    return _("It is one photo with another file of the same shot.")


def _joined(remarks: list[str]) -> str:
    return " ".join(filter(None, remarks))
