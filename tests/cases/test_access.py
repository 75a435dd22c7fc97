import re

import pytest
from django.core.management import CommandError, call_command

from apps.accounts.services import change_member
from apps.cases import selectors, urls
from apps.cases.models import CaseBase


def addresses(study):
    """Every page and endpoint of a base, from the routes themselves."""
    case, image = study.id_of("a1"), study.add_image("a1").split("/")[1]
    for prefix, routes in [("/cases/study/", urls.base_pages), (study.url, urls.base_endpoints)]:
        for route in map(str, (each.pattern for each in routes)):
            route = route.replace("<int:pk>", image if route.startswith("images") else str(case))
            yield prefix + route.replace("<str:name>", "owner")
    yield study.url


@pytest.mark.parametrize("who", ["other", "admin"])
def test_a_non_member_gets_404_by_every_route(study, who, request):
    person = request.getfixturevalue(who)
    for address in addresses(study):
        client = person.api if address.startswith("/api") else person.pages
        answers = {getattr(client, verb)(address).status_code for verb in ("get", "post", "delete")}
        assert answers - {405} == {404}, address
    assert person.get("casebases/").json()["count"] == 0
    assert b"A study" not in person.pages.get("/cases/").content
    assert (
        selectors.count_cases_with(person.member, CaseBase.objects.get().ontology, ["BI:0112"]) == 0
    )


def test_a_visitor_gets_nothing_even_on_an_open_site(study, visitor, settings):
    settings.OPEN_TO_VISITORS = True
    for address in addresses(study):
        assert visitor.pages.get(address).status_code in (302, 401), address


def test_every_page_opens_for_a_member(study):
    for address in addresses(study):
        assert study.person.pages.get(address).status_code in (200, 302, 405), address


def test_a_case_of_another_base_cannot_be_reached_through_ones_own(study, other):
    case, image = study.id_of("a1"), study.add_image("a1")
    other.post("casebases/", slug="mine")
    for path in (f"cases/{case}/", f"cases/{case}/history/", f"{image}pixels/"):
        assert other.get(f"casebases/mine/{path}").status_code == 404
    assert other.post("casebases/mine/similar/", case=case).status_code == 404


def test_a_reader_searches_but_changes_nothing(study, other):
    reader, case = study.admit(other, "read"), study.id_of("a1")
    image = study.add_image("a1")
    assert reader.ranks("vascular")[0] == "d"
    refused = [
        reader.post("cases/", reference="x"),
        reader.patch(f"cases/{case}/", notes="x"),
        reader.delete(f"cases/{case}/"),
        reader.send("import/", b"reference\nx"),
        reader.post(f"{image}black-out/", area=[0, 0, 5, 5]),
        reader.patch(image, region=None),
        reader.delete(image),
    ]
    assert {response.status_code for response in refused} == {403}


def test_only_a_manager_manages_and_a_base_keeps_one(study, other):
    writer = study.admit(other, "write")
    assert other.api.put(f"{study.url}members/other/", {"access": "manage"}).status_code == 403
    assert writer.delete().status_code == writer.patch("", title="x").status_code == 403
    assert "needs a manager" in study.delete("members/owner/").json()["detail"]
    assert writer.delete("members/other/").status_code == 204
    assert writer.get().status_code == 404


def test_a_base_whose_only_manager_is_removed_can_be_handed_over(study, other, admin):
    writer, reader = study.admit(other, "write"), study.admit(admin, "read")
    with pytest.raises(CommandError, match="has a manager"):
        call_command("cases", "manager", "other", "--base", "study")
    change_member(member=study.person.member, is_active=False)
    assert "tagsite cases manager" in other.pages.get("/cases/study/settings/").text
    assert reader.delete("members/admin/").status_code == 204
    call_command("cases", "manager", "other", "--base", "study")
    assert writer.patch("", title="Mine now").status_code == 200


def test_deleting_a_base_deletes_its_files(study, stored, django_capture_on_commit_callbacks):
    study.add_image("a1")
    with django_capture_on_commit_callbacks(execute=True):
        assert study.delete().status_code == 204
    files, rows = stored()
    assert not files
    assert not re.search("Röntgen|A study", rows)


def test_django_admin_has_no_cases(study, admin):
    assert admin.pages.get("/admin/cases/").status_code == 404
