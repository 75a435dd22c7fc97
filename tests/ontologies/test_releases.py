import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from apps.jobs import scheduler
from apps.ontologies import formats
from apps.ontologies.models import Ontology, Upload
from apps.ontologies.selectors import records_of, resolve
from tests.ontologies.samples import ANIMALS, released
from tests.support.files import shared

CAT = "[Term]\nid: A:4\nname: cat\nis_a: A:2\n"
BIRD = "[Term]\nid: A:6\nname: bird\nis_a: A:1\n"
FISH = "[Term]\nid: A:8\nname: fish\nis_a: A:1\n"
SECOND = released(("name: dog", "name: Dog"), ("is_a: A:3", "is_a: A:2"), (BIRD, ""), more=FISH)


def test_a_release_is_previewed_and_changes_nothing_until_it_is_accepted(curator, add_cases):
    add_cases(curator.member, ["A:6"], ["A:4"])
    before, upload = curator.records(), curator.preview(SECOND)
    groups = {group["kind"]: group["terms"] for group in upload["preview"]["groups"]}
    assert {kind: [term["id"] for term in terms] for kind, terms in groups.items()} == {
        "added": ["A:8"], "retired": ["A:6"], "moved": ["A:5"], "renamed": ["A:3"],
    }  # fmt: skip
    assert groups["renamed"][0]["differences"] == [
        {"field": "label", "removed": ["dog"], "added": ["Dog"]}
    ]
    assert upload["preview"]["cases"] == 1
    assert curator.records() == before
    curator.accept(upload)
    assert curator.finds(parent="A:1") == ["A:8", "A:2"]
    assert curator.get("").json()["version"] == "2"
    assert curator.finds(edited=True) == []


def test_local_edits_survive_release_after_release(curator):
    curator.edit("A:3", label="hound", synonyms=["pooch"])
    curator.post("terms/", label="kitten", parents=["cat"])
    second = released(("name: dog", 'name: Dog\ndef: "Barks." []\nsynonym: "cur" EXACT []'))
    assert curator.load(second) == {"conflicts": ["A:3"], "edited": ["A:3"]}
    assert curator.load(second.replace("data-version: 2", "data-version: 3")) == {}
    dog = curator.term("A:3")
    assert (dog["label"], dog["definition"], dog["synonyms"]) == (
        "hound",
        "Barks.",
        ["cur", "pooch"],
    )
    assert curator.finds(parent="A:4") == ["LOCAL:0000001"]


def test_an_edit_that_the_release_adopts_is_no_longer_local(curator):
    curator.edit("A:3", label="hound")
    curator.load(released(("name: dog", "name: hound")))
    assert curator.finds(edited=True) == []


@pytest.mark.parametrize(
    "swaps",
    [
        [(BIRD, "[Term]\nid: A:6\nname: bird\nis_obsolete: true\nreplaced_by: A:4\n")],
        [(BIRD, ""), ("name: cat", "name: cat\nalt_id: A:6")],
    ],
)
def test_ids_and_local_children_follow_a_replaced_term(curator, swaps):
    curator.post("terms/", id="X:1", label="wren", parents=["bird"])
    curator.load(released(*swaps))
    assert resolve(curator.ontology, ["A:6"]).found["A:6"].label == "cat"
    assert curator.term("X:1")["parents"] == ["A:4"]


def test_a_local_child_of_a_dropped_term_moves_up(curator):
    curator.post("terms/", id="X:1", label="wren", parents=["bird"])
    curator.load(released((BIRD, "")))
    assert curator.term("X:1")["parents"] == ["A:1"]


def test_a_released_child_of_a_locally_merged_term_follows_it(curator):
    curator.post("merge/", term="A:6", into="cat")
    curator.load(released(more=FISH.replace("A:1", "A:6")))
    assert curator.term("A:6")["obsolete"]
    assert curator.term("A:8")["parents"] == ["A:4"]


def test_the_local_link_stays_where_a_release_would_close_a_cycle(curator):
    curator.edit("A:6", parents=["cat"])
    assert curator.load(released((CAT, CAT + "is_a: A:6\n")))["conflicts"] == ["A:4"]
    assert [curator.term(code)["parents"] for code in ("A:6", "A:4")] == [["A:4"], ["A:2"]]


