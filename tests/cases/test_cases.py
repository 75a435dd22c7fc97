from django.db import connection
from django.test.utils import CaptureQueriesContext


def test_a_case_takes_ids_labels_and_synonyms(study):
    terms = ["BI:0131", "Grouped distribution", "category 4a", "clustered"]
    case = study.post("cases/", reference="new", terms=terms, outcome="BENIGN").json()
    assert (case["terms"], case["outcome"]) == (["BI:0131", "BI:0221", "BI:0606"], "benign")


def test_bad_cases_are_refused_with_the_cause(study):
    for body, cause in [
        ({"reference": "a1"}, "Another case"),
        ({"terms": ["oval"]}, "needs a reference"),
        ({"reference": "x", "terms": ["ovoid"]}, "“ovoid” is not a term"),
        ({"reference": "x" * 201}, "200 characters"),
    ]:
        assert cause in study.post("cases/", **body).json()["detail"]


def test_an_edit_is_kept_in_the_history_and_never_overwrites_silently(study):
    path = f"cases/{study.id_of('d')}/"
    assert study.patch(path, outcome=None, version=1).json()["outcome"] is None
    assert study.patch(path, notes="late", version=1).status_code == 409
    latest = study.get(f"{path}history/").json()["results"][0]
    assert (latest["author"], latest["changes"]) == ("owner", {"outcome": ["benign", ""]})


def test_a_refused_form_keeps_what_was_typed(study):
    form = {"reference": "x", "terms": "oval\novoid", "notes": "Long notes"}
    page = study.person.pages.post("/cases/study/new/", form)
    assert page.status_code == 400
    assert "Long notes" in page.text
    assert "“ovoid” is not a term" in page.text


def test_search_finds_text_terms_and_terms_below(study):
    assert list(study.cases(q="RÖNTGEN")) == ["a1"]
    assert list(study.cases(q="BI-RADS 5")) == ["e"]
    assert list(study.cases(q="suspicious calcification")) == ["a1", "a2", "b", "c", "e"]
    assert list(study.cases(q="pleomorph benign")) == ["b"]
    assert list(study.cases(patient="A")) == ["a1", "a2"]


def test_a_case_is_shown_with_its_patients_others(study):
    page = study.person.pages.get(f"/cases/study/{study.id_of('a1')}/")
    assert [each.case.reference for each in page.context["others"]] == ["a2"]


def test_the_quiz_holds_no_answer_until_asked(study):
    case = study.id_of("a1")
    study.patch(f"cases/{case}/", terms=["pleomorphic", "BI-RADS 4C", "malignant"])
    hidden, revealed = (
        study.person.pages.get(f"/cases/study/quiz/{case}/{query}").text
        for query in ("", "?reveal")
    )
    assert "pleomorphic" in hidden
    for answer in ("BI-RADS 4C", "malignant", "Röntgen"):
        assert answer not in hidden
        assert answer in revealed
    assert not any("BI-RADS" in label for label in study.get("quiz/").json()["labels"])


def test_queries_do_not_grow_with_the_rows(study):
    def queries():
        study.learn()
        study.similar("clustered")
        with CaptureQueriesContext(connection) as captured:
            study.get("cases/")
            study.person.pages.get("/cases/study/")
            study.person.pages.get("/cases/study/similar/?terms=clustered")
        return len(captured)

    queries()
    before = queries()
    study.load("reference,terms\n" + "\n".join(f"n{n},clustered" for n in range(30)))
    assert queries() == before
