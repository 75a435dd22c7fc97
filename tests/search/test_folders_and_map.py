import math
import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from django.core.exceptions import ImproperlyConfigured

from apps.accounts.models import Member
from apps.search.views import folders
from tagsite.methods.maps import Box, box_around, clusters_of
from tagsite.settings.environment import tile_server

FOLDERS = ["Trips/Day 10", "Trips/day 2", "Trips", "Trips 2/a-b", "Trips 2/a b/c", "Old/Trips", ""]
SPOTS = [(60.39, 5.32), (60.4, 5.33), (-16.8, 179.95), (-16.9, -179.9), (35.68, 139.7), None]
BOXES = [Box(), Box(0, 50, 10, 70), Box(170, -30, -170, 0), Box(5.325, -90, 5.322, 90)]


@pytest.fixture
def library(owner, other, settings):
    """Each photo's owner, visibility, folder and coordinates, by id."""
    settings.OPEN_TO_VISITORS = True
    chance, photos = random.Random(3), {}
    for number in range(21):
        person, visibility = (
            (owner, other)[number % 2],
            chance.choice(["private", "shared", "public"]),
        )
        folder, spot = FOLDERS[number % 7], SPOTS[number // 2 % 6]
        photo = person.upload(visibility=visibility)
        coordinates = spot and {"latitude": spot[0], "longitude": spot[1]}
        edit = person.patch(f"photos/{photo}/", folder=folder, coordinates=coordinates)
        assert edit.status_code == 200, edit.content
        photos[photo] = person, visibility, folder, spot
    return photos


def lies_in(box, latitude, longitude):
    east = box.east + 360 * (box.west > box.east)
    is_across = any(box.west <= longitude + turn <= east for turn in (0, 360))
    return is_across and box.south <= latitude <= box.north


def tree_of(person, parent=""):
    for branch in person.get("search/folders/", parent=parent).json()["results"]:
        below = list(tree_of(person, branch["path"]))
        assert branch["has_children"] == bool(below)
        assert person.search(branch["query"])["count"] == branch["count"]
        yield from [(branch["path"], branch["count"]), *below]


@pytest.mark.parametrize("owner_shows", [False, True])
def test_each_viewer_gets_only_their_own_share(library, owner, other, editor, visitor, owner_shows):
    Member.objects.filter(pk=owner.member.pk).update(
        shows_coordinates_to_members=owner_shows, shows_details_to_visitors=owner_shows
    )
    for viewer in (owner, other, editor, visitor):
        seen, spots, counts = set(), {}, Counter()
        for pk, (person, visibility, folder, spot) in library.items():
            is_member, is_shown = viewer is not visitor, owner_shows and person is owner
            if person is viewer or visibility == "public" or (is_member and visibility == "shared"):
                seen.add(pk)
                if spot and is_member and (is_shown or viewer in (person, editor)):
                    spots[pk] = spot
                levels = folder.split("/") if folder and (is_member or is_shown) else []
                counts.update("/".join(levels[: depth + 1]) for depth in range(len(levels)))
        assert dict(tree_of(viewer)) == counts

        for box in BOXES:
            text = ",".join(map(str, box))
            inside = {pk for pk, spot in spots.items() if lies_in(box, *spot)}
            assert set(viewer.finds(f"box:{text}")) == inside
            assert set(viewer.finds(f"-box:{text}")) == seen - inside
            answer = viewer.get("search/map/", box=text, zoom=3).json()
            found = [viewer.finds(each["query"]) for each in answer["results"]]
            assert sorted(pk for own in found for pk in own) == sorted(inside)
            summaries = [(each["count"], each["cover"]) for each in answer["results"]]
            assert summaries == [(len(own), max(own)) for own in found]
            for_page = viewer.pages.get("/", {"clusters": text, "zoom": 3}).json()
            assert for_page == answer

        page = viewer.pages.get("/?view=map").context
        assert page["unplaced"] == len(seen) - len(spots)
        view = page["map"]["box"]
        assert all(lies_in(view, *spot) for spot in spots.values())
        edges = {degrees for spot in spots.values() for degrees in spot}
        assert set(view) <= edges if spots else view == Box()


def test_the_tree_opens_at_the_chosen_folder_in_the_order_people_expect(owner, monkeypatch):
    monkeypatch.setattr(folders, "BRANCHES_SHOWN", 2)
    for folder in ("a/Day 10", "a/day 2", "a/Day 1", "b"):
        owner.patch(f"photos/{owner.upload()}/", folder=folder)

    def second_level(**query):
        asked = {"view": "folders", "q": 'folder:"/a/Day 10"', **query}
        top = owner.pages.get("/", asked).context["tree"]["branches"]
        assert [(each["q"], each["branch"].count) for each in top] == [
            ("folder:/a", 3),
            ("folder:/b", 1),
        ]
        return [each["branch"].name for each in top[0]["level"]["branches"]]

    assert second_level() == ["Day 10"]
    assert second_level(branch="1-1") == ["Day 1", "day 2"]


def test_a_lone_top_folder_is_open_but_not_chosen(owner):
    owner.patch(f"photos/{owner.upload()}/", folder="Photos/2019")
    (top,) = owner.pages.get("/?view=folders").context["tree"]["branches"]
    (below,) = top["level"]["branches"]
    assert (below["branch"].name, top["is_chosen"], below["is_chosen"]) == ("2019", False, False)


def test_a_reason_is_shown_only_where_it_can_differ_between_photos(owner):
    photo = owner.upload()
    owner.patch(f"photos/{photo}/", folder="Family archive/2019", tags=["dog"])

    def page(query):
        return owner.pages.get("/", {"q": query}).text

    filtered = page('folder:"/Family archive" tag:dog -tag:cat')
    assert (f'id="photo-{photo}"' in filtered, 'class="why"' in filtered) == (True, False)
    assert "in the folder “Family archive”" in page('folder:"/Family archive" OR tag:cat')


@pytest.mark.parametrize("box", [Box(), Box(-20, -10, 60, 70), Box(150, -60, -120, 10)])
def test_clusters_are_the_cells_of_the_map(box):
    chance = np.random.default_rng(0)
    latitudes, longitudes = (chance.uniform(-most, most, 3000).astype("f4") for most in (90, 180))
    merits, cells = chance.permutation(3000), defaultdict(list)
    for row, spot in enumerate(zip(latitudes.tolist(), longitudes.tolist(), strict=True)):
        if lies_in(box, *spot):
            down = 0.5 - math.log(math.tan(math.pi / 4 + math.radians(spot[0]) / 2)) / math.tau
            cells[int((spot[1] + 180) / 360 * 16), min(max(int(down * 16), 0), 15)].append(row)
    rows = np.flatnonzero(box.holds(latitudes, longitudes))
    found = {each.best: each for each in clusters_of(latitudes, longitudes, merits, rows, box, 16)}
    assert len(found) == len(cells)
    for own in cells.values():
        cluster = found[max(own, key=merits.__getitem__)]
        assert cluster.count == len(own)
        assert cluster.longitude == pytest.approx(longitudes[own].mean(), abs=1e-3)
        assert np.flatnonzero(cluster.box.holds(latitudes, longitudes)).tolist() == own


def test_the_first_view_takes_the_short_way_round():
    fiji = [Box(179, -17, 179.5, -16), Box(-179.9, -18, -179, -17)]
    assert box_around(fiji) == Box(179, -18, -179, -16)
    assert box_around([Box(-5, 1, 0, 2), Box(9, 0, 9, 0)]) == Box(-5, 0, 9, 2)


@pytest.mark.parametrize("text", ["1,2,3", "0,0,181,1", "0,5,1,4", "nan,0,1,1"])
def test_what_is_no_box_is_refused(owner, text):
    for answer in (owner.get("search/", q=f"box:{text}"), owner.get("search/map/", box=text)):
        assert answer.status_code == 400
        assert "west,south,east,north" in answer.json()["detail"]


def test_only_the_map_may_call_a_tile_server_and_only_a_named_one(owner, settings, monkeypatch):
    def allows_it(address):
        return "http://" in owner.pages.get(address)["Content-Security-Policy"]

    owner.upload()
    assert not allows_it("/?view=map")
    monkeypatch.setenv("TILES", "http://localhost:9/{z}/{x}/{y}.png")
    with pytest.raises(ImproperlyConfigured, match="CREDIT"):
        tile_server("TILES", "CREDIT")
    monkeypatch.setenv("CREDIT", "© A <stand-in>")
    settings.MAP_TILES = tile_server("TILES", "CREDIT")
    assert [allows_it(each) for each in ("/?view=map", "/", "/?view=folders")] == [1, 0, 0]
    assert "© A &lt;stand-in&gt;" in owner.pages.get("/?view=map").text


def test_the_backdrop_has_coasts_and_towns(owner):
    around_bergen = owner.pages.get("/map/8/131/73.svg").text
    assert ">Bergen<" in around_bergen
    assert '<path d="M' in around_bergen
    assert '<path d="M' not in owner.pages.get("/map/8/20/150.svg").text  # the open Pacific
    assert owner.pages.get("/map/1/2/0.svg").status_code == 404
