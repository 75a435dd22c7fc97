from typing import Any

from django.core.management import CommandError, CommandParser

from apps.core.commands import SiteCommand
from apps.curation.management.reporting import finished
from apps.curation.models import Edit
from apps.curation.services.edits import undo

EDITS_LISTED = 20


class Command(SiteCommand):
    help = "Take back a bulk edit or a change of tags. With no number, list the latest."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("number", nargs="?", type=int)

    def handle(self, *args: Any, number: int | None, **options: Any) -> str:
        edits = Edit.objects.select_related("actor", "job")
        if number is None:
            lines = (f"{e.pk}\t{e.actor}\t{e.state}\t{e.count}\t{e}" for e in edits[:EDITS_LISTED])
            return "\n".join(lines) or "There is nothing to undo."
        edit = edits.filter(pk=number).first()
        if edit is None:
            raise CommandError(f"There is no edit {number}. An edit is kept for 30 days.")
        return finished(undo(actor=edit.actor, edit=edit))
