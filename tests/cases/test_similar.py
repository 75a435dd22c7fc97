import pytest

from apps.cases import learning
from apps.cases.demo import load_demo_cases
from apps.cases.learnt import store_of
from apps.cases.models import CaseBase
from apps.jobs import scheduler
from apps.ontologies import builtin
from tests.ontologies.samples import install_first_version
from tests.support.files import shared

FINDINGS = ["pleomorphic", "CLUSTERED", "BI:0605"]


@pytest.mark.parametrize("method", ["likelihood", "weighted", "distance"])
def test_twins_come_first_whatever_their_outcome_and_the_limit_is_filled(study, method):
    results = study.similar(*FINDINGS, method=method, limit=6)["results"]
    assert [each["reference"] for each in results[:4]] == ["a1", "a2", "b", "c"]
    assert [each["score"] for each in results[:3]] == pytest.approx([1, 1, 1])
    assert len(results) == 6


@pytest.mark.parametrize("method", ["likelihood", "distance"])
def test_each_term_says_what_it_matched_and_how(study, method):
    results = study.similar("pleomorphic", "clustered", method=method)["results"]
    sibling, same = next(each for each in results if each["reference"] == "c")["why"]
    assert sibling["path"] == [
        "pleomorphic calcification",
        "suspicious calcification",
        "amorphous calcification",
    ]
    assert 0 < sibling["strength"] < same["strength"]
    assert (sibling["matched"], same["path"]) == ("BI:0131", ["grouped distribution"])


def test_the_papers_method_also_walks_associations(study):
    why = study.similar("spiculated", method="weighted")["results"][0]["why"]
    assert why[0]["path"] == ["spiculated margin", "BI-RADS 5"]


@pytest.mark.parametrize("name", ["Benign", "BI:0701"])
def test_a_query_may_name_an_outcome(study, name):
    assert study.ranks(*FINDINGS, name)[0] == "b"


def test_a_stored_case_leaves_its_patient_out_unless_asked(study):
    case = study.id_of("a1")
    assert study.ranks(case=case)[:2] == ["b", "c"]
    assert study.ranks(case=case, same_patient=True)[:2] == ["a2", "b"]
    assert study.similar(case=case)["patients"] == 1


def test_a_stored_query_is_not_told_its_own_outcome(study):
    case = study.id_of("e")
    before = study.similar(case=case)
    study.patch(f"cases/{case}/", outcome="benign")
    study.learn()
    after = study.similar(case=case)
    assert after["outcomes"] == pytest.approx(before["outcomes"])
    assert after["results"] == before["results"]


def test_shares_count_patients_and_come_with_base_rates(study):
    answer = study.similar(*FINDINGS)
    assert sum(answer["outcomes"].values()) == pytest.approx(1)
    assert answer["patients"] == 2
    malignant = next(d for d in answer["outcome_details"] if d["outcome"] == "malignant")
    assert malignant["base_rate"] == pytest.approx(2 / 5)
    assert malignant["low"] < 0.15 < malignant["share"] < 0.85 < malignant["high"]
    assert study.similar("vascular")["outcomes"]["benign"] > 0.6


def test_the_page_says_when_no_patient_stands_behind_the_shares(study):
    def page(*terms):
        return study.person.pages.get("/cases/study/similar/", {"terms": "\n".join(terms)}).text

    assert "2 patients who have all of these findings" in page(*FINDINGS)
    assert "the shares are estimated" in page("vascular", "segmental")


def test_a_base_answers_while_empty_and_before_it_has_learnt(empty):
    assert empty.similar("oval")["results"] == []
    assert empty.get("model/").json()["cases"] == 0
    empty.learn()
    assert empty.person.pages.get("/cases/study/model/").status_code == 200
    empty.load("reference,terms\nx,round\nblank,\ny,oval")
    store_of(CaseBase.objects.get().uid).withdraw()
    for method in ("likelihood", "weighted"):
        answer = empty.similar("oval", method=method)
        assert [each["reference"] for each in answer["results"]] == ["y", "x", "blank"]
    assert answer["learning"]
    assert "outcomes" not in answer


