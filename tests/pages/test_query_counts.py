"""No page or endpoint of the photo wing asks the database more for having more to list."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.accounts.models import Role
from apps.concepts.models import Doubt
from apps.jobs.scheduler import run_until_idle
from apps.photos.models import Tag
from tests.operations import access_table as table
from tests.operations.world import furnish, send
from tests.support.counts import store_samples
from tests.support.files import picture, zipped
from tests.support.people import Person
from tests.support.tidying import bulk
from tests.support.vision import coloured

# Their work is not a list of the photo wing's rows.
LEFT_OUT = ("case", "ontolog", "schema", "docs", "logout")
LINES = table.PAGES + [(f"/api/v1/{path}", *rest) for path, *rest in table.ENDPOINTS]
LINES += [(f"/admin/{model}/", table.ADMIN) for model in table.ADMIN_MODELS]
LINES += [("/?q=red", table.OWNER), ("/review/?tag=red", table.OWNER)]


def add_one_of_everything(owner, admin, word):
    member, copy = Person.join(word, Role.EDITOR), coloured("red")
    member.upload("cat", word, f"{word}s", data=copy)
    mine = owner.upload("cat", "dog", word, data=copy)
    owner.upload(data=coloured("red"))
    owner.delete(f"photos/{owner.upload(word)}/")
    bulk(owner, [mine], add_tags=[f"{word} edit"])
    owner.post("tokens/", name=word)
    member.post("albums/", name=word, q=word, is_shared=True)
    admin.post("tag-rules/", kind="alias", name=f"{word} alias", target="cat")
    admin.post("tag-rules/", kind="implication", name=word, target="dog")
    store_samples(word, [picture()])
    send(owner, "imports/", zipped({f"{word}.jpg": picture()}), f"{word}.zip")
    return mine


def grow(owner, admin, ids, words):
    photos = {word: add_one_of_everything(owner, admin, word) for word in words}
    files = {f"{word}-{number}.jpg": picture() for word in words for number in range(2)}
    ids["import"] = send(owner, "imports/", zipped(files), "all.zip").json()["id"]
    ids["selection"] = owner.post("selections/", q="").json()["id"]
    ids["sample_set"] = store_samples(f"many {words[0]}", [picture() for _ in words]).pk
    run_until_idle()
    for word, photo in photos.items():
        Doubt.objects.get_or_create(
            photo_id=photo, tag=Tag.objects.get(key=word), defaults={"fit": 0}
        )


def query_counts(people, ids):
    counts = {}
    for address, readers, *_rest in LINES:
        person = next((each for name, each in people.items() if name in readers), None)
        if person and not any(part in address for part in LEFT_OUT):
            client = person.api if address.startswith("/api/") else person.pages
            # The first request fills what a process keeps.
            for _time in range(2):
                with CaptureQueriesContext(connection) as queries:
                    client.get(address.format_map(ids)).getvalue()
            counts[address] = len(queries)
    return counts


@pytest.mark.usefixtures("seeing")
def test_the_number_of_queries_does_not_grow_with_the_rows(owner, admin):
    people, ids = {"owner": owner, "admin": admin}, furnish(owner=owner, admin=admin)
    grow(owner, admin, ids, ["otter"])
    few = query_counts(people, ids)
    grow(owner, admin, ids, ["heron", "badger", "lizard"])
    many = query_counts(people, ids)
    assert len(few) > 80
    assert {each: (few[each], many[each]) for each in few if many[each] > few[each]} == {}
