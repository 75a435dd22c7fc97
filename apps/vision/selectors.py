"""What the rest of the site reads: the serving model, its vectors, and what is still missing."""

from dataclasses import dataclass
from functools import cached_property

from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from apps.jobs.models import Job, Status
from apps.photos.changes import changed_since, last_change, last_noted
from apps.photos.models import Photo
from apps.vision import store
from apps.vision.model import loading, source
from apps.vision.model.encoder import Encoder
from apps.vision.models import PhotoVector, PictureModel, TagVector
from tagsite.methods.arrays import Floats
from tagsite.methods.pictures.vectors import Vectors

INSTALL_TASK = "vision.install"
PHOTOS_TASK = "vision.photos"


@dataclass(frozen=True)
class ActiveEncoder:
    """The serving model as it was at one moment. Its vectors include those of private photos."""

    model: PictureModel

    @cached_property
    def photos(self) -> Vectors:
        """Unit vectors by photo id."""
        return store.PHOTOS.current(self.model)

    @cached_property
    def tags(self) -> Vectors:
        """Unit directions of the tags' names, by tag id."""
        return store.TAGS.current(self.model)

    @cached_property
    def encoder(self) -> Encoder | None:
        """The model itself, if this machine has it. Running it costs a process some 300 MB."""
        return loading.installed(self.model.key)

    def stored_direction(self, tags: list[int], text: str) -> Floats | None:
        """If a worker has read this text as the name of one of these tags, no model need run."""
        rows = TagVector.objects.filter(model=self.model, subject__in=tags, key=text.lower())
        vector = rows.values_list("vector", flat=True).first()
        return None if vector is None else store.unpacked(vector)


def active_encoder() -> ActiveEncoder | None:
    """Return the serving model, or None while it is off or not yet installed."""
    if source.configured() is None:
        return None
    model = PictureModel.objects.filter(is_serving=True).first()
    return ActiveEncoder(model) if model else None


def models_in_use() -> QuerySet[PictureModel]:
    """Return the serving model and the configured one, which are the same but for a change."""
    name = source.configured()
    if name is None:
        return PictureModel.objects.none()
    return PictureModel.objects.filter(Q(is_serving=True) | Q(key=source.model_key(name)))


def needs_installing() -> bool:
    name = source.configured()
    return name is not None and not PictureModel.objects.filter(key=source.model_key(name)).exists()


def ready_successor() -> PictureModel | None:
    """Return the configured model if it does not serve yet, and nothing would be lost if it did."""
    successor = models_in_use().filter(is_serving=False).first()
    if successor is None or not PictureModel.objects.filter(is_serving=True).exists():
        return successor
    has_all_photos = successor.photos_revision >= last_change()
    is_ready = has_all_photos and successor.tags_revision >= last_change("tags")
    return successor if is_ready else None


def photos_without_vector(model: PictureModel) -> QuerySet[Photo]:
    photos = Photo.objects.live().exclude(rendition_key="").order_by()
    # Previews of linked photos come without an event.
    if model.photos_revision >= last_noted("renditions"):
        photos = photos.filter(pk__in=changed_since(model.photos_revision))
    return photos.exclude(Exists(PhotoVector.objects.filter(model=model, subject=OuterRef("pk"))))


class ModelState(models.TextChoices):
    OFF = "off", _("Picture search is switched off on this site, so results come from tags alone.")
    INSTALLING = (
        "installing",
        _("The picture model is being fetched. Until it is ready, results come from tags alone."),
    )
    FAILED = (
        "failed",
        _("The picture model could not be installed, so results come from tags alone."),
    )
    LOOKING = (
        "looking",
        _("The site is still looking at new photos. Until then they are found by their tags."),
    )
    READY = "ready", _("Photos are found by what they show as well as by their tags.")


SEEING = (ModelState.LOOKING, ModelState.READY)
AT_WORK = (ModelState.INSTALLING, ModelState.LOOKING)


def state() -> ModelState:
    if source.configured() is None:
        return ModelState.OFF
    serving = active_encoder()
    if serving is None:
        has_failed = Job.objects.filter(task=INSTALL_TASK, status=Status.FAILED).exists()
        return ModelState.FAILED if has_failed else ModelState.INSTALLING
    if serving.encoder is None:
        return ModelState.INSTALLING
    # A flag, not a count: the number of photos waiting would tell of private ones.
    return ModelState.LOOKING if photos_without_vector(serving.model).exists() else ModelState.READY
