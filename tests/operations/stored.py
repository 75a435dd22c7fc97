"""What `scripts.stored_site` puts in a site, and how that site's answers are noted down."""

import hashlib
from datetime import UTC, datetime, timedelta

from django.apps import apps

from apps.accounts.models import Role
from apps.accounts.selectors import digest_of
from apps.counts.models import Count, Pace
from apps.jobs import published, scheduler
from apps.photos.models import Photo, Removal, Tag, Verdict
from tests.operations import world
from tests.support.counts import store_counts
from tests.support.files import picture, zipped
from tests.support.media import video, with_xmp
from tests.support.people import Person

PASSWORD = "a stored password"
ROLES = {"admin": Role.ADMIN, "owner": Role.MEMBER, "editor": Role.EDITOR}
# Whatever is learnt or ranked may change between releases, so none of these answers holds any.
ADDRESSES = {
    "admin": ["me/", "members/", "tag-rules/", "sample-sets/", "samples/{sample}/picture/"],
    "editor": ["me/", "photos/", "albums/", "casebases/"],
    "owner": [
        "me/", "tokens/", "photos/", "trash/", "albums/", "bulk-edits/", "selections/{selection}/",
        "imports/", "imports/{import}/files/", "photos/{private}/original/",
        "photos/{trashed}/original/", "photos/{video}/original/", "ontologies/animals/terms/",
        "ontologies/animals/terms/A:3/", "ontologies/animals/changes/",
        "ontologies/breast-imaging/changes/", "ontology-uploads/", "casebases/study/",
        "casebases/study/members/", "casebases/study/cases/",
        "casebases/study/cases/{case}/history/", "casebases/study/cases/{case}/images/",
        "casebases/study/images/{image}/pixels/",
    ],
}  # fmt: skip
LEARNT_FIELDS = {"score", "why", "facets", "measures", "levels"}


def token_of(name):
    return f"token-of-{name}"


def answer_of(response):
    """Return the JSON, or the hash of a file."""
    assert response.status_code == 200, response.content
    if response["Content-Type"] == "application/json":
        return _without_learnt(response.json())
    return hashlib.sha256(response.getvalue()).hexdigest()


def row_counts():
    """Count the rows of the tables that nothing can make again."""
    return {
        model._meta.label: model._base_manager.count()
        for model in _own_models()
        if not getattr(model, "is_derived", False) and model._meta.app_label != "jobs"
    }


def furnish():
    """Fill every table, and return what the site then says of its contents."""
    published.REPLACED_VERSION_STAYS = timedelta()  # They would double the size.
    people = {name: Person.join(name, role) for name, role in ROLES.items()}
    owner, admin = people["owner"], people["admin"]
    ids = _before_learning(owner, admin)
    ids |= world.furnish(owner=owner, admin=admin)
    _after_learning(owner, ids)
    empty = [model._meta.label for model in _own_models() if not model._base_manager.exists()]
    assert not empty, f"The stored site needs a row of: {empty}"
    answers = {
        name: {
            address.format(**ids): answer_of(people[name].get(address.format(**ids)))
            for address in addresses
        }
        for name, addresses in ADDRESSES.items()
    }
    for name, person in people.items():
        person.member.tokens.filter(name="tests").update(digest=digest_of(token_of(name)))
        person.member.set_password(PASSWORD)
        person.member.save()
    return {"ids": ids, "rows": row_counts(), "answers": answers}


def _before_learning(owner, admin):
    described = with_xmp(picture(), lr_hierarchicalSubject=["Places|Peru|Lima"])
    details = {"title": 'Café "塔"', "description": "Two\nlines", "creator": "A", "rating": 4}
    ids = {
        "described": owner.upload("塔", data=described, taken="2019-06-30T14:05:00", **details),
        "video": owner.upload("sea", name="clip.mp4", data=video()),
    }
    for person, spelling in ((admin, "Lima"), (owner, "LIMA")):
        person.upload(f"{spelling} bean", visibility="private")
    assert admin.post("tag-rules/", kind="implication", name="sea", target="water").data["id"]
    assert admin.post("tags/keep-apart/", name="cat", other="cart").status_code == 204
    table = b"file,tags\na.jpg,imported; harbour\n"
    archive = zipped({"a.jpg": picture(), "notes.txt": b"No picture.", "manifest.csv": table})
    return ids | {"first_import": world.send(owner, "imports/", archive, "old.zip").json()["id"]}


def _after_learning(owner, ids):
    store_counts("wikipedia", total=1000, counts={"cat": 30, "dog": 20, ("cat", "dog"): 5})
    far_off = datetime(2999, 1, 1, tzinfo=UTC)
    Count.objects.update(expires=far_off, renews=far_off)
    Pace.objects.create(operator="wikimedia")
    Removal.objects.create(sha256="0" * 64, until=far_off)
    Photo.objects.filter(pk=ids["shared"]).update(is_kept_copy=True)
    Verdict.objects.create(photo_id=ids["shared"], tag=Tag.objects.get(key="dog"), is_right=True)
    assert owner.post("suggestions/decisions/", tag="owl", reject=[ids["shared"]]).status_code < 300
    edits = [
        owner.patch(f"casebases/study/cases/{ids['case']}/", notes="Edited."),
        owner.patch(f"casebases/study/images/{ids['image']}/", region=[8, 8, 40, 40]),
    ]
    assert all(edit.status_code == 200 for edit in edits), [edit.content for edit in edits]
    scheduler.run_until_idle()
    # Learning has cleared it.
    world.doubt(ids)


def _own_models():
    models = apps.get_models(include_auto_created=True)
    return [model for model in models if model._meta.app_config.name.startswith("apps.")]


def _without_learnt(value):
    if isinstance(value, dict):
        return {k: _without_learnt(v) for k, v in value.items() if k not in LEARNT_FIELDS}
    return list(map(_without_learnt, value)) if isinstance(value, list) else value
