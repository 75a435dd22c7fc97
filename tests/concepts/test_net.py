import csv
import io
from xml.etree import ElementTree

import pytest

from apps.jobs.scheduler import run_until_idle
from tests.support.concepts import add_concept, counts_in_net, learn_looks, net_of

PAGES = ["", "clusters/", "list/", "concept/?name=fence", "pair/?a=fence&b=garden"]
GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"


def test_an_empty_site_has_an_empty_net_and_says_how_to_get_one(owner):
    assert net_of(owner) == {"nodes": [], "edges": [], "edge_count": 0, "clusters": []}
    for page in PAGES[:3]:
        assert "No concepts yet" in owner.pages.get(f"/concepts/{page}").text


def test_the_net_is_said_to_be_on_its_way_as_soon_as_photos_arrive(owner):
    owner.upload("demo")
    assert "The net is being learnt" in owner.pages.get("/concepts/").text
    run_until_idle()
    assert "No concepts yet" in owner.pages.get("/concepts/").text


def test_a_net_of_few_concepts_says_what_a_concept_needs(owner):
    for _ in range(10):
        owner.upload("demo")
    run_until_idle()
    page = owner.pages.get("/concepts/").text
    assert "only 1 concept so far" in page
    assert "once 10 shared photos carry it" in page


@pytest.mark.parametrize("query", [{"measure": "nope"}, {"edges": "nope"}])
def test_unknown_choices_are_refused_by_name(owner, query):
    response = owner.get("concepts/net/", **query)
    assert (response.status_code, "nope" in response.text) == (400, True)


def test_the_net_opens_on_concepts_pairs_and_clusters(owner):
    photos = learn_looks(owner)
    net = net_of(owner)
    cluster_of = {node["name"]: node["cluster"] for node in net["nodes"]}
    assert cluster_of["fence"] == cluster_of["reeds"] != cluster_of["blinds"] == cluster_of["home"]
    [gardens] = [each for each in net["clusters"] if each["id"] == cluster_of["fence"]]
    assert set(owner.finds(gardens["query"])) == {*photos["fence"], *photos["reeds"]}
    assert len(net_of(owner, edges="tenth")["edges"]) == 2
    assert len(net_of(owner, edges="mean")["edges"]) == 6
    cut = net_of(owner, most_edges=3)
    assert (cut["edges"], cut["edge_count"]) == (net["edges"][:3], len(net["edges"]))

    fence = owner.get("concepts/concept/", name="FENCE").json()
    assert {each["name"] for each in fence["neighbours"][:2]} == {"reeds", "garden"}
    assert {pk for topic in fence["topics"] for pk in topic["photos"]} <= set(photos["fence"])
    assert sum(topic["share"] for topic in fence["topics"]) == pytest.approx(1, abs=0.25)
    pair = owner.get("concepts/pair/", a="fence", b="garden").json()
    assert (pair["together"], sorted(pair["shared_photos"])) == (5, photos["fence"][:5])
    assert {each["name"]: each["score"] for each in pair["measures"]}["dice"] == 0.5
    assert owner.get("concepts/pair/", a="fence", b="fence").status_code == 200
    for page in PAGES[1:]:
        assert "garden" in owner.pages.get(f"/concepts/{page}").text
    assert ">blinds</a></th>" not in owner.pages.get("/concepts/list/?find=FEN").text


