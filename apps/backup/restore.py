"""Bringing a backup back, into either database and either storage."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock, Timeout

from apps.backup import rows
from apps.backup.backup import FILE_LIST, FORMAT, MANIFEST, Summary, is_site_in_use
from apps.backup.verify import fault_of
from apps.core.batches import batched
from apps.core.commands import migrate, with_progress
from apps.core.errors import RefusedError
from apps.files.storage import StoredFile
from apps.jobs import scheduler
from apps.photos.renditions import hash_named_by

THREADS = 8
RUNNING = "The site is running. Stop its web server, workers and scheduler, then restore."


def restore(source: Path, *, overwrite: bool) -> Summary:
    """Replace the site with a backup. If that fails part-way, the database is as it was."""
    if is_site_in_use() and not overwrite:
        raise RefusedError("There is a site here already. To replace it, add --overwrite.")
    with _site_stopped(), _checked_archive(source) as (archive, manifest):
        if is_site_in_use() and _is_of_an_empty_site(manifest):
            raise RefusedError(f"{source} is a backup of an empty site, so this site is kept.")
        names = json.loads(archive.read(FILE_LIST))
        # Names come from content or chance, so no file of the site that is being replaced changes.
        _restore_files(archive, names)
        _replace_database(archive, manifest)
        migrate()
        scheduler.release_running_jobs()
    return Summary(sum(table["rows"] for table in manifest["tables"].values()), len(names), [])


def _is_of_an_empty_site(manifest: dict[str, Any]) -> bool:
    rows = {label: table["rows"] for label, table in manifest["tables"].items()}
    return not rows["accounts.member"] and rows["ontologies.ontology"] <= 1


def _restore_files(archive: zipfile.ZipFile, names: list[str]) -> None:
    def restore_file(name: str) -> None:
        # A whole original is kept, since the backup's copy can be no better and may be damaged.
        if not (sha256 := hash_named_by(name)) or fault_of(StoredFile(name, sha256)):
            with archive.open(f"files/{name}") as entry:
                default_storage.save(name, File(entry))

    # Threads, since most of the time goes in waiting for the disk or the bucket.
    with ThreadPoolExecutor(THREADS) as pool:
        batches = (pool.map(restore_file, batch) for batch in batched(names, 100 * THREADS))
        for _none in with_progress(chain.from_iterable(batches), "Restoring files", len(names)):
            pass


@contextmanager
def _site_stopped() -> Iterator[None]:
    """A running site would go on from what it remembers of the old data."""
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(settings.HOME / "serve.lock", timeout=0))
        except Timeout as error:
            raise RefusedError(RUNNING) from error
        if connection.vendor == "postgresql":
            cursor = stack.enter_context(connection.cursor())
            cursor.execute(
                "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
                " AND application_name = 'tagsite' AND pid <> pg_backend_pid()"
            )
            if cursor.fetchone():
                raise RefusedError(RUNNING)
        yield


@contextmanager
def _checked_archive(source: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    """Read all of a backup once, before anything is changed."""
    with ExitStack() as stack:
        try:
            archive = stack.enter_context(zipfile.ZipFile(source))
            manifest = json.loads(archive.read(MANIFEST))
            known = MigrationLoader(connection).graph.nodes
            needed = map(tuple, manifest["migrations"])
            if manifest["format"] > FORMAT or not all(each in known for each in needed):
                raise RefusedError("The backup is from a newer release. Upgrade tagsite first.")
            for entry in with_progress(archive.infolist(), "Checking the backup"):
                with archive.open(entry) as file:
                    while file.read(2**20):
                        pass
        except OSError as error:
            raise RefusedError(f"{source} cannot be read: {error.strerror}.") from error
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
            raise RefusedError(f"{source} is damaged or is not a backup: {error}") from error
        yield archive, manifest


def _replace_database(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> None:
    """Build the tables as the backup's release had them, so that later migrations can follow."""
    with connection.constraint_checks_disabled(), transaction.atomic():
        _drop_tables()
        targets = [(app, name) for app, name in manifest["migrations"]]
        registry = MigrationExecutor(connection).migrate(targets).apps
        connection.check_constraints()
        rows.empty(rows.models_of(registry))
        for label, about in with_progress(manifest["tables"].items(), "Restoring the database"):
            try:
                with archive.open(f"rows/{label}.jsonl") as lines:
                    rows.load(registry.get_model(label), about, lines)
            except DataError as error:
                raise RefusedError(f"The database refuses a row of {label}: {error}") from error
        connection.check_constraints()


def _drop_tables() -> None:
    ours = connection.introspection.django_table_names(only_existing=True)
    with connection.schema_editor() as editor:
        for table in [*ours, MigrationRecorder.Migration._meta.db_table]:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
