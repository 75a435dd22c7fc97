from itertools import chain
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from apps.accounts.selectors import member_named
from apps.accounts.services import owner_for_command
from apps.core.commands import SiteCommand, with_progress
from apps.curation.export.contents import Export
from apps.curation.export.writers import write_folder
from apps.curation.selectors.albums import album_named
from apps.curation.selectors.selections import results_of
from apps.photos.models import Photo
from apps.photos.selectors import integer_columns
from apps.search.serializers import params_in


class Command(SiteCommand):
    help = "Write every member's photos, private ones too, with XMP sidecars and a manifest."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="DIR", type=Path, help="new or empty")
        which = parser.add_mutually_exclusive_group()
        which.add_argument("--query", help="only the results of this search")
        which.add_argument("--album", metavar="NAME", help="only this album")
        whose = "only this member's photos; with --query or --album, who searches"
        parser.add_argument("--owner", metavar="NAME", help=whose)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        export = _export(options["owner"], options["query"], options["album"])
        photos = with_progress(export.photo_entries(), "Exporting", len(export.ids))
        write_folder(chain(chain.from_iterable(photos), export.closing_entries()), folder)
        self.stdout.write(f"Photos exported to {folder}: {len(export.lines):,}.")
        if export.problems:
            raise CommandError("\n".join(export.problems))


def _export(owner: str | None, query: str | None, album: str | None) -> Export:
    if query is None and album is None:
        photos = Photo.objects.live()
        if owner:
            photos = photos.filter(owner=member_named(owner))
        return Export(integer_columns(photos, "id")[0], viewer=None)
    member = owner_for_command(owner)
    parameters = {"q": query} if album is None else album_named(album, member).parameters
    return Export(results_of(member, params_in(parameters)), member)
