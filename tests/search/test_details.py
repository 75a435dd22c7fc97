"""Finding photos by people, places, cameras, folders and vague dates, and who may do so."""

import io
import zipfile

import pytest

from apps.index import live

BERGEN = "60.3975, 5.3246"
DESCRIBED = {
    "people": ["Åsa Lind"], "place": "Bryggen", "camera": "NIKON Z 6", "lens": "Nikkor 50mm",
    "folder": "Trips/Fjords", "label": "Purple", "headline": "Herring", "exposure": "f/8, ISO 400",
}  # fmt: skip
WORDS = ["asa lind", "bryggen", "nikon", "nikkor", "fjords", "purple", "herring", "ISO 400"]
FILTERS = [
    "person:asa", "place:BRYGGEN", "camera:nikon", "lens:50mm", "folder:trips", "label:purple",
    "headline:herring", "exposure:f/8",
]  # fmt: skip
LOCATED = ["Bergen", '"Norway"', "place:bergen", 'place:"Bergen, Norway"']


def all_that_is_said(person, pk):
    pages = [person.pages.get(path).text for path in ("/", f"/photos/{pk}/")]
    answers = [person.get(path).text for path in ("search/", f"photos/{pk}/", "tags/")]
    return " ".join([*pages, *answers])


@pytest.mark.parametrize("is_published", [False, True])
def test_each_detail_is_found_by_words_with_a_reason_and_by_its_filter(owner, is_published):
    pk, _plain = owner.upload(coordinates=BERGEN, **DESCRIBED), owner.upload()
    if is_published:
        live.rebuild()
    for query in [*WORDS, *FILTERS, *LOCATED]:
        (hit,) = owner.search(query)["results"]
        assert (hit["id"], "in the " in hit["why"]) == (pk, True), query


def test_a_tag_ranks_above_a_folder_or_a_camera(owner):
    tagged = owner.upload("canon")
    others = {owner.upload("dog", camera="Canon EOS"), owner.upload("cat", folder="Canon")}
    first, *rest = owner.finds("canon")
    assert (first, set(rest)) == (tagged, others)


def test_a_folder_is_found_by_whole_levels_with_all_below_it(owner):
    paths = ["a/Été", "a/Été/x", "a/Été 2", "b/a/Été", "a/ete", "a-b", "a b"]
    ids = {owner.upload(folder=path): path for path in paths}
    for query, expected in {
        "folder:ete": {"a/Été", "a/Été/x", "b/a/Été", "a/ete"},
        "folder:A/ete/x/": {"a/Été/x"},
        "folder:/a/Été": {"a/Été", "a/Été/x"},
        "folder:/A/ETE": {"a/Été", "a/Été/x", "a/ete"},
        "folder:/a-b": {"a-b"},
        "folder:/x": set(),
    }.items():
        assert set(map(ids.get, owner.finds(query))) == expected, query


def test_each_facet_counts_what_clicking_it_gives(owner, other):
    owner.upload(people=["Ann", "Ann Lee"], folder="a", coordinates=BERGEN, taken="1920s")
    owner.upload(people=["Ann Lee", "Bo"], folder="a/b", place="Bergen, Norway", taken="1920")
    live.rebuild()
    other.upload(
        people=["?"], folder="A", place="Oslo, Norway", coordinates=BERGEN, taken="c. 1920"
    )
    other.upload(exposure="2 s, f/2", camera="Nikon Z 6")
    other.upload(exposure="1/2 s, f/2.8", camera="Nikon Z 6 II")
    for person in (owner, other):
        facets = person.search()["facets"]
        for facet in (each for some in facets.values() for each in some):
            assert facet["count"] == len(person.finds(facet["query"])), facet
        counts = {n: {each["name"]: each["count"] for each in some} for n, some in facets.items()}
        assert counts["people"] == {"Ann": 2, "Ann Lee": 2, "Bo": 1, "?": 1}
        assert (counts["years"], counts["exposures"]["f/2"]) == ({"1920": 2}, 1)
        assert counts["places"]["Bergen"] == 2


def test_a_vague_date_matches_only_a_period_that_holds_all_of_it(owner):
    dates = ["1920s", "1923", "c. 1923", "June 1923", "1923-06-30"]
    ids = {owner.upload(taken=date): date for date in dates}
    for query, expected in {
        "date:1920s": dates, "year:1920": [], "year:1923": dates[1:], "date:1923-06": dates[3:],
        "date:1923-06-01": [], "before:1923-07": dates[3:], "after:1922": dates[1:],
        "date:1920..1928": dates[1:], "is:undated": [],
    }.items():  # fmt: skip
        assert [ids[pk] for pk in sorted(owner.finds(query))] == expected, query


def test_members_learn_nothing_from_coordinates_until_the_owner_shows_them(owner, other, editor):
    pk = owner.upload(coordinates=BERGEN)
    owner.patch(f"photos/{pk}/", **owner.get(f"photos/{pk}/").json())
    owner.upload(coordinates=BERGEN, visibility="private")
    editor.upload(coordinates=BERGEN, visibility="private")
    assert pk in editor.finds("Bergen")
    for is_shown in (False, True, False):
        owner.patch("me/", shows_coordinates_to_members=is_shown)
        for query in LOCATED:
            assert other.finds(query) == [pk] * is_shown
            assert other.finds(f"NOT {query}") == [pk] * (not is_shown)
        export = zipfile.ZipFile(io.BytesIO(other.get("download/").getvalue()))
        texts = [export.read(n).decode() for n in export.namelist() if n.endswith(("csv", "xmp"))]
        for said in (all_that_is_said(other, pk), " ".join(texts)):
            assert [word in said for word in ("Bergen", "60.3975")] == [is_shown] * 2


def test_visitors_get_details_only_by_the_owners_choice_and_never_coordinates(
    owner, other, visitor, settings
):
    settings.OPEN_TO_VISITORS = True
    pk = owner.upload(visibility="public", coordinates=BERGEN, **DESCRIBED)
    other.upload(visibility="public", **DESCRIBED)
    for is_shown in (False, True, False):
        ticked = {"shows_details_to_visitors": "on"} if is_shown else {}
        owner.pages.post("/account/showing/", {"shows_coordinates_to_members": "on", **ticked})
        for query in [*WORDS, *FILTERS]:
            assert visitor.finds(query) == [pk] * is_shown, query
        assert not any(map(visitor.finds, LOCATED))
        said = all_that_is_said(visitor, pk)
        words = ["Lind", "Bryggen", "NIKON", "Nikkor", "Fjords", "Purple", "Herring", "ISO 400"]
        assert [word for word in words if word in said] == words * is_shown
        assert "Bergen" not in said
        assert "60.3975" not in said
