from typing import Any

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Member
from apps.ontologies.records import MAX_ID_LENGTH, MAX_TITLE_LENGTH, Document, Record, TermState

BUILT_IN = "breast-imaging"
# In the tree, the parent of the terms that have no live one.
TOP = ""
# What a release says of itself, and what reading it turned up.
HEADER_FIELDS = ("version", "licence", "prefixes", "relations", "imports", "warnings")


class Ontology(models.Model):
    slug = models.SlugField(_("short name"), max_length=60, unique=True)
    title = models.CharField(_("title"), max_length=MAX_TITLE_LENGTH)
    description = models.TextField(_("description"), blank=True)
    curators = models.ManyToManyField(Member, blank=True, related_name="+")
    # Rises with every change to a term, in the same transaction.
    revision = models.PositiveIntegerField(default=0, editable=False)
    version = models.TextField(blank=True, editable=False)
    licence = models.TextField(blank=True, editable=False)
    prefixes = models.JSONField(default=dict, editable=False)
    relations = models.JSONField(default=dict, editable=False)
    imports = models.JSONField(default=list, editable=False)
    warnings = models.JSONField(default=list, editable=False)

    class Meta:
        ordering = ["slug"]
        verbose_name_plural = "ontologies"

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("ontology", args=[self.slug])

    @property
    def is_built_in(self) -> bool:
        return self.slug == BUILT_IN

    def is_curated_by(self, member: Member) -> bool:
        return member.is_admin or self.curators.filter(pk=member.pk, is_active=True).exists()


def header_of(source: Ontology | Document) -> dict[str, Any]:
    return {name: getattr(source, name) for name in HEADER_FIELDS}


class Term(models.Model):
    """A term is retired, never deleted, so whatever names it keeps its meaning."""

    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="terms", db_index=False)
    code = models.CharField(_("id"), max_length=MAX_ID_LENGTH)
    label = models.TextField(_("label"))
    obsolete = models.BooleanField(_("retired"), default=False)
    # The other filled-in fields of its `Record`.
    details = models.JSONField(default=dict)
    # Its state in the latest release: null while that is its state here, {} if it was added here.
    released = models.JSONField(null=True, blank=True)
    # The ontology's revision when the term last changed.
    revision = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint("ontology", "code", name="one_term_per_id")]

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return reverse("term", args=[self.ontology.slug, self.code])

    @property
    def record(self) -> Record:
        return Record(self.code, self.label, obsolete=self.obsolete, **self.details)

    @property
    def baseline(self) -> TermState:
        """Its state in the latest release, against which local edits are told."""
        return self.record.state() if self.released is None else self.released


class LinkKind(models.IntegerChoices):
    IS_A = 0
    ASSOCIATION = 1
    REPLACED_BY = 2


class Link(models.Model):
    """An index of the terms by what they point at. `store` derives it from `Term.details`."""

    ontology = models.ForeignKey(Ontology, models.DO_NOTHING, related_name="+", db_index=False)
    term = models.ForeignKey(Term, models.CASCADE, related_name="links")
    kind = models.PositiveSmallIntegerField(choices=LinkKind)
    target = models.CharField(max_length=MAX_ID_LENGTH)

    class Meta:
        indexes = [models.Index(fields=["ontology", "target"], name="links_by_target")]


class Name(models.Model):
    """An index of the terms by id, label and synonym, derived like `Link`."""

    ontology = models.ForeignKey(Ontology, models.DO_NOTHING, related_name="+", db_index=False)
    term = models.ForeignKey(Term, models.CASCADE, related_name="names")
    key = models.CharField(max_length=MAX_ID_LENGTH)
    kind = models.PositiveSmallIntegerField()

    class Meta:
        # With every column, so that a search for part of a name reads nothing but the index.
        indexes = [models.Index(fields=["ontology", "key", "kind", "term"], name="names_by_key")]


class Action(models.TextChoices):
    IMPORT = "import", _("Imported")
    RELEASE = "release", _("Loaded a release")
    ADD = "add", _("Added")
    EDIT = "edit", _("Edited")
    MERGE = "merge", _("Merged")
    RETIRE = "retire", _("Retired")
    RESTORE = "restore", _("Restored")
    REVERT = "revert", _("Reverted")


class Change(models.Model):
    ontology = models.ForeignKey(Ontology, models.CASCADE, related_name="changes")
    revision = models.PositiveIntegerField()
    # Null for the command line and for the built-in ontology.
    author = models.ForeignKey(Member, models.PROTECT, null=True, blank=True, related_name="+")
    action = models.CharField(max_length=10, choices=Action)
    subject = models.TextField()
    # For a release and its revert: what the ontology said of itself before.
    header_before = models.JSONField(null=True, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-revision"]
        constraints = [models.UniqueConstraint("ontology", "revision", name="one_per_revision")]

    def __str__(self) -> str:
        return f"{self.get_action_display()}: {self.subject}"


class TermChange(models.Model):
    change = models.ForeignKey(Change, models.CASCADE, related_name="terms")
    term = models.ForeignKey(Term, models.CASCADE, related_name="changes")
    before = models.JSONField()  # {} if the change added the term
    after = models.JSONField()
    baseline_before = models.JSONField(null=True, blank=True)  # for a release and its revert


class Stage(models.TextChoices):
    READING = "reading", _("Reading the file")
    PREVIEWED = "previewed", _("Ready to load")
    LOADING = "loading", _("Loading")
    LOADED = "loaded", _("Loaded")
    REFUSED = "refused", _("Refused")


class Upload(models.Model):
    """A file on its way to becoming an ontology, or the next release of one."""

    slug = models.SlugField(max_length=60)
    ontology = models.ForeignKey(Ontology, models.CASCADE, null=True, related_name="uploads")
    author = models.ForeignKey(Member, models.CASCADE, related_name="+")
    filename = models.TextField()
    data = models.BinaryField()  # compressed, and emptied once it is loaded or refused
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.READING)
    problem = models.TextField(blank=True)
    preview = models.JSONField(null=True)  # see `preview_of`, with the ids that are `touched`
    revision = models.PositiveIntegerField(null=True)  # of the ontology, when it was previewed
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.filename

    def get_absolute_url(self) -> str:
        return reverse("ontology-upload", args=[self.pk])

    @property
    def is_busy(self) -> bool:
        return self.stage in (Stage.READING, Stage.LOADING)
