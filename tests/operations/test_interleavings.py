"""Any order of writes and relearning leaves each member finding what a plain model says."""

from collections import Counter
from dataclasses import dataclass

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
from tests.support.people import Person

WORDS = ["cat", "dog", "sea", "ski", "owl"]
ROLES = {"first": Role.MEMBER, "second": Role.MEMBER, "admin": Role.ADMIN}

names = st.sampled_from(list(ROLES))
tag_lists = st.lists(st.sampled_from(WORDS), max_size=3, unique=True)
visibilities = st.sampled_from(["private", "shared", "public"])
places = st.integers(0, 20)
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


class Collection(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.start = transaction.savepoint()
        live.forget()
        self.people = {name: Person.join(name, role) for name, role in ROLES.items()}
        self.photos, self.aliases, self.once_shared = [], {}, set()

    def teardown(self):
        transaction.savepoint_rollback(self.start)

    def pick(self, place):
        return self.photos[place % len(self.photos)]

    def stored(self, tags):
        in_force = {
            name: to
            for name, to in self.aliases.items()
            if (name, to) not in self.once_shared or self.is_shared(to)
        }
        return list(dict.fromkeys(in_force.get(tag, tag) for tag in tags))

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

    @precondition(lambda machine: len(machine.aliases) < 2)
    @rule(pair=st.permutations(WORDS))
    def merge(self, pair):
        old, new = [word for word in pair if word not in self.aliases][:2]
        is_private_edit = self.is_admins_secret(old)
        would_tell = not is_private_edit and self.is_admins_secret(new) and not self.is_shared(old)
        status = self.people["admin"].post("tags/merge/", names=[old], into=new).status_code
        assert status == (400 if would_tell else 201)
        if would_tell:
            return
        if not is_private_edit:
            self.aliases = {name: new if to == old else to for name, to in self.aliases.items()}
            self.aliases[old] = new
        merged = [
            (photo, self.stored(new if tag == old else tag for tag in photo.tags))
            for photo in self.photos
            if old in photo.tags and (not is_private_edit or photo.is_seen_by("admin"))
        ]
        for photo, tags in merged:
            photo.tags = tags
        if not is_private_edit:
            self.once_shared |= {rule for rule in self.aliases.items() if self.is_shared(rule[1])}

    def meaning(self, word):
        return self.aliases.get(word, word)

    def is_shared(self, word):
        return any(word in photo.tags for photo in self.photos if photo.is_seen_by(None))

    def is_admins_secret(self, word):
        is_seen = any(word in photo.tags for photo in self.photos if photo.is_seen_by("admin"))
        return is_seen and not self.is_shared(word) and word not in self.aliases.values()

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
            names = {each for each in WORDS if self.meaning(each) == self.meaning(word)}
            carriers = {photo for photo, tags in seen.items() if names & set(tags)}
            assert set(person.finds(word, method="exact")) == carriers
            assert carriers <= set(person.finds(word)) <= set(seen)


def test_members_find_what_a_plain_model_says(db):
    budget = settings(
        max_examples=8,
        stateful_step_count=14,
        suppress_health_check=list(HealthCheck),
        # Shrinking a failure would take longer than the whole suite.
        phases=[Phase.generate],
    )
    run_state_machine_as_test(Collection, settings=budget)
