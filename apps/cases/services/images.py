"""Case images. Only pixels and the allowed fields are kept: never the file or its name."""

import copy
import uuid
from collections.abc import Sequence
from functools import partial
from typing import IO, Any

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.cases import scans
from apps.cases.models import Access, Action, Case, CaseImage
from apps.cases.services.access import changing, require
from apps.core.errors import ConflictError, RefusedError
from apps.files.scans import read_scan
from tagsite.methods.ontology.visual import SCALES


def add_image(*, actor: Member, case: Case, file: IO[bytes]) -> tuple[CaseImage, bool]:
    """Return the image, which is the actor's alone for now, and whether it is new to the case."""
    require(actor, case.base, Access.WRITE)
    scan = read_scan(file)
    fingerprint = scans.fingerprint(scan)
    if same := case.images.visible_to(actor).filter(fingerprint=fingerprint).first():
        return same, False
    image = CaseImage(case=case, uploader=actor, fingerprint=fingerprint, fields=scan.fields)
    image.height, image.width = scan.pixels.shape[:2]
    image.window = list(scan.window)
    try:
        scans.store(image, scan)
        image.save()
    except BaseException:
        scans.remove_files(image)
        raise
    return image, True


def confirm_image(*, actor: Member, image: CaseImage) -> None:
    """Show an image to the base's members. Only its uploader can have got this far."""
    with changing(actor, image.case.base):
        _reload(actor, image)
        if not image.confirmed:
            image.confirmed = True
            _save(actor, image, Action.ADD_IMAGE)


def mark_image(*, actor: Member, image: CaseImage, **marks: Any) -> None:
    """Set the `region`, or `levels` by scale, which then teach the classifiers. None clears."""
    levels, tops = marks.get("levels", {}), {scale.name: scale.levels for scale in SCALES}
    for name, level in levels.items():
        if name not in tops or not (level is None or 1 <= level <= tops[name]):
            scales = ", ".join(f"{name} (1–{top})" for name, top in tops.items())
            raise RefusedError(_("The scales and their levels are: %(all)s.") % {"all": scales})
    with changing(actor, image.case.base):
        _reload(actor, image)
        if region := marks.get("region", image.region):
            region = scans.area_within(region, image.width, image.height, scans.SMALLEST_REGION)
        chosen = {name: level for name, level in (image.set_levels | levels).items() if level}
        if (region, chosen) != (image.region, image.set_levels):
            image.measures = image.measures if region == image.region else None
            image.region, image.set_levels = region, chosen
            _save(actor, image, Action.EDIT_IMAGE)


def black_out(*, actor: Member, image: CaseImage, area: Sequence[int]) -> None:
    """Overwrite an area for good: the files that held it are deleted."""
    require(actor, image.case.base, Access.WRITE)
    x, y, width, height = scans.area_within(area, image.width, image.height)
    scan = scans.load(image)
    scan.pixels[y : y + height, x : x + width] = 0
    old, new = copy.copy(image), CaseImage(file_id=uuid.uuid4())
    try:
        scans.store(new, scan)
        with changing(actor, image.case.base):
            _reload(actor, image)
            if image.file_id != old.file_id:
                raise ConflictError(_("The image changed meanwhile. Mark the area again."))
            image.file_id, image.measures = new.file_id, None
            _save(actor, image, Action.BLACK_OUT)
    except BaseException:
        scans.remove_files(new)
        raise
    scans.remove_files(old)


def delete_image(*, actor: Member, image: CaseImage) -> None:
    with changing(actor, image.case.base):
        _reload(actor, image)
        _save(actor, image, Action.DELETE_IMAGE)
        discard(CaseImage.objects.filter(pk=image.pk))


def discard(images: QuerySet[CaseImage]) -> None:
    for image in images.only("file_id"):
        transaction.on_commit(partial(scans.remove_files, image))
    images.delete()


def _reload(actor: Member, image: CaseImage) -> None:
    fresh = get_object_or_404(CaseImage.objects.visible_to(actor), pk=image.pk)
    for name in ("confirmed", "file_id", "region", "measures", "set_levels", "version"):
        setattr(image, name, getattr(fresh, name))


def _save(actor: Member, image: CaseImage, action: Action) -> None:
    image.version += 1
    image.save()
    if image.confirmed:
        image.case.history.create(author=actor, action=action)
