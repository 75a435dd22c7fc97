"""Loading a whole file: as a new ontology, or as a release under the local edits."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import ConflictError, NotAllowedError, RefusedError
from apps.ontologies.differences import differences, explain, kind_of_change
from apps.ontologies.merging import Clash, merge_release
from apps.ontologies.models import Action, Change, Ontology, header_of
from apps.ontologies.names import check_slug
from apps.ontologies.records import Document, Record, TermState
from apps.ontologies.selectors import records_of, touched_by
from apps.ontologies.services.changes import commit, lock
from apps.ontologies.store import write_terms

SHOWN_OF_EACH_KIND = 200
KINDS = ("conflicts", "added", "retired", "restored", "moved", "renamed", "edited")


def check_new_ontology(actor: Member | None, slug: str) -> None:
    if actor and not actor.is_admin:
        raise NotAllowedError(_("Only an admin can add an ontology."))
    check_slug(slug)
    if Ontology.objects.filter(slug=slug).exists():
        raise ConflictError(_("There is already an ontology named “%s”.") % slug)


@transaction.atomic
def create_ontology(*, actor: Member | None, slug: str, document: Document) -> Ontology:
    check_new_ontology(actor, slug)
    title = document.title or slug
    header = header_of(document) | {"title": title, "description": document.description}
    ontology = Ontology.objects.create(slug=slug, revision=1, **header)
    write_terms(ontology, document.terms, {})
    ontology.changes.create(revision=1, author=actor, action=Action.IMPORT, subject=title)
    return ontology


@dataclass(frozen=True)
class Release:
    """What loading a file would do to an ontology at one revision."""

    ontology: Ontology
    revision: int
    document: Document
    current: dict[str, Record]
    records: dict[str, Record]  # only the terms whose state or baseline changes
    baselines: dict[str, TermState]
    clashes: list[Clash]
    local_edits: int

    def touched(self) -> set[str]:
        known = [code for code in self.records if code in self.current]
        edits = ((code, self.current[code].state(), self.records[code].state()) for code in known)
        return touched_by(self.ontology, edits)


def versions_of(ontology: Ontology) -> set[str]:
    """Return every version that the ontology has or had."""
    headers = ontology.changes.values_list("header_before", flat=True)
    earlier = headers.filter(header_before__isnull=False)
    return {ontology.version, *(header["version"] for header in earlier if header)}


def plan_release(ontology: Ontology, document: Document) -> Release:
    """Work it out without a lock. Loading checks that the ontology has not moved on."""
    ontology.refresh_from_db()
    current = records_of(ontology)
    edited = {term.code: term.baseline for term in ontology.terms.filter(released__isnull=False)}
    released = {code for code in current if edited.get(code) != {}}
    if released and released.isdisjoint(document.terms):
        raise RefusedError(
            _("The file shares no id with “%s”, so it is not a release of it. Give it a new name.")
            % ontology.slug
        )
    is_new_version = document.version not in {"", *versions_of(ontology)}
    merged = merge_release(current, edited, document.terms, is_new_version=is_new_version)
    records = {
        code: term
        for code, term in merged.terms.items()
        if term != current.get(code) or merged.baselines[code] != edited.get(code, term.state())
    }
    return Release(
        ontology=ontology,
        revision=ontology.revision,
        document=document,
        current=current,
        records=records,
        baselines={code: merged.baselines[code] for code in records},
        clashes=merged.clashes,
        local_edits=sum(merged.terms[code].state() != merged.baselines[code] for code in edited),
    )


def preview_of(release: Release) -> dict[str, Any]:
    """Describe a release as JSON: each kind of difference, counted and with its first terms."""
    terms = release.current | release.records

    def label_of(code: str) -> str:
        return terms[code].label if code in terms else code

    def entry(code: str, note: str) -> dict[str, Any]:
        old = release.current.get(code)
        changes = differences(old.state(), terms[code].state(), label_of) if old else []
        return {"id": code, "label": label_of(code), "note": note, "differences": changes}

    found = defaultdict(list)
    found["conflicts"] = [(clash.code, explain(clash, label_of)) for clash in release.clashes]
    for code, term in release.records.items():
        if term != (old := release.current.get(code)):
            found[kind_of_change(old, term)].append((code, ""))
    return {
        "version": release.document.version,
        "warnings": release.document.warnings,
        "local_edits": release.local_edits,
        "groups": [
            {
                "kind": kind,
                "count": len(found[kind]),
                "terms": [entry(*each) for each in found[kind][:SHOWN_OF_EACH_KIND]],
            }
            for kind in KINDS
            if found[kind]
        ],
    }


@transaction.atomic
def load_release(*, actor: Member | None, release: Release, name: str) -> Change | None:
    """Return the change, or None if the file is the release that is already loaded."""
    ontology, document = release.ontology, release.document
    lock(actor, ontology)
    if ontology.revision != release.revision:
        raise ConflictError(_("The ontology changed while the release was compared. Try again."))
    header = header_of(document)
    # A table names no licence, and a file may leave out what an earlier one declared.
    header["licence"] = document.licence or ontology.licence
    header["prefixes"] = ontology.prefixes | document.prefixes
    header["relations"] = ontology.relations | document.relations
    return commit(
        actor=actor,
        ontology=ontology,
        action=Action.RELEASE,
        subject=document.version or name,
        records=release.records,
        baselines=release.baselines,
        header=header,
    )
