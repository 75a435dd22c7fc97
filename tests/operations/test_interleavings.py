"""Any order of writes and relearning leaves each member finding what a plain model says."""

from collections import Counter
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from itertools import count

from django.db import transaction
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from apps.accounts.models import Role
from apps.backup.rebuild import rebuild
from apps.index import live
from apps.jobs import scheduler
from tests.operations.world import send
from tests.support.files import picture, zipped
from tests.support.people import Person
from tests.support.tidying import bulk, created, undo

WORDS = ["cat", "dog", "sea", "ski", "owl"]
ROLES = {"first": Role.MEMBER, "second": Role.MEMBER, "admin": Role.ADMIN}

names = st.sampled_from(list(ROLES))
tag_lists = st.lists(st.sampled_from(WORDS), max_size=3, unique=True)
visibilities = st.sampled_from(["private", "shared", "public"])
places = st.integers(0, 20)
undoings = st.booleans()
with_photos = precondition(lambda machine: machine.photos)


@dataclass
class Plain:
    id: int
    owner: str
    tags: list
    visibility: str
    is_trashed: bool = False

    def is_seen_by(self, name):
        return not self.is_trashed and (name == self.owner or self.visibility != "private")

    def is_editable_by(self, name):
        return self.is_seen_by(name) and name in (self.owner, "admin")


