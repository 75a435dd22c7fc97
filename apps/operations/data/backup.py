"""A consistent copy of a running site, in one zip. docs/operating.md gives the format."""

import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from apps.core.commands import with_progress
from apps.core.errors import RefusedError
from apps.files.storage import StoredFile, flush_folder, site_storage
from apps.operations.data import rows
from apps.operations.data.inventory import referenced_files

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
    lost: list[str]  # files that the database names and the storage lacks


def back_up(target: Path) -> Summary:
    """Write aside and then rename, so that a failed backup never replaces a good one."""
    if target.exists() and not is_backup(target):
        raise RefusedError(f"{target} exists and is not a backup. Choose another name.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
        aside = Path(scratch, "backup.zip")
        aside.touch(mode=0o600)
        with aside.open("wb") as file:
            with zipfile.ZipFile(file, "w") as archive:
                summary = _fill(archive, Path(scratch))
            file.flush()
            os.fsync(file.fileno())
        aside.replace(target)
    flush_folder(target.parent)
    return summary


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
    copied: set[str] = set()
    _copy_files(archive, _stored_names(), copied)
    for _try in range(SNAPSHOT_TRIES):
        manifest, needed = _dump_tables(scratch)
        present = _stored_names()
        _copy_files(archive, [*needed, *present], copied)
        if needed.keys() <= copied:
            break
    for label in manifest["tables"]:
        archive.write(scratch / label, f"rows/{label}.jsonl", zipfile.ZIP_DEFLATED, 1)
    kept = sorted(copied & {*needed, *present})
    archive.writestr(FILE_LIST, json.dumps(kept), zipfile.ZIP_DEFLATED)
    archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    lost = [name for name, file in needed.items() if name not in copied and not file.is_derived]
    return Summary(sum(table["rows"] for table in manifest["tables"].values()), len(kept), lost)


def _stored_names() -> list[str]:
    return [file.name for file in site_storage().walk() if not file.name.endswith(".part")]


def _copy_files(archive: zipfile.ZipFile, names: Iterable[str], copied: set[str]) -> None:
    new = [name for name in dict.fromkeys(names) if name not in copied]
    for name in with_progress(new, "Copying files", len(new)):
        try:
            source = default_storage.open(name)
        except FileNotFoundError:
            continue
        with source, archive.open(f"files/{name}", "w", force_zip64=True) as entry:
            shutil.copyfileobj(source, entry, 2**20)
        copied.add(name)


def _dump_tables(scratch: Path) -> tuple[dict[str, Any], dict[str, StoredFile]]:
    models = [each for each in rows.models_of(apps) if each._meta.app_label not in LEFT_OUT_APPS]
    tables = {}
    with rows.snapshot():
        for model in with_progress(models, "Reading the database", len(models)):
            with (scratch / model._meta.label_lower).open("w", encoding="ascii") as file:
                tables[model._meta.label_lower] = rows.dump(model, file)
        needed = referenced_files()
    manifest = {
        "format": FORMAT,
        "made": timezone.now().isoformat(),
        "migrations": MigrationLoader(connection).graph.leaf_nodes(),
        "tables": tables,
    }
    return manifest, needed
