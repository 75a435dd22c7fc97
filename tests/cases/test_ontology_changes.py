import pytest

from apps.cases import learning
from apps.ontologies.models import BUILT_IN, Ontology, Term
from apps.ontologies.services import editing, reverting

AMORPHOUS, PLEOMORPHIC, VASCULAR = "BI:0131", "BI:0132", "BI:0112"


def term(code):
    return Term.objects.get(code=code)


def test_cases_follow_a_merge_and_get_their_term_back_with_its_revert(study, admin):
    editing.merge_term(actor=admin.member, term=term(AMORPHOUS), into=PLEOMORPHIC)
    case = study.cases()["c"]
    assert case["terms"][0] == PLEOMORPHIC
    assert learning.due_bases()
    study.learn()
    scores = {r["reference"]: r["score"] for r in study.similar(*case["terms"])["results"]}
    assert scores["c"] == scores["b"] == pytest.approx(1)
    study.patch(f"cases/{case['id']}/", terms=case["terms"], notes="Saved meanwhile")
    merge = Ontology.objects.get(slug=BUILT_IN).changes.first()
    reverting.revert(actor=admin.member, change=merge)
    assert study.cases()["c"]["terms"][0] == AMORPHOUS


def test_a_case_keeps_a_retired_term_that_no_other_can_take(study, admin):
    editing.retire_term(actor=admin.member, term=term(VASCULAR))
    study.learn()
    case = study.cases()["d"]
    assert study.patch(f"cases/{case['id']}/", terms=case["terms"]).json()["terms"][0] == VASCULAR
    assert "retired" in study.person.pages.get(f"/cases/study/{case['id']}/").text
    assert "retired" in study.post("cases/", reference="x", terms=[VASCULAR]).json()["detail"]
    assert study.load(study.get("export/").content)["updated"] == 0


def test_a_new_term_can_be_searched_before_it_is_learnt(study, admin):
    ontology = Ontology.objects.get(slug=BUILT_IN)
    editing.add_term(actor=admin.member, ontology=ontology, label="powdery", parents=[AMORPHOUS])
    study.post("cases/", reference="new", terms=["powdery"])
    assert list(study.cases(q="powdery")) == ["new"]
    assert study.ranks("powdery")[:2] == ["new", "c"]
    assert study.ranks(case=study.id_of("new"))[0] == "c"


def test_a_curator_who_is_a_member_is_told_how_many_cases_an_edit_touches(study, admin):
    study.admit(admin, "read")
    assert admin.post(f"ontologies/{BUILT_IN}/retire/", term=PLEOMORPHIC).json()["cases"] == 3
    assert not term(PLEOMORPHIC).obsolete


def test_the_quiz_gives_a_retired_finding_and_hides_a_retired_assessment(study, admin):
    for code in (VASCULAR, study.cases()["d"]["terms"][1]):
        editing.retire_term(actor=admin.member, term=term(code))
    study.learn()
    question = study.person.pages.get(f"/cases/study/quiz/{study.id_of('d')}/").text
    assert ("vascular" in question, "BI-RADS 2" in question) == (True, False)


def test_the_case_list_says_when_it_has_not_learnt_an_edit_of_the_ontology(study, admin):
    def is_behind():
        return study.person.pages.get("/cases/study/", {"q": "vascular"}).context["is_behind"]

    editing.retire_term(actor=admin.member, term=term(AMORPHOUS))
    assert is_behind()
    study.learn()
    assert not is_behind()


def test_an_export_from_another_site_keeps_its_meaning(empty, admin):
    ontology = Ontology.objects.get(slug=BUILT_IN)
    for label in ("glassy", "powdery"):
        editing.add_term(actor=admin.member, ontology=ontology, label=label, parents=[AMORPHOUS])
    editing.retire_term(actor=admin.member, term=term(VASCULAR))
    table = f"""reference,patient,terms,labels,outcome,notes
        a,NA,LOCAL:0000001,powdery,benign without callback,
        b,,{VASCULAR},vascular calcification,n.o.s.,
        c,,LOCAL:0000002,unheard of,,
        d,,LOCAL:0000002; LOCAL:0000003,glassy; powdery,,"""
    [problem] = empty.load(table)["problems"]

    assert (problem["value"], problem["rows"]) == ("unheard of", [4])
    assert [
        [case[name] for name in ("patient", "terms", "outcome")] for case in empty.cases().values()
    ] == [
        ["NA", ["LOCAL:0000002"], "benign without callback"],
        ["", [VASCULAR], "n.o.s."],
        ["", [], None],
        ["", ["LOCAL:0000001", "LOCAL:0000002"], None],
    ]
