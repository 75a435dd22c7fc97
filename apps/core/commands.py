"""The base of every tagsite command."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from rich.console import Console
from rich.progress import Progress, track

from apps.core.errors import RefusedError, UnconfirmedError
from apps.core.locks import exclusively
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
        except UnconfirmedError as error:
            raise CommandError(f"{error} To go ahead, add --yes.") from error
        except RefusedError as error:
            raise CommandError(str(error)) from error
        except Exception as error:
            if isinstance(error, OSError) and error.filename:
                raise CommandError(f"{error.filename}: {error.strerror}") from error
            if not is_outage(error):
                raise
            raise CommandError(f"The database or the files cannot be used: {error}") from error


def migrate() -> None:
    with exclusively("set-up"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            # One transaction, so that an upgrade that is cut off has changed nothing.
            with connection.constraint_checks_disabled(), transaction.atomic(), _keeping_last_ids():
                call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def _keeping_last_ids() -> Iterator[None]:
    """On SQLite a table is altered by copying it, after which deleted rows' ids would be reused."""
    with connection.cursor() as cursor:
        has_ids = connection.vendor == "sqlite" and connection.introspection.table_names()
        last = list(cursor.execute("SELECT name, seq FROM sqlite_sequence")) if has_ids else []
        yield
        for name, seq in last:
            update = "UPDATE sqlite_sequence SET seq = max(seq, %s) WHERE name = %s"
            cursor.execute(update, [seq, name])


def with_progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Show a bar with the time left, on a terminal only."""
    console = Console(stderr=True)
    is_hidden = not console.is_terminal
    return track(items, label, total, console=console, transient=True, disable=is_hidden)


def with_steps(steps: Iterable[tuple[int, int]], label: str) -> None:
    """Run work that yields how much is done and how much there is, with the same bar."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task(label, total=None)
        for done, total in steps:
            progress.update(bar, completed=done, total=total)
