"""A consistent copy of a running site, in one zip. docs/operating.md gives the format."""

import hashlib
import json
import os
import tempfile
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from apps.accounts.models import Member
from apps.backup import rows
from apps.backup.inventory import referenced_files
from apps.backup.verify import fault_of
from apps.core.commands import with_progress
from apps.core.errors import RefusedError
from apps.files.storage import StoredFile, flush_folder, site_storage
from apps.ontologies.models import BUILT_IN, Ontology
from apps.photos.renditions import hash_named_by

FORMAT = 1
MANIFEST = "tagsite-backup.json"
FILE_LIST = "files.json"
# Signed-in browsers and counts of wrong passwords belong to one installation.
LEFT_OUT_APPS = {"sessions", "axes"}
SNAPSHOT_TRIES = 3


@dataclass(frozen=True)
class Summary:
    rows: int
    files: int
    lost: list[str]  # files that the database names and that are missing or damaged


def is_site_in_use() -> bool:
    return Member.objects.exists() or Ontology.objects.exclude(slug=BUILT_IN).exists()


def back_up(target: Path) -> tuple[Path, Summary]:
    """Return where the backup went. A failed, empty or incomplete one never replaces another."""
    if target.exists() and not is_backup(target):
        raise RefusedError(f"{target} exists and is not a backup. Choose another name.")
    if not is_site_in_use():
        raise RefusedError(
            f"The site in {settings.HOME} is empty, so no backup was written. "
            "Check TAGSITE_HOME and the database address."
        )
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
        aside = Path(scratch, "backup.zip")
        aside.touch(mode=0o600)
        with aside.open("wb") as file:
            with zipfile.ZipFile(file, "w") as archive:
                summary = _fill(archive, Path(scratch))
            file.flush()
            os.fsync(file.fileno())
        if summary.lost and target.exists():
            target = target.with_stem(f"{target.stem}-incomplete")
        aside.replace(target)
    flush_folder(target.parent)
    return target, summary


def is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def _fill(archive: zipfile.ZipFile, scratch: Path) -> Summary:
    """Copy the files, read the rows at one moment, then copy the files that came meanwhile.

    Stored files never change, and exist before their rows. So the rows can only lack a file that
    was both added and deleted during the backup, and then they are read again.
    """
    copied: dict[str, bool] = {}  # whether each was whole, as far as copying shows
    _copy_files(archive, _stored_names(), copied)
    for _try in range(SNAPSHOT_TRIES):
        manifest, needed = _dump_tables(scratch)
        present = _stored_names()
        _copy_files(archive, [*needed, *present], copied)
        lacking = needed.keys() - copied.keys()
        # A file that the site still names is lost, and reading again would not bring it back.
        if not lacking or lacking <= referenced_files().keys():
            break
    for label in manifest["tables"]:
        archive.write(scratch / label, f"rows/{label}.jsonl", zipfile.ZIP_DEFLATED, 1)
    kept = sorted(copied.keys() & {*needed, *present})
    archive.writestr(FILE_LIST, json.dumps(kept), zipfile.ZIP_DEFLATED)
    archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    irreplaceable = [file for file in needed.values() if not file.is_derived]
    lost = [
        file.name
        for file in with_progress(irreplaceable, "Checking files")
        if not copied.get(file.name)
        # One that is missing only now was deleted after it was copied.
        or (not hash_named_by(file.name) and fault_of(file) not in (None, "missing"))
    ]
    return Summary(sum(table["rows"] for table in manifest["tables"].values()), len(kept), lost)


def _stored_names() -> list[str]:
    return [file.name for file in site_storage().walk() if not file.name.endswith(".part")]


def _copy_files(archive: zipfile.ZipFile, names: Iterable[str], copied: dict[str, bool]) -> None:
    new = [name for name in dict.fromkeys(names) if name not in copied]
    for name in with_progress(new, "Copying files", len(new)):
        try:
            source = default_storage.open(name)
        except FileNotFoundError:
            continue
        expected, digest = hash_named_by(name), hashlib.sha256()
        with source, archive.open(f"files/{name}", "w", force_zip64=True) as entry:
            for chunk in source.chunks(2**20):
                entry.write(chunk)
                if expected:
                    digest.update(chunk)
        copied[name] = not expected or digest.hexdigest() == expected


def _dump_tables(scratch: Path) -> tuple[dict[str, Any], dict[str, StoredFile]]:
    models = [each for each in rows.models_of(apps) if each._meta.app_label not in LEFT_OUT_APPS]
    tables = {}
    with rows.snapshot():
        for model in with_progress(models, "Reading the database", len(models)):
            with (scratch / model._meta.label_lower).open("w", encoding="ascii") as file:
                tables[model._meta.label_lower] = rows.dump(model, file)
        needed = referenced_files()
    made, leaves = timezone.now().isoformat(), MigrationLoader(connection).graph.leaf_nodes()
    manifest = {"format": FORMAT, "made": made, "migrations": leaves, "tables": tables}
    return manifest, needed
