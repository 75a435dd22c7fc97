from typing import Any

from django.core.management import CommandParser

from apps.accounts.services import owner_for_command
from apps.core.commands import SiteCommand
from apps.curation.models import Album
from apps.curation.selectors.albums import album_named
from apps.curation.services.albums import delete_album, save_album
from apps.photos.tags import tag_key


class Command(SiteCommand):
    help = "List, save and delete albums, which are saved searches."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        listing = actions.add_parser("list")
        save = actions.add_parser("save", help="make an album, or replace its search")
        delete = actions.add_parser("delete", help="delete an album; its photos stay")
        for action in (save, delete):
            action.add_argument("name")
        save.add_argument("query")
        save.add_argument("--expand", action="store_true", help="widen it with near concepts")
        save.add_argument("--shared", action="store_true", help="list it for all members")
        for action in (listing, save, delete):
            action.add_argument("--owner", metavar="NAME", help="default: the first admin")

    def handle(self, *args: Any, action: str, owner: str | None, **options: Any) -> str:
        member = owner_for_command(owner)
        if action == "list":
            return "\n".join(f"{album}\t{album.q}" for album in Album.objects.visible_to(member))
        name = options["name"]
        if action == "delete":
            delete_album(actor=member, album=album_named(name, member))
            return f"Deleted the album “{name}”. Its photos stay."
        album = Album.objects.filter(owner=member, key=tag_key(name)).first()
        fields = {
            "q": options["query"],
            "expand": options["expand"],
            "is_shared": options["shared"],
        }
        album = save_album(actor=member, album=album, name=name, **fields)
        return f"Saved the album “{album}”."
