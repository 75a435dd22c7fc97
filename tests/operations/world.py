"""A site with one of everything. All of it is `owner`'s, and what is private says SECRET."""

import tempfile
from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile

from apps.concepts.models import Doubt
from apps.folders.scanning import FolderScan
from apps.folders.services import link_folder
from apps.jobs import scheduler, services
from apps.jobs.models import Job, Status
from apps.jobs.registry import TASKS
from apps.ontologies.models import Ontology
from apps.photos.models import Tag, TagRule
from tests.support.counts import store_samples
from tests.support.dicom import dicom_bytes
from tests.support.files import picture, zipped
from tests.support.media import dng

SECRET = "hushword"
_LINKED = tempfile.TemporaryDirectory(prefix="tagsite-linked-")
ONTOLOGY = b"""format-version: 1.2

[Term]
id: A:1
name: animal

[Term]
id: A:2
name: cat
is_a: A:1

[Term]
id: A:3
name: dog
synonym: "hound" EXACT []
is_a: A:1

[Term]
id: A:4
name: dodo
is_obsolete: true
"""
CASES = f"""reference,patient,terms,outcome,notes
{SECRET}1,A,pleomorphic; clustered,malignant,{SECRET}
{SECRET}2,B,vascular; BI-RADS 2,benign,
"""


def furnish(*, owner, admin):
    """Return the ids of all that was made, by name."""
    ids = _photos(owner, admin) | _cases(owner) | _ontology(owner, admin) | _folder(owner)
    scheduler.run_until_idle()
    return ids | _after_learning(owner, ids)


def send(person, path, data, name="file", **fields):
    return person.api.post(f"/api/v1/{path}", {"file": SimpleUploadedFile(name, data), **fields})


def _id(response):
    assert response.status_code < 300, response.content
    return response.json()["id"]


def _photos(owner, admin):
    hidden = {"name": f"{SECRET}.jpg", "title": SECRET}
    ids = {
        "private": owner.upload("cat", SECRET, visibility="private", **hidden),
        "trashed": owner.upload("cat", SECRET, **hidden),
        "shared": owner.upload("cat", "dog"),
        "public": owner.upload("cat", "dog", visibility="public"),
    }
    owner.delete(f"photos/{ids['trashed']}/")
    ids["shared_file"] = owner.get(f"photos/{ids['shared']}/").json()["files"][0]["id"]
    ids["pair"] = owner.upload(visibility="private", name=f"{SECRET}2.jpg")
    ids["raw"] = owner.send_file(dng(), f"{SECRET}2.dng").json()["files"][1]["id"]
    for _ in range(9):
        owner.upload("cat", "dog")
    selection = _id(owner.post("selections/", photos=[ids["private"]]))
    admin.post("tag-rules/", kind="alias", name="feline", target="cat")
    archive = zipped({f"{SECRET}.jpg": picture()})
    for name in ("private", "shared"):
        owner.patch(f"photos/{ids[name]}/", rating=3)
        ids[f"{name}_step"] = owner.get(f"photos/{ids[name]}/history/").data["results"][0][
            "revision"
        ]
    return ids | {
        "import": _id(send(owner, "imports/", archive, f"{SECRET}.zip", visibility="private")),
        "dry_run": _id(send(owner, "imports/", archive, "a.zip", dry_run=True)),
        "selection": selection,
        "edit": _id(owner.post("bulk-edits/", selection=selection, add_tags=[f"{SECRET}2"])),
        "album": _id(owner.post("albums/", name=SECRET, q=SECRET)),
        "shared_album": _id(owner.post("albums/", name="Cats", q="cat", is_shared=True)),
        "token": _id(owner.post("tokens/", name=SECRET)),
        "member": owner.member.pk,
        "rule": TagRule.objects.get(tag__key="feline").pk,
        "private_tag": Tag.objects.get(key=SECRET).pk,
        "sample_set": (samples := store_samples("cat", [picture()])).pk,
        "sample": samples.samples.get().pk,
    }


def _folder(owner):
    root = Path(tempfile.mkdtemp(dir=_LINKED.name))
    for name, data in {"linked.jpg": picture(), "damaged.jpg": b"no picture"}.items():
        (root / name).write_bytes(data)
    folder = link_folder(path=str(root), owner=owner.member)
    list(FolderScan(folder).steps())
    return {"folder": folder.pk, "folder_path": folder.path}


def _cases(owner):
    assert owner.post("casebases/", slug="study", title=SECRET).status_code == 201
    assert send(owner, "casebases/study/import/", CASES.encode()).status_code == 200
    case = owner.get("casebases/study/cases/").json()["results"][0]["id"]
    images = [
        _id(send(owner, f"casebases/study/cases/{case}/images/", dicom_bytes())) for _ in "12"
    ]
    owner.post(f"casebases/study/images/{images[0]}/confirm/")
    return {"case": case, "image": images[0], "draft": images[1]}


def _ontology(owner, admin):
    send(admin, "ontologies/", ONTOLOGY, slug="animals")
    scheduler.run_until_idle()
    ontology = Ontology.objects.get(slug="animals")
    ontology.curators.add(owner.member)
    owner.post("ontologies/animals/terms/", label="owl", parents=["A:1"])
    release = ONTOLOGY.replace(b"hound", b"pooch")
    ontology.refresh_from_db()
    return {
        "release": _id(send(owner, "ontologies/animals/releases/", release, f"{SECRET}.obo")),
        "ontology": ontology.pk,
        "revision": ontology.revision,
    }


def doubt(ids):
    doubted = {"photo_id": ids["private"], "tag_id": ids["private_tag"]}
    return Doubt.objects.get_or_create(**doubted, defaults={"fit": 0.1})[0].pk


def _after_learning(owner, ids):
    own = services.enqueue(TASKS["jobs.tidy"], owner=owner.member)
    sites = services.enqueue(TASKS["photos.purge"])
    Job.objects.filter(pk__in=[own.pk, sites.pk]).update(status=Status.FAILED)
    Job.objects.filter(pk=own.pk).update(error=SECRET)
    return {"doubt": doubt(ids), "job": own.pk, "site_job": sites.pk}
