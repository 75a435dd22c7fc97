import sys
from typing import Any

from django.core.management import CommandError, CommandParser
from rich.prompt import Confirm

from apps.accounts.models import Member
from apps.accounts.services import owner_for_command
from apps.core.commands import SiteCommand
from apps.core.query import parse
from apps.curation.changes import PhotoChange
from apps.curation.management.reporting import finished
from apps.curation.models import Selection
from apps.curation.selectors.selections import Seen
from apps.curation.services.edits import edit_photos
from apps.curation.services.selections import select
from apps.photos.access import Visibility
from apps.search.selectors import SearchParams

PHOTOS_LISTED = 10


class Command(SiteCommand):
    help = "Tag, untag, share or delete all the literal matches of a search."

    def add_arguments(self, parser: CommandParser) -> None:
        which = parser.add_mutually_exclusive_group(required=True)
        which.add_argument("query", nargs="?", help='a search; "" is everything')
        which.add_argument("--selection", type=int, help="the set that an earlier run showed")
        parser.add_argument("--add", action="append", default=[], metavar="TAG")
        parser.add_argument("--remove", action="append", default=[], metavar="TAG")
        parser.add_argument("--visibility", choices=Visibility.values, default="")
        parser.add_argument("--delete", action="store_true", help="move to the trash")
        parser.add_argument("--inferred", action="store_true", help="take inferred results too")
        parser.add_argument("--owner", metavar="NAME", help="act as; default: the first admin")
        parser.add_argument("--yes", action="store_true", help="do not ask first")

    def handle(self, *args: Any, inferred: bool, **options: Any) -> str:
        member = owner_for_command(options["owner"])
        fields = {name: options[name] for name in ("visibility", "delete")}
        change = PhotoChange(add_tags=options["add"], remove_tags=options["remove"], **fields)
        change = change.cleaned()
        selection = _selection(member, options["query"], options["selection"])
        ids = selection.ids(inferred=inferred)
        if not inferred and (more := len(selection.inferred_ids)):
            self.stdout.write(f"Inferred results left out: {more:,}. --inferred takes them too.")
        if not len(ids):
            return "No photo matches. Nothing was changed."
        if not options["yes"]:
            self._confirm(Seen.among(ids, member), change, selection)
        return finished(edit_photos(actor=member, ids=ids, change=change))

    def _confirm(self, seen: Seen, change: PhotoChange, selection: Selection) -> None:
        self.stdout.write(f"{change}\nPhotos selected: {len(seen):,}. The last added:")
        for photo in seen[:PHOTOS_LISTED]:
            self.stdout.write(f"  {photo.pk}  {photo}  ({'; '.join(photo.tag_names[:6])})")
        if not (sys.stdin.isatty() and Confirm.ask("Go ahead?", default=False)):
            advice = f"give --selection {selection.pk} --yes in place of the search"
            raise CommandError(f"Nothing was changed. To change exactly these photos, {advice}.")


def _selection(member: Member, query: str | None, pk: int | None) -> Selection:
    if query is not None:
        return select(member=member, params=SearchParams(parse(query)))
    if found := Selection.objects.filter(member=member, pk=pk or 0).first():
        return found
    raise CommandError(f"{member} has no selection {pk}. A selection is kept for two days.")