def test_what_turns_private_leaves_the_net_before_any_relearning(owner, other, visitor, settings):
    photos = learn_looks(owner)
    hidden = [*photos["reeds"], *photos["fence"][:9]]
    for pk in hidden:
        owner.patch(f"photos/{pk}/", visibility="private")

    assert counts_in_net(other) == {"fence": 1, "blinds": 10, "shelves": 10, "home": 10}
    assert counts_in_net(owner)["reeds"] == 10
    fence = other.get("concepts/concept/", name="fence").json()
    shown = {*fence["photos"], *(pk for topic in fence["topics"] for pk in topic["photos"])}
    assert shown == {photos["fence"][9]}
    assert not {node["cover"] for node in net_of(other)["nodes"]} & set(hidden)
    assert other.get("concepts/concept/", name="reeds").status_code == 404
    assert other.get("concepts/pair/", a="fence", b="reeds").status_code == 404
    answers = [other.pages.get(f"/concepts/{page}") for page in PAGES[:4]]
    answers += [other.get(f"concepts/net/{kind}") for kind in ("", "csv/", "graphml/")]
    answers += [other.get("concepts/pair/", a="fence", b="home"), other.pages.get("/?q=fence")]
    answers.append(other.get("search/", q="fence", expand="true"))
    for answer in answers:
        assert (answer.status_code, "reeds" in answer.text) == (200, False)

    assert visitor.get("concepts/net/").status_code == 401
    settings.OPEN_TO_VISITORS = True
    owner.patch(f"photos/{photos['blinds'][-1]}/", visibility="public")
    assert counts_in_net(visitor) == {"blinds": 1}


def test_exports_keep_awkward_names_as_text(owner):
    names = ['<b> & "c"', "=1+1"]
    add_concept(owner, *names)
    run_until_idle()
    root = ElementTree.fromstring(owner.get("concepts/net/graphml/").content)
    assert sorted(node[0].text for node in root.iter(f"{GRAPHML}node")) == names
    assert [edge.attrib for edge in root.iter(f"{GRAPHML}edge")] == [
        {"source": "n0", "target": "n1"}
    ]
    [row] = csv.DictReader(io.StringIO(owner.get("concepts/net/csv/").content.decode("utf-8-sig")))
    assert (row["a"], row["b"]) == (names[0], "'=1+1")
    assert "<b>" not in owner.pages.get("/concepts/clusters/").text


def test_pages_ask_as_many_queries_for_more_concepts(owner, django_assert_max_num_queries):
    learn_looks(owner)
    owner.pages.get("/concepts/")
    for page in PAGES:
        with django_assert_max_num_queries(16):
            owner.pages.get(f"/concepts/{page}")


def test_expansion_is_offered_shown_and_removable(owner):
    photos = learn_looks(owner)
    plain = owner.search("fence")
    assert (plain["expanded_with"], photos["reeds"][-1] in owner.finds("fence")) == ([], False)
    assert "Widen the search" in owner.pages.get("/?q=fence").text

    wide = owner.search("fence", expand="true")
    assert {each["name"] for each in wide["expanded_with"]} == {"reeds", "garden"}
    found = [photo["id"] for photo in wide["results"]]
    assert found[: plain["count"]] == [photo["id"] for photo in plain["results"]]
    assert set(found) == {*photos["fence"], *photos["reeds"]}
    assert "reeds, which is close to fence" in wide["results"][-1]["why"]
    assert "without=reeds" in owner.pages.get("/?q=fence&expand=true").text

    assert owner.finds("fence", expand="true", without=["reeds", "garden"]) == owner.finds("fence")
    assert set(owner.finds("fence", expand="true", method="exact")) == set(photos["fence"])
    assert set(owner.finds('"fence"', expand="true")) == set(photos["fence"])
    assert not set(owner.finds("fence -reeds", expand="true")) & set(photos["reeds"])


def test_the_papers_methods_suggest_concepts_by_how_a_picture_looks(owner, other):
    [photo] = add_concept(other, angle=90, count=1)
    methods = ("crm", "dcmrm-ngd", "dcmrm-flickr")

    def suggested(method):
        return other.get(f"photos/{photo}/suggestions/", method=method).json()["results"]

    assert suggested("dcmrm-ngd") == []
    photos = learn_looks(owner)
    for method in methods:
        assert {each["name"] for each in suggested(method)[:3]} == {"blinds", "shelves", "home"}
    plain, related = ({each["name"]: each["score"] for each in suggested(m)} for m in methods[:2])
    assert related["home"] > plain["home"]  # it shares photos with both look-alikes
    assert 'value="blinds"' in other.pages.get(f"/photos/{photo}/?suggest=crm").text

    for pk in photos["blinds"]:
        owner.patch(f"photos/{pk}/", visibility="private")
    assert not any("blinds" in str(suggested(method)) for method in methods)