def test_opposite_merges_leave_one_term_alive(curator):
    curator.post("merge/", term="A:6", into="cat")
    curator.load(
        released((CAT, "[Term]\nid: A:4\nname: cat\nis_obsolete: true\nreplaced_by: A:6\n"))
    )
    assert resolve(curator.ontology, ["A:6"]).found["A:6"].code == "A:4"


def test_a_release_can_be_reverted_and_loaded_again(curator):
    curator.edit("A:4", label="feline")
    before = curator.records()
    curator.load(SECOND)
    after = curator.records()
    assert curator.revert(3).status_code == 201
    assert {code: curator.records()[code] for code in before} == before
    assert curator.term("A:8")["obsolete"]
    assert curator.get("").json()["version"] == "1"
    assert curator.finds(edited=True) == ["A:4"]
    curator.load(SECOND)
    assert curator.records() == after


def test_releases_are_reverted_one_after_the_other(curator):
    before = curator.records()
    curator.load(released(("name: dog", "name: Dog")))
    curator.load(released(("name: dog", "name: hound")).replace("version: 2", "version: 3"))
    assert "changed since (label)" in curator.revert(2).json()["detail"]
    assert curator.revert(3).status_code == curator.revert(2).status_code == 201
    assert (curator.records(), curator.get("").json()["version"]) == (before, "1")
    assert curator.finds(edited=True) == []


def test_reverting_a_release_under_a_later_one_is_a_local_edit(curator):
    curator.load(released(("name: dog", "name: Dog")))
    third = released(("name: dog", "name: Dog"), more=FISH).replace("version: 2", "version: 3")
    curator.load(third)
    assert curator.revert(2).status_code == 201
    assert (curator.get("").json()["version"], curator.finds(q="fish")) == ("3", ["A:8"])
    curator.load(third)
    assert (curator.term("A:3")["label"], curator.finds(edited=True)) == ("dog", ["A:3"])


def test_a_stale_preview_is_made_again_and_not_loaded(curator):
    upload = curator.preview(SECOND)
    curator.edit("A:3", label="hound")
    again = curator.accept(upload)
    assert (again["stage"], again["preview"]["groups"][0]["kind"]) == ("previewed", "conflicts")
    assert curator.finds(q="fish") == []
    assert curator.accept(again)["stage"] == "loaded"


@pytest.mark.parametrize(
    ("text", "cause"), [("id,label\n1,x", "shares no id"), ("[Term]\n?", "Line 2")]
)
def test_a_wrong_file_is_refused_and_not_kept(curator, text, cause):
    upload = curator.preview(text)
    assert upload["stage"] == "refused"
    assert cause in upload["problem"]
    assert not Upload.objects.get().data


def test_an_upload_whose_job_crashes_says_so_and_can_be_discarded(curator, monkeypatch):
    def crash(data):
        raise MemoryError

    monkeypatch.setattr(formats, "read", crash)
    monkeypatch.setattr("apps.jobs.running.MAX_ATTEMPTS", 1)
    upload = curator.preview(SECOND)
    assert (upload["stage"], "failed" in upload["problem"]) == ("refused", True)
    assert curator.person.delete(f"ontology-uploads/{upload['id']}/").status_code == 204


def test_an_upload_is_its_authors_alone(curator, admin, other):
    path = f"ontology-uploads/{curator.preview(SECOND)['id']}/"
    assert admin.get(path).status_code == admin.pages.get(f"/{path}").status_code == 404
    file = SimpleUploadedFile("a.obo", ANIMALS.encode())
    assert other.api.post("/api/v1/ontologies/animals/releases/", {"file": file}).status_code == 403
    assert curator.person.delete(path).status_code == 204


