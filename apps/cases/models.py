import uuid
from collections.abc import Iterator
from typing import Self

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Member
from apps.files.storage import StoredFile
from apps.ontologies.models import Ontology
from apps.ontologies.records import MAX_ID_LENGTH

MAX_CODE_LENGTH = 200
MAX_NOTES_LENGTH = 20_000
MAX_TERMS = 1000
FIELD_NAMES = {
    "reference": _("Reference"),
    "patient": _("Patient code"),
    "terms": _("Terms"),
    "outcome": _("Outcome"),
    "notes": _("Notes"),
}


class Access(models.TextChoices):
    """Each level includes those before it."""

    READ = "read", _("Read")
    WRITE = "write", _("Write")
    MANAGE = "manage", _("Manage")


class CaseBaseQuerySet(models.QuerySet["CaseBase"]):
    def visible_to(self, member: Member) -> Self:
        """Only membership counts: the site's admins have no way in."""
        bases = self.filter(memberships__member=member)
        return bases.annotate(access=models.F("memberships__access"))


class CaseBase(models.Model):
    slug = models.SlugField(_("short name"), max_length=60, unique=True)
    title = models.CharField(_("title"), max_length=200)
    description = models.TextField(_("description"), blank=True)
    ontology = models.ForeignKey(Ontology, models.PROTECT, related_name="+")
    # The id of the term under which a quiz hides everything.
    assessment = models.CharField(max_length=MAX_ID_LENGTH, blank=True)
    # Names the base's files and models, which so say nothing of it and are never reused.
    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    # Rises with every change to a case, in the same transaction.
    revision = models.PositiveIntegerField(default=0, editable=False)

    objects = CaseBaseQuerySet.as_manager()
    access: str  # of the member whom `visible_to` was asked about

    class Meta:
        ordering = ["title", "pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("casebase", args=[self.slug])

    @property
    def can_write(self) -> bool:
        return self.access != Access.READ

    @property
    def can_manage(self) -> bool:
        return self.access == Access.MANAGE

    @property
    def has_manager(self) -> bool:
        return self.memberships.filter(access=Access.MANAGE, member__is_active=True).exists()


class Membership(models.Model):
    base = models.ForeignKey(CaseBase, models.CASCADE, related_name="memberships")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    access = models.CharField(max_length=10, choices=Access)

    class Meta:
        ordering = ["member__key"]
        constraints = [models.UniqueConstraint("base", "member", name="one_membership_each")]


class Case(models.Model):
    """One finding."""

    base = models.ForeignKey(CaseBase, models.CASCADE, related_name="cases")
    reference = models.CharField(max_length=MAX_CODE_LENGTH)
    patient = models.CharField(max_length=MAX_CODE_LENGTH, blank=True)
    # Ids as they were entered. Replacements are followed on reading, so a merge can be undone.
    terms = models.JSONField(default=list)
    outcome = models.CharField(max_length=MAX_CODE_LENGTH, blank=True)
    notes = models.TextField(blank=True)
    # The text fields, folded: SQLite ignores the case of ASCII letters only.
    searchable = models.TextField()
    version = models.PositiveIntegerField(default=1)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("base", "reference", name="one_case_per_reference")]
        indexes = [models.Index(fields=["base", "patient"], name="cases_by_patient")]

    def __str__(self) -> str:
        return self.reference

    def get_absolute_url(self) -> str:
        return reverse("case", args=[self.base.slug, self.pk])


class CaseImageQuerySet(models.QuerySet["CaseImage"]):
    def visible_to(self, member: Member) -> Self:
        """A name may be burned into the pixels, so an image waits for its uploader's word."""
        is_shown = models.Q(confirmed=True) | models.Q(uploader=member)
        return self.filter(is_shown, case__base__memberships__member=member)


class CaseImage(models.Model):
    case = models.ForeignKey(Case, models.CASCADE, related_name="images")
    uploader = models.ForeignKey(Member, models.PROTECT, related_name="+")
    confirmed = models.BooleanField(default=False)
    # Names the stored files. Blacking out writes new ones.
    file_id = models.UUIDField(default=uuid.uuid4)
    # Of the pixels as uploaded, so that importing again cannot undo a black-out.
    fingerprint = models.CharField(max_length=64)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    window = models.JSONField()  # [black, white]
    fields = models.JSONField(default=dict)  # the allowed DICOM fields
    region = models.JSONField(null=True, blank=True)  # [x, y, width, height]; null for all of it
    measures = models.JSONField(null=True, blank=True)  # null until a worker has taken them
    set_levels = models.JSONField(default=dict)  # by scale, where a curator chose one
    version = models.PositiveIntegerField(default=1)

    objects = CaseImageQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def get_absolute_url(self) -> str:
        return reverse("case-image", args=[self.case.base.slug, self.pk])

    @classmethod
    def stored_files(cls) -> Iterator[StoredFile]:
        for image in cls.objects.only("file_id").iterator():
            yield from map(StoredFile, (image.pixels_path, image.preview_path))

    @property
    def pixels_path(self) -> str:
        return f"cases/{self.file_id.hex[:2]}/{self.file_id.hex}.pnm.gz"

    @property
    def preview_path(self) -> str:
        return f"cases/{self.file_id.hex[:2]}/{self.file_id.hex}.jpg"


class Action(models.TextChoices):
    ADD = "add", _("Added the case")
    IMPORT = "import", _("Imported the case")
    EDIT = "edit", _("Edited the case")
    ADD_IMAGE = "add_image", _("Added an image")
    EDIT_IMAGE = "edit_image", _("Changed an image's region or levels")
    BLACK_OUT = "black_out", _("Blacked out part of an image")
    DELETE_IMAGE = "delete_image", _("Deleted an image")


class CaseChange(models.Model):
    case = models.ForeignKey(Case, models.CASCADE, related_name="history")
    author = models.ForeignKey(Member, models.PROTECT, related_name="+")
    action = models.CharField(max_length=20, choices=Action)
    changes = models.JSONField(default=dict)  # {field: [before, after]}
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
