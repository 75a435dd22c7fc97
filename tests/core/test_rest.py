from tests.operations.world import send
from tests.support.files import picture


def test_a_mistyped_field_is_refused_where_passing_over_it_would_harm(owner):
    photo = owner.upload()
    selection = owner.post("selections/", photos=[photo]).json()["id"]
    for mistake, response in {
        "private": send(owner, "imports/", picture(), private=True),
        "readonly": owner.post("tokens/", name="script", readonly=True),
        "exclude": owner.post("selections/", q="", exclude=[photo]),
        "dry_run": owner.post("bulk-edits/", selection=selection, delete=True, dry_run=True),
    }.items():
        assert response.status_code == 400
        assert response.json()["detail"].startswith(f"{mistake}: There is no such field. Use: ")


def test_the_list_of_photos_does_not_pass_for_a_search(owner):
    assert "search/?q=" in owner.get("photos/", q="cat").json()["detail"]


def test_every_refusal_has_a_detail_that_says_what_to_change(owner, visitor):
    address = f"photos/{owner.upload()}/"
    assert "private, shared, public" in owner.patch(address, visibility="secret").json()["detail"]
    assert owner.patch(address, tags=[None]).json()["detail"].startswith("tags: ")
    assert owner.post("selections/").json()["detail"].startswith("Give a search")
    assert "Authorization: Token" in visitor.get("me/").json()["detail"]


def test_the_schema_describes_each_operation_and_its_refusals(visitor):
    paths = visitor.get("schema/").json()["paths"]
    operations = {each["operationId"]: each for path in paths.values() for each in path.values()}
    assert [name for name, each in operations.items() if not each.get("description")] == []
    assert all("4XX" in each["responses"] for each in operations.values())
    assert operations["tokens_destroy"]["description"] == "Your own API tokens. Delete one."
    assert "all its cases and images" in operations["casebases_destroy"]["description"]


def test_a_mistyped_parameter_of_a_search_or_an_ontology_edit_is_refused(admin):
    term = "ontologies/breast-imaging/terms/BI:0131/"
    revision = admin.get(term).json()["revision"]
    for mistake, response in {
        "query": admin.get("search/", query="sky"),
        "name": admin.patch(term, revision=revision, name="hazy"),
    }.items():
        assert (response.status_code, response.json()["detail"].split(":")[0]) == (400, mistake)