def test_an_admin_imports_exports_and_deletes_an_ontology(admin, editor, settings):
    def send(person, slug):
        file = SimpleUploadedFile("wrong.ending", ANIMALS.encode())
        return person.api.post("/api/v1/ontologies/", {"slug": slug, "file": file}).status_code

    assert [send(editor, "zoo"), send(admin, "a zoo"), send(admin, "zoo")] == [403, 400, 202]
    scheduler.run_until_idle()
    assert send(admin, "zoo") == 409
    exported = editor.get("ontologies/zoo/export/", format="skos")
    assert "zoo.skos.ttl" in exported["Content-Disposition"]
    assert formats.read(exported.content).terms == formats.read(ANIMALS.encode()).terms
    assert editor.get("ontologies/zoo/export/", format="pdf").status_code == 400
    assert editor.delete("ontologies/zoo/").status_code == 403
    assert admin.delete("ontologies/zoo/").status_code == 204
    assert admin.delete("ontologies/breast-imaging/").status_code == 400
    settings.MAX_ONTOLOGY_BYTES = 10
    assert send(admin, "zoo") == 413


def test_an_empty_ontology_takes_terms_and_a_release(admin):
    assert admin.post("ontologies/", slug="own", title="Our own").json()["live_terms"] == 0
    assert admin.pages.get("/ontologies/own/").status_code == 200
    assert admin.post("ontologies/own/terms/", label="first").status_code == 201


@pytest.mark.parametrize("ending", ["obo", "owl", "ttl", "skos.ttl", "csv"])
def test_the_command_exports_what_it_imports(db, tmp_path, ending):
    source = shared("ontologies/nif-dysfunction/NIF-Dysfunction.ttl")
    call_command("ontology", "import", source, "--name", "first")
    call_command("ontology", "export", "first", tmp_path / f"nif.{ending}")
    call_command("ontology", "import", tmp_path / f"nif.{ending}", "--name", "second")
    first, second = (records_of(Ontology.objects.get(slug=slug)) for slug in ("first", "second"))
    assert first == second == formats.read_file(source).terms


def test_the_command_previews_and_loads_a_release_once(animals, tmp_path, capsys):
    file = tmp_path / "next"
    file.write_text(SECOND)
    for options, said in [(["--preview"], "A:8  fish"), ([], "revision 2"), ([], "already has")]:
        call_command("ontology", "import", file, "--name", "animals", *options)
        assert said in capsys.readouterr().out
    call_command("ontology", "revert", "animals", "2")
    assert records_of(animals)["A:3"].label == "dog"


def test_the_command_names_what_is_wrong(animals, tmp_path):
    for arguments, cause in [
        (["import", tmp_path / "absent", "--name", "x"], "No such file"),
        (["export", "plants", tmp_path / "x.obo"], "There are: animals"),
        (["export", "animals", tmp_path / "x.pdf"], ".obo"),
        (["revert", "animals", "9"], "no revision 9"),
    ]:
        with pytest.raises(CommandError, match=cause):
            call_command("ontology", *arguments)


def test_evaluate_counts_what_a_format_loses(tmp_path, capsys, monkeypatch):
    (tmp_path / "a.obo").write_text(ANIMALS)
    monkeypatch.setattr(formats.table, "write", lambda document: b"id,label\nA:1,animal")
    call_command("evaluate", "ontologies", tmp_path / "a.obo", "--json")
    figures = json.loads(capsys.readouterr().out)
    assert figures["read"]["a.obo"]["terms"] == 7
    assert figures["changed"]["a.obo"] == dict.fromkeys(formats.FORMATS, 0) | {"csv": 6}


def test_local_edits_outlast_a_release_that_is_the_ontologys_own_export(curator):
    curator.edit("A:3", label="hound")
    curator.post("terms/", label="kitten", parents=["cat"])
    curator.load(curator.get("export/", format="obo").getvalue().decode())
    curator.load(released(more=FISH))

    assert curator.term("A:3")["label"] == "hound"
    assert curator.finds(parent="A:4") == ["LOCAL:0000001"]


def test_a_release_that_brings_a_label_which_was_added_here_is_a_conflict(curator):
    curator.post("terms/", label="Fish", parents=["animal"])
    assert curator.load(released(more=FISH))["conflicts"] == ["LOCAL:0000001"]


def test_a_release_gives_no_parents_to_a_term_that_was_retired_here(curator):
    curator.post("retire/", term="A:6", confirm=True)
    assert curator.load(released((BIRD, BIRD + "is_a: A:2\n")))["conflicts"] == ["A:6"]
    assert (curator.term("A:6")["obsolete"], curator.term("A:6")["parents"]) == (True, [])
