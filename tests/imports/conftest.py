import io
import json
from dataclasses import dataclass

import pytest
from django.core.management import CommandError, call_command


@dataclass
class Result:
    text: str
    failed: bool


class Collection:
    """A folder of the owner's files, and the command that imports it."""

    def __init__(self, path, owner):
        self.path, self.owner = path, owner

    def write(self, files):
        for name, content in files.items():
            content = json.dumps(content) if isinstance(content, dict) else content
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        return self

    def command(self, *arguments):
        text = io.StringIO()
        try:
            call_command("import", *map(str, arguments), stdout=text, stderr=text)
        except CommandError as error:
            return Result(f"{text.getvalue()}{error}", True)
        return Result(text.getvalue(), False)

    def run(self, *options, expect=None):
        result = self.command(self.path, "--owner", "owner", *options)
        assert expect is None or expect in result.text, result.text
        return result

    def photos(self):
        photos = self.owner.get("photos/", limit=500).json()["results"]
        return {photo["filename"]: photo for photo in photos}

    def field(self, name):
        return {filename: photo[name] for filename, photo in self.photos().items()}

    def edit(self, filename, **fields):
        assert (
            self.owner.patch(f"photos/{self.field('id')[filename]}/", **fields).status_code == 200
        )

    def delete(self, filename):
        self.owner.delete(f"photos/{self.field('id')[filename]}/")

    def last_import(self):
        return self.owner.get("imports/").json()["results"][0]["id"]


@pytest.fixture
def folder(tmp_path, owner):
    return Collection(tmp_path / "photos", owner)