class Collection(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.start = transaction.savepoint()
        live.forget()
        self.people = {name: Person.join(name, role) for name, role in ROLES.items()}
        self.photos, self.aliases, self.numbers = [], {}, count()

    def teardown(self):
        transaction.savepoint_rollback(self.start)

    def pick(self, place):
        return self.photos[place % len(self.photos)]

    def stored(self, tags):
        return list(dict.fromkeys(map(self.meaning, tags)))

    @initialize(uploads=st.lists(st.tuples(names, tag_lists, visibilities), min_size=3, max_size=4))
    def begin(self, uploads):
        for each in uploads:
            self.upload(*each)

    @rule(name=names, tags=tag_lists, visibility=visibilities)
    def upload(self, name, tags, visibility):
        photo = self.people[name].upload(*tags, visibility=visibility)
        self.photos.append(Plain(photo, name, self.stored(tags), visibility))

    @with_photos
    @rule(name=names, place=places, tags=tag_lists)
    def edit_tags(self, name, place, tags):
        photo = self.pick(place)
        status = self.people[name].patch(f"photos/{photo.id}/", tags=tags).status_code
        if not photo.is_seen_by(name):
            assert status == 404
        elif name in (photo.owner, "admin"):
            assert status == 200
            photo.tags = self.stored(tags)
        else:
            assert status == 403

    @with_photos
    @rule(place=places, visibility=visibilities)
    def change_visibility(self, place, visibility):
        photo = self.pick(place)
        response = self.people[photo.owner].patch(f"photos/{photo.id}/", visibility=visibility)
        assert response.status_code == (404 if photo.is_trashed else 200)
        photo.visibility = photo.visibility if photo.is_trashed else visibility

    @with_photos
    @rule(place=places, restores=st.booleans())
    def delete_further_or_restore(self, place, restores):
        photo = self.pick(place)
        owner = self.people[photo.owner]
        if not photo.is_trashed:
            response, photo.is_trashed = owner.delete(f"photos/{photo.id}/"), True
        elif restores:
            response, photo.is_trashed = owner.post(f"trash/{photo.id}/restore/"), False
        else:
            response = owner.delete(f"trash/{photo.id}/")
            self.photos.remove(photo)
        assert response.status_code < 300

    @with_photos
    @rule(
        name=names,
        places=st.lists(places, min_size=1),
        pair=st.permutations(WORDS),
        undoes=undoings,
    )
    def edit_in_bulk(self, name, places, pair, undoes):
        added, removed = map(self.meaning, pair[:2])
        mine = [each for each in map(self.pick, places) if each.is_editable_by(name)]
        if mine and added != removed:
            person = self.people[name]
            edit = bulk(person, [each.id for each in mine], add_tags=[added], remove_tags=[removed])
            with self.undone_if(undoes, lambda: undo(person, edit)):
                for photo in mine:
                    photo.tags = self.stored(
                        [*(tag for tag in photo.tags if tag != removed), added]
                    )

    @rule(pair=st.permutations(WORDS), undoes=undoings)
    def merge(self, pair, undoes):
        old, new = map(self.meaning, pair[:2])
        if old != new:
            self.replace(old, new, undoes, "tags/merge/", names=[old], into=new)

    @rule(word=st.sampled_from(WORDS), undoes=undoings)
    def rename(self, word, undoes):
        old, new = self.meaning(word), f"new{next(self.numbers)}"
        if any(old in photo.tags for photo in self.photos if photo.is_seen_by("admin")):
            self.replace(old, new, undoes, "tags/rename/", name=old, new_name=new)

    def replace(self, old, new, undoes, path, **body):
        edit = created(self.people["admin"].post(path, **body, confirm=True))
        with self.undone_if(undoes, lambda: undo(self.people["admin"], edit)):
            self.aliases = {name: new if to == old else to for name, to in self.aliases.items()}
            self.aliases[old] = new
            for photo in self.photos:
                photo.tags = self.stored(photo.tags)

    @rule(name=names, tags=tag_lists, visibility=visibilities, undoes=undoings)
    def import_a_zip(self, name, tags, visibility, undoes):
        person, before = self.people[name], set(self.people[name].finds())
        table = f"file,tags,visibility\na.jpg,{';'.join(tags)},{visibility}\n".encode()
        archive = zipped({"a.jpg": picture(), "manifest.csv": table})
        record = send(person, "imports/", archive, f"{next(self.numbers)}.zip").json()["id"]
        scheduler.run_until_idle()
        (photo,) = set(person.finds()) - before
        self.photos.append(Plain(photo, name, self.stored(tags), visibility, is_trashed=undoes))
        if undoes:
            assert person.post(f"imports/{record}/undo/").status_code == 200

    @with_photos
    @rule(place=places, tags=tag_lists, later=st.sampled_from(WORDS))
    def undo_a_step_behind_another(self, place, tags, later):
        photo, later = self.pick(place), self.meaning(later)
        person, path = self.people[photo.owner], f"photos/{photo.id}/"
        if not photo.is_trashed and later not in self.stored(tags) + photo.tags:
            person.patch(path, tags=tags, title=str(next(self.numbers)))
            step = person.get(f"{path}history/").json()["results"][0]["revision"]
            person.post(f"{path}tags/", name=later)
            assert "title" in person.post(f"{path}history/{step}/undo/").json()["restored"]
            now = person.get(path).json()["tags"]
            assert set(now) == {*photo.tags, later}
            photo.tags = now

    @contextmanager
    def undone_if(self, undoes, take_back):
        """Change the model inside. An undo must then bring back exactly what was before."""
        before = deepcopy((self.photos, self.aliases))
        yield
        if undoes:
            self.each_member_finds_what_the_model_says()
            take_back()
            self.photos, self.aliases = before

    def meaning(self, word):
        return self.aliases.get(word, word)

    @rule(how=st.sampled_from([scheduler.run_until_idle, rebuild, live.forget]))
    def relearn_or_restart(self, how):
        assert not how()

    @invariant()
    def each_member_finds_what_the_model_says(self):
        for name, person in self.people.items():
            seen = {photo.id: photo.tags for photo in self.photos if photo.is_seen_by(name)}
            counts = Counter(tag for tags in seen.values() for tag in tags)
            everything = person.search()
            assert {each["id"]: each["tags"] for each in everything["results"]} == seen
            assert {each["name"]: each["count"] for each in everything["facets"]["tags"]} == counts
            completions = person.get("tags/").json()["results"]
            assert {each["name"]: each["count"] for each in completions} == counts

            word = WORDS[len(seen) % len(WORDS)]
            carriers = {photo for photo, tags in seen.items() if self.meaning(word) in tags}
            assert set(person.finds(word, method="exact")) == carriers
            assert carriers <= set(person.finds(word)) <= set(seen)


def test_members_find_what_a_plain_model_says(db):
    budget = settings(
        max_examples=8,
        stateful_step_count=20,
        suppress_health_check=list(HealthCheck),
        # Shrinking a failure would take longer than the whole suite.
        phases=[Phase.generate],
    )
    run_state_machine_as_test(Collection, settings=budget)
