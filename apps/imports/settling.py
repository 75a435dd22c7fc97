"""Deciding what a file that has been read means for the collection, and writing that down."""

from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.imports.candidates import digest
from apps.imports.merging import merged_values
from apps.imports.models import Import, Line, Outcome, Source
from apps.imports.options import Options
from apps.imports.reading import Reading
from apps.imports.said import Layer, Said
from apps.photos.models import Photo, Tagging, Visibility
from apps.photos.services import adding
from apps.photos.taggings import store_tags


def deleted_reason() -> str:
    return _("You deleted this photo. Upload it, or import with deleted photos, to have it back.")


@dataclass
class Settler:
    """Call it inside `changing_photos`. For a dry run, roll that transaction back."""

    record: Import
    options: Options
    bytes_needed: int = 0
    replaced: list[str] = field(default_factory=list)  # hashes of originals that were saved again
    _would_add: set[str] = field(default_factory=set)

    def add(self, reading: Reading) -> Line:
        """Settle a file whose place and bytes are both new."""
        said = self._said_of(reading)
        line = self._add(reading, said)
        self._remember(reading, None, line.photo, said, is_applied=True)
        return line

    def settle(self, reading: Reading) -> Line:
        candidate = reading.candidate
        sources = Source.objects.filter(owner=self.record.owner).select_related("photo")
        here = sources.filter(key=candidate.key).first()
        is_same = here is not None and (here.sha256 == reading.sha256 or reading.is_resaved)
        own = here if is_same else None
        known = own or sources.filter(sha256=reading.sha256).first()
        photo = Photo.objects.filter(owner=self.record.owner, sha256=reading.sha256).first()
        photo = photo or (known.photo if known else None)
        said = self._said_of(reading)
        if own is not None and own.undone is None:
            said = said.after(Said.from_json(own.said))

        is_deleted = photo is not None and photo.trashed is not None
        if known is not None and known.photo == photo:
            is_deleted = known.was_deleted
        if is_deleted and not self.options.include_deleted:
            line = candidate.line(Outcome.SKIPPED, deleted_reason())
            # Nothing was applied, so what the file says now is still news if the photo returns.
            said = Said.from_json(own.said) if own else Said({Layer.FILE: said.layers[Layer.FILE]})
        elif photo is None:
            line = self._add(reading, said)
            photo = line.photo
        else:
            line = self._update(reading, photo, own, known, said)
        line.source_before = own.said if own else None
        if here is not None and own is None:
            # Another picture has taken the place. The old one is still remembered by its hash.
            sources.filter(pk=here.pk).update(key=digest(f"{here.key}{here.pk}"))
        self._remember(reading, own, photo, said, is_applied=line.outcome != Outcome.SKIPPED)
        return line

    def _said_of(self, reading: Reading) -> Said:
        said = reading.candidate.said(self.options)
        # The manifest of an export is newer than anything that its files hold.
        is_settled = said.asked and Layer.EXPORT in said.layers
        if not is_settled and any(layer.is_private for layer in reading.layers.values()):
            said = replace(said, asked=Visibility.PRIVATE.value, given=Visibility.PRIVATE.value)
        return replace(said, layers=said.layers | reading.layers)

    def _add(self, reading: Reading, said: Said) -> Line:
        candidate, original = reading.candidate, reading.original
        if original is None or not reading.needs_files:
            raise RefusedError(_("The photo was removed during the import. Import it again."))
        if self.options.dry_run and reading.sha256 in self._would_add:
            return candidate.line(Outcome.KNOWN)
        details = said.details()
        remarks = [original.media.note, details.note, candidate.remark, candidate.unread]
        line = candidate.line(Outcome.ADDED, _joined(remarks), is_shareable=said.may_be_shared)
        copies = 1 if original.media.duration is None else 2  # A video is also kept for playback.
        self.bytes_needed += candidate.entry.size * copies + sum(map(len, original.media.jpegs))
        if self.options.dry_run:
            self._would_add.add(reading.sha256)
        else:
            filename = candidate.filename or candidate.entry.filename
            line.photo = adding.create_photo(
                self.record.owner, original, filename, details, said.given
            )
        return line

    def _update(
        self, reading: Reading, photo: Photo, own: Source | None, known: Source | None, said: Said
    ) -> Line:
        sources = Source.objects.filter(photo=photo)
        others = sources.exclude(key=reading.candidate.key)
        if known is not None and known.undone and known.photo_id == photo.pk:
            # What an undone import said is withdrawn, even if the file has another place now.
            undone = [Said.from_json(source.said) for source in sources.exclude(undone=None)]
            others.exclude(undone=None).delete()
            before, is_own = reduce(Said.beside, undone), True
        elif own is not None and own.photo_id == photo.pk:
            before, is_own = Said.from_json(own.said), True
        else:
            # A photo that came another way has had the keywords in these same bytes already.
            before, is_own = Said({Layer.FILE: said.layers[Layer.FILE]}), False
        elsewhere = [Said.from_json(source.said) for source in others]
        details = said.details()
        values = merged_values(
            photo,
            before.details(),
            details,
            [each.details() for each in elsewhere],
            [each.details() for each in elsewhere if said.supersedes(each)],
            may_remove=is_own,
        )
        if said.asked and said.asked != before.asked:
            values["visibility"] = min(photo.visibility, said.asked, key=Visibility.width)
        is_back = photo.trashed is not None
        if is_back:
            was_given = known is not None and Said.from_json(known.said).given == photo.visibility
            narrower = min(photo.visibility, said.given, key=Visibility.width)
            values["visibility"] = said.given if was_given and known and known.undone else narrower
        changes = write_values(photo, values)
        is_replaced = reading.is_resaved and photo.sha256 != reading.sha256
        more: dict[str, Any] = {"trashed": None, "trashed_by": None} if is_back else {}
        if is_replaced and reading.original and not self.options.dry_run:
            reading.original.adopt()
            more |= reading.original.fields()
            self.replaced.append(photo.sha256)
        outcome = Outcome.UPDATED if changes or is_replaced else Outcome.KNOWN
        outcome = Outcome.ADDED if is_back else outcome
        if outcome != Outcome.KNOWN:
            Photo.objects.filter(pk=photo.pk).update(**more, version=photo.version + 1)
        # An export's data can arrive after its picture, which was kept private for want of it.
        earlier = [*elsewhere, *([before] if is_own else [])]
        was_waiting = bool(earlier) and all(
            each.is_private_unasked and not each.may_be_shared for each in earlier
        )
        remarks = [
            details.note if changes else "",
            reading.candidate.unread,
            reading.candidate.remark if is_back else "",
        ]
        return reading.candidate.line(
            outcome,
            _joined(remarks),
            photo=photo,
            changes=changes,
            is_shareable=said.may_be_shared and (is_back or was_waiting),
        )

    def _remember(
        self,
        reading: Reading,
        own: Source | None,
        photo: Photo | None,
        said: Said,
        *,
        is_applied: bool,
    ) -> None:
        candidate = reading.candidate
        if self.options.dry_run:
            return
        source = own or Source(owner=self.record.owner, key=candidate.key)
        # With no fingerprint the file is read again next time, when more may be applied.
        is_whole = is_applied and not candidate.unread
        source.fingerprint = candidate.fingerprint(self.options) if is_whole else ""
        if is_applied or own is None:
            source.sha256, source.look, source.said = reading.sha256, reading.look, said.to_json()
        source.photo, source.undone = photo, None
        source.save()


def _joined(remarks: list[str]) -> str:
    return " ".join(filter(None, remarks))


def write_values(photo: Photo, values: dict[str, Any]) -> dict[str, list[Any]]:
    """Store the values, and return those that changed as [before, after]."""
    tags_before, tags = photo.tag_names, values.pop("tags")
    changes = {
        name: [getattr(photo, name), value]
        for name, value in values.items()
        if getattr(photo, name) != value
    }
    if changes:
        Photo.objects.filter(pk=photo.pk).update(**{name: values[name] for name in changes})
    if store_tags(photo, tags):
        stored = Tagging.objects.filter(photo=photo).values_list("tag__name", flat=True)
        changes["tags"] = [tags_before, list(stored)]
    return changes
