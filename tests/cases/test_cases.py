from html import escape

import pytest

from tests.support.forms import fields_of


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
    assert [each.case.reference for each, _image in page.context["others"]] == ["a2"]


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


def test_a_lesson_goes_through_the_ticked_cases_in_order_and_hides_each_answer(study, other):
    pages, first, second = study.person.pages, study.id_of("e"), study.id_of("b")
    other.post("casebases/", slug="theirs")
    foreign = other.post("casebases/theirs/cases/", reference="x").json()["id"]
    page = pages.get(
        "/cases/study/quiz/", {"lesson": "", "case": [first, foreign, second]}, follow=True
    )
    assert ("Case 1 of 2" in page.text, page.context["case"].pk) == (True, first)
    lesson = f"?case={first}&case={second}"
    revealed = pages.get(f"/cases/study/quiz/{first}/{lesson}&reveal=")
    assert "malignant" in revealed.text
    assert f'href="/cases/study/quiz/{second}/{escape(lesson)}"' in revealed.text
    too_long = pages.get("/cases/study/quiz/", {"lesson": "", "case": range(1, 202)})
    assert "at most 200 cases" in too_long.text
    assert "End the lesson" in pages.get(f"/cases/study/quiz/{second}/{lesson}").text
    assert "Tick the cases" in pages.get("/cases/study/quiz/?lesson=", follow=True).text


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("pleomorphic -malignant", ["b"]),
        ("pleomorphic AND benign", ["b"]),
        ("vascular OR segmental", ["d", "e"]),
        ('clustered -(amorphous OR "last Röntgen")', ["a2", "b"]),
        ("BI:0131", ["c"]),
    ],
)
def test_the_list_takes_the_operators_of_a_search(study, query, found):
    assert list(study.cases(q=query)) == found


def test_two_people_who_edit_different_fields_both_keep_their_edits(study):
    case = study.id_of("d")
    address = f"/cases/study/{case}/edit/"
    form = fields_of(study.person.pages.get(address)) | {"notes": "Mine"}
    study.patch(f"cases/{case}/", outcome="malignant")

    assert study.person.pages.post(address, form).status_code == 302
    assert (study.cases()["d"]["outcome"], study.cases()["d"]["notes"]) == ("malignant", "Mine")


def test_an_edit_of_the_same_field_is_warned_of_and_erases_no_other_field(study):
    case = study.id_of("d")
    address = f"/cases/study/{case}/edit/"
    form = fields_of(study.person.pages.get(address)) | {"notes": "Mine"}
    study.patch(f"cases/{case}/", outcome="malignant", notes="Theirs")

    warned = study.person.pages.post(address, form)
    assert (warned.status_code, study.cases()["d"]["notes"]) == (409, "Theirs")
    study.person.pages.post(address, fields_of(warned))
    assert (study.cases()["d"]["outcome"], study.cases()["d"]["notes"]) == ("malignant", "Mine")
