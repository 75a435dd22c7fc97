"""A folder on the disk, linked and scanned by the real command."""

import hashlib
import io
import os

from django.core.management import call_command

from tests.support.files import picture
from tests.support.media import with_xmp


def keyworded(*keywords, jpeg=None, **properties):
    return with_xmp(jpeg or picture((96, 64)), dc_subject=list(keywords), **properties)


def folder_command(*arguments):
    output = io.StringIO()
    call_command("folder", *map(str, arguments), stdout=output, stderr=output)
    return output.getvalue()


def checksums(root):
    files = (path for path in root.rglob("*") if path.is_file() and path.suffix != ".xmp")
    return {path.relative_to(root): hashlib.sha256(path.read_bytes()).digest() for path in files}


class Library:
    def __init__(self, root, owner):
        self.root, self.owner = root, owner

    def put(self, name, data=None):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(keyworded() if data is None else data)
        return path

    def move(self, old, new):
        os.renames(self.root / old, self.root / new)

    def link(self, *options):
        return folder_command("link", self.root, "--owner", self.owner.member.username, *options)

    def scan(self, *options):
        return folder_command("scan", *options)

    def photos(self, q=""):
        """Return the owner's photos by their paths below the folder."""
        found = self.owner.search(q, limit=500)["results"]
        return {f"{p['folder']}/{p['filename']}".partition("/")[2]: p for p in found}

    def ids(self):
        return {name: photo["id"] for name, photo in self.photos().items()}

    def tags(self, name):
        return self.photos()[name]["tags"]