def test_a_write_shows_in_the_next_search_and_is_then_learnt(study):
    study.post("cases/", reference="new", terms=["oval"], outcome="cyst")
    study.delete(f"cases/{study.id_of('d')}/")
    assert study.ranks("oval")[0] == "new"
    assert "d" not in study.ranks("vascular")
    assert study.person.get("status/").json()["jobs_pending"] >= 1
    scheduler.run_until_idle()
    answer = study.similar("oval")
    assert not answer["learning"]
    assert "cyst" in answer["outcomes"]
    assert learning.due_bases() == []


@pytest.mark.parametrize("method", ["likelihood", "distance"])
def test_cases_changed_since_learning_score_as_they_will_afterwards(empty, method):
    empty.load("reference,terms\nw,oval\nx,round; obscured\ny,oval; spiculated\nz,vascular")
    empty.learn()
    empty.delete(f"cases/{empty.id_of('w')}/")
    empty.load("reference,terms\nz,oval; obscured\nnew,irregular")
    early = empty.similar("oval", "obscured", method=method)
    empty.learn()
    assert early["learning"]
    assert early["results"][0]["reference"] == "z"
    assert early["results"] == empty.similar("oval", "obscured", method=method)["results"]


def test_bad_queries_name_their_cause(study):
    for body, cause in [
        ({"terms": ["oval"], "method": "magic"}, "magic"),
        ({"terms": ["ovoid"]}, "ovoid"),
        ({"terms": []}, "at least one term"),
        ({"terms": "oval"}, "list"),
    ]:
        response = study.post("similar/", **body)
        assert response.status_code == 400
        assert cause in response.text


def test_the_demo_base_is_marked_and_has_a_whole_model(owner):
    base = load_demo_cases(owner.member)
    assert load_demo_cases(owner.member) is None
    learning.learn_base(base.pk)
    model = owner.get(f"casebases/{base.slug}/model/").json()
    assert "Synthetic" in base.title
    assert model["inference"] == "junction tree"
    assert set(model["validation"]) == {"likelihood", "weighted", "distance", "set overlap"}
    assert {scale["source"] for scale in model["visual"]} == {"quantiles"}
    s, w, sim = (model["matrices"][name] for name in ("s", "w", "sim"))
    assert sim[0][1] == pytest.approx(s[0][1] * w[0][1], abs=1e-4)
    assert "<polyline" in owner.pages.get(f"/cases/{base.slug}/model/").text


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_a_kind_of_finding_is_found_in_a_base_of_both_kinds(db, request, is_upgraded):
    if is_upgraded:
        install_first_version()
    empty = request.getfixturevalue("empty")
    for kind in ("calc", "mass"):
        table = shared(f"cases/cbis-ddsm/{kind}_case_description_train_set.csv").read_bytes()
        # The first version took the kind for a part of the reference, and not for a term.
        empty.load(table, columns={"abnormality type": "reference"} if is_upgraded else {})
    builtin.install()
    empty.learn()

    for terms, kind in [(["calcification"], "calcification"), (["mass", "spiculated"], "mass")]:
        assert {name.split("_")[-1] for name in empty.ranks(*terms, limit=20)} == {kind}


def test_a_finding_is_not_taken_for_the_outcome_of_the_same_name(empty):
    rows = [
        "a,vascular; round,vascular",
        "b,vascular; oval,Marfan",
        "c,oval,Marfan",
        "d,round,other",
    ]
    empty.load("\n".join(["reference,terms,outcome", *rows]))
    empty.learn()
    for name in ("vascular", "BI:0112"):
        results = empty.similar(name, limit=2)["results"]
        assert {each["reference"] for each in results if each["score"] > 0} == {"a", "b"}


def test_a_base_that_cannot_learn_does_not_hold_up_the_others(empty, owner, monkeypatch):
    owner.post("casebases/", slug="later")
    owner.post("casebases/later/cases/", reference="x", terms=["oval"])
    empty.load("reference,terms\na,oval")
    failing, learn = CaseBase.objects.get(slug="study").pk, learning.learn_base
    monkeypatch.setattr(learning, "learn_base", lambda pk: 1 / 0 if pk == failing else learn(pk))
    scheduler.run_until_idle()
    assert learning.due_bases() == [failing]
