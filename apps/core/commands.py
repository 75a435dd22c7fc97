"""The base of every tagsite command."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock
from rich.console import Console
from rich.progress import track

from apps.core.errors import RefusedError
from apps.core.outages import is_outage

Item = TypeVar("Item")


class SiteCommand(BaseCommand):
    """Works on an empty data folder, and reports a refusal without a traceback."""

    requires_system_checks: list[str] = []
    needs_database = True
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color",
        "--force-color",
    }  # fmt: skip

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.needs_database:
                migrate()
            return super().execute(*args, **options)
        except RefusedError as error:
            raise CommandError(str(error)) from error
        except Exception as error:
            if not is_outage(error):
                raise
            raise CommandError(f"The database or the files cannot be used: {error}") from error


@contextmanager
def setting_up() -> Iterator[None]:
    """Let one process at a time set the site up, on whichever machine it runs."""
    if connection.vendor == "sqlite":
        with FileLock(settings.HOME / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('tagsite set-up'))")
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(hashtext('tagsite set-up'))")


def migrate() -> None:
    with setting_up():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


def with_progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Show a bar with the time left, on a terminal only."""
    console = Console(stderr=True)
    return track(
        items, label, total, console=console, transient=True, disable=not console.is_terminal
    )
