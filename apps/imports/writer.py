"""Deciding what a file that has been read means for the collection, and writing that down."""

from dataclasses import dataclass, field, replace
from functools import reduce

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.imports.candidates import READER_VERSION, digest
from apps.imports.merging import merged_values
from apps.imports.metadata import Layer, SourceMetadata
from apps.imports.models import Import, KnownFile, Line, Outcome
from apps.imports.options import Options
from apps.imports.reading import Reading
from apps.photos import writing
from apps.photos.access import Visibility, narrower
from apps.photos.fields import DETAILS
from apps.photos.models import Photo
from apps.photos.services import adding

REPORTED = {*DETAILS, "tags", "keyword_paths", "visibility"}


def deleted_reason() -> str:
    return _("You deleted this photo. Upload it, or import with deleted photos, to have it back.")


@dataclass
class ImportWriter:
    """Call it inside `changing_photos`. For a dry run, roll that transaction back."""

    record: Import
    options: Options
    bytes_needed: int = 0
    replaced: list[str] = field(default_factory=list)  # hashes of originals that were saved again
    _would_add: set[str] = field(default_factory=set)

    def add(self, reading: Reading) -> Line:
        """Settle a file whose place and bytes are both new."""
        metadata = self._metadata_of(reading)
        line = self._add(reading, metadata)
        self._remember(reading, None, line.photo, metadata, is_applied=True)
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
        if self.options.dry_run and reading.sha256 in self._would_add:
            return candidate.line(Outcome.KNOWN)
        details = metadata.details()
        remarks = [original.media.note, details.note, candidate.remark, candidate.unread]
        line = candidate.line(Outcome.ADDED, _joined(remarks), is_shareable=metadata.may_be_shared)
        copies = 1 if original.media.duration is None else 2  # A video is also kept for playback.
        self.bytes_needed += candidate.entry.size * copies + sum(map(len, original.media.jpegs))
        if self.options.dry_run:
            self._would_add.add(reading.sha256)
        else:
            filename = candidate.filename or candidate.entry.filename
            cause = self.record.cause
            line.photo = adding.create_photo(cause, original, filename, details, metadata.given)
        return line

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
        if known is not None and known.undone and known.photo_id == photo.pk:
            # What an undone import said is withdrawn, even if the file has another place now.
            undone = [source.remembered for source in sources.exclude(undone=None)]
            others.exclude(undone=None).delete()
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
        is_replaced = reading.is_resaved and photo.main_file.sha256 != reading.sha256
        if is_replaced and reading.original and not self.options.dry_run:
            self.replaced.append(photo.main_file.sha256)
            photo.main_file.delete()
            reading.original.attach_to(photo)
            values |= reading.original.fields()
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


def _joined(remarks: list[str]) -> str:
    return " ".join(filter(None, remarks))
