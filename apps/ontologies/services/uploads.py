"""A file sent through a page or REST. A worker reads it, as a large one takes a while."""

import zlib
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.accounts.models import Member
from apps.core.errors import ConflictError, RefusedError
from apps.jobs.registry import Queue, task
from apps.jobs.services import enqueue
from apps.ontologies import formats
from apps.ontologies.models import Ontology, Stage, Upload
from apps.ontologies.records import Document
from apps.ontologies.services import releases
from apps.ontologies.services.changes import require_curator


def receive(*, actor: Member, slug: str, file: UploadedFile) -> Upload:
    """Queue a file to become a new ontology."""
    releases.check_new_ontology(actor, slug)
    return _queued(actor, slug, None, file)


def receive_release(*, actor: Member, ontology: Ontology, file: UploadedFile) -> Upload:
    """Queue a file to be compared. It then waits, with its preview, for `accept`."""
    require_curator(actor, ontology)
    return _queued(actor, ontology.slug, ontology, file)


def _queued(actor: Member, slug: str, ontology: Ontology | None, file: UploadedFile) -> Upload:
    data = zlib.compress(formats.within_limit(file), level=1)
    with transaction.atomic():
        upload = Upload.objects.create(
            slug=slug, ontology=ontology, author=actor, filename=file.name or "", data=data
        )
        enqueue(process, owner=actor, upload_id=upload.pk)
    return upload


@transaction.atomic
def accept(*, actor: Member, upload: Upload) -> None:
    """Load a previewed release. If the ontology has changed since, it is previewed again."""
    previewed = Upload.objects.filter(pk=upload.pk, stage=Stage.PREVIEWED)
    if upload.ontology:
        require_curator(actor, upload.ontology)
    if not previewed.update(stage=Stage.LOADING, problem=""):
        raise ConflictError(_("Only a release whose preview is ready can be loaded."))
    upload.stage = Stage.LOADING
    enqueue(process, owner=actor, upload_id=upload.pk)


def discard(*, upload: Upload) -> None:
    if not Upload.objects.filter(pk=upload.pk).exclude(stage=Stage.LOADING).delete()[0]:
        raise ConflictError(_("The release is being loaded. Revert it in the history afterwards."))


def _give_up(upload_id: int) -> None:
    Upload.objects.filter(pk=upload_id, stage__in=[Stage.READING, Stage.LOADING]).update(
        stage=Stage.REFUSED,
        problem=_(
            "The job that read this file failed, and nothing was changed. "
            "The list of jobs has the cause. Send the file again once that is mended."
        ),
        data=b"",
    )


@task("ontologies.upload", gettext_lazy("Read an ontology"), Queue.BULK, on_failure=_give_up)
def process(upload_id: int) -> None:
    upload = Upload.objects.filter(pk=upload_id).first()
    if upload is None or not upload.is_busy:
        return
    try:
        document = formats.read(zlib.decompress(upload.data))
        if upload.ontology:
            _advance_release(upload, releases.plan_release(upload.ontology, document))
        else:
            _create(upload, document)
    except RefusedError as error:
        _update(upload, stage=Stage.REFUSED, problem=str(error), data=b"")


@transaction.atomic
def _create(upload: Upload, document: Document) -> None:
    # The row is gone if its author cancelled meanwhile.
    if _update(upload, stage=Stage.LOADED, data=b""):
        made = releases.create_ontology(actor=upload.author, slug=upload.slug, document=document)
        _update(upload, ontology=made)


def _advance_release(upload: Upload, release: releases.Release) -> None:
    is_accepted = upload.stage == Stage.LOADING
    with transaction.atomic():
        ontology = Ontology.objects.select_for_update().get(pk=release.ontology.pk)
        if is_accepted and upload.revision == release.revision == ontology.revision:
            releases.load_release(actor=upload.author, release=release, name=upload.filename)
            _update(upload, stage=Stage.LOADED, data=b"")
            return
    moved_on = _("The ontology changed after the preview, so nothing was loaded. This one is new.")
    _update(
        upload,
        stage=Stage.PREVIEWED,
        preview=releases.preview_of(release) | {"touched": sorted(release.touched())},
        revision=release.revision,
        problem=moved_on if is_accepted else "",
    )


def _update(upload: Upload, **fields: Any) -> bool:
    return bool(Upload.objects.filter(pk=upload.pk).update(**fields))
