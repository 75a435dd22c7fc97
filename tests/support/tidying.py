import html
import io
import re

from django.core.management import call_command


def tags_of(person, *ids):
    return [person.get(f"photos/{pk}/").json()["tags"] for pk in ids]


def created(response):
    assert response.status_code == 201, response.content
    return response.json()


def select(person, **which):
    return created(person.post("selections/", **which))


def bulk(person, photos, **change):
    """Change the photos with these ids, and return the edit."""
    selection = select(person, photos=photos)["id"]
    return created(person.post("bulk-edits/", selection=selection, **change))


def undo(person, edit):
    response = person.post(f"bulk-edits/{edit['id']}/undo/")
    assert response.status_code == 200, response.content
    return response.json()


def undo_offered(page):
    """Return the address that the Undo button of a page's notice posts to."""
    return html.unescape(re.search(r'form="undo" formaction="([^"]+)"', page.text)[1])


def command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()
