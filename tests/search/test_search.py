import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.jobs.scheduler import run_until_idle
from apps.search import results


def test_tagged_photos_come_first_then_those_that_mean_the_word(owner, album):
    hits = owner.search("london")["results"]
    assert set(album.names(hit["id"] for hit in hits[:4])) == {
        "bridge",
        "wheel",
        "tower",
        "skyline",
    }
    assert [hit["why"] for hit in hits] == ["tagged london"] * 4 + ["big ben ~ london"]
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"london"', "bridge wheel tower skyline"),
        ("tag:LONDON -night", "bridge wheel skyline"),
        ('tag:"big ben" AND NOT (tag:london OR tag:sea)', "clock"),
        ("tag:waves OR tag:puppy", "waves puppy"),
        ("tag:ben", ""),
        ("ben", "bridge tower skyline clock"),
        ("dog", "walk puppy"),
        ('"dog"', "puppy"),
        ("puppies", "puppy"),
        ("cafe", "coffee"),
        ('"cafe"', ""),
        ("f/2.8", "coffee"),
        ("dogs on the beach", "walk"),
        ("dog’s beach", "walk"),
        ("is:untagged", "blank"),
        ("is:untagged owner:nobody", ""),
        ("submarine", ""),
        ("?!", ""),
    ],
)
def test_a_query_finds_just_what_it_says(owner, album, query, expected):
    assert set(album.names(owner.finds(query))) == set(expected.split())


def test_what_a_search_excludes_is_part_of_the_reason(owner):
    owner.upload("cat")
    assert owner.search("cat -dog")["results"][0]["why"] == "tagged cat; without dog"


def test_exact_forgives_and_infers_nothing(owner, album):
    assert album.names(owner.finds("dog", method="exact")) == ["puppy"]
    assert len(owner.finds("big ben london", method="exact")) == 3
    assert owner.finds("ben", method="exact") == []


@pytest.mark.parametrize("is_indexed", [False, True])
def test_titles_descriptions_and_file_names_are_searched(owner, is_indexed):
    photo = owner.upload(
        "🌸", "C#", name="IMG_0042.jpg", title="Red kites in Łódź", description="東京タワーの夜景"
    )
    owner.upload(title="Kites, red", description="京都 東 C")
    if is_indexed:
        run_until_idle()
    for query in ('"red kites"', "lodz", "東京", "img_0042", "42 OR 0042", "🌸", "c#"):
        assert owner.finds(query) == [photo], query
    assert owner.finds('"łódź 東"') == []
    assert owner.search("lodz")["results"][0]["why"] == "“lodz” in the title"


def test_a_typo_is_offered_a_spelling_and_never_corrected_unasked(owner, album):
    answer = owner.search("lodnon -night")
    assert (answer["count"], answer["did_you_mean"]) == (0, "london -night")
    assert owner.search("london")["did_you_mean"] is None


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("dog or london", "dog OR london"),
        ("beach not sand", "beach NOT sand"),
        ("tag: dog", "tag:dog"),
        ("sea and waves", None),
        ("dog or", None),
    ],
)
def test_a_slip_in_the_syntax_is_not_taken_for_a_misspelt_tag(owner, album, typed, meant):
    owner.upload("bag", "hand", "hot")
    assert owner.search(typed)["did_you_mean"] == meant


def test_dates_filter_sort_and_count(owner):
    taken = ["2019-12-31T23:59:59", "2020-01-01T00:00:00", "2020-06-15T12:00:00"]
    c, b, a = (owner.upload() for _ in taken)
    undated = owner.upload()
    for photo, moment in zip((a, b, c), taken, strict=True):
        owner.patch(f"photos/{photo}/", taken=moment)
    assert owner.finds() == [undated, c, b, a]
    assert owner.finds(sort="oldest") == [a, b, c, undated]
    assert owner.finds("year:2020") == owner.finds("after:2019") == [c, b]
    assert owner.finds("date:..2020-01") == owner.finds("before:2020-06-15") == [b, a]
    assert [(year["name"], year["count"]) for year in owner.search()["facets"]["years"]] == [
        ("2020", 2),
        ("2019", 1),
    ]


@pytest.mark.parametrize("query", ["", "london", "london OR beach", "sand -dogs"])
def test_a_facets_count_is_what_clicking_it_gives(owner, album, query):
    facets = owner.search(query, limit=1)["facets"]
    assert facets["tags"]
    for facet in (facet for kind in facets.values() for facet in kind):
        narrowed = f"({query}) {facet['query']}" if query else facet["query"]
        assert owner.search(narrowed)["count"] == facet["count"]


@pytest.mark.parametrize("options", [{}, {"sort": "date"}, {"weak": "true"}, {"method": "maxrel"}])
def test_paging_reaches_every_hit_once(owner, album, options):
    answer, seen = owner.search("london OR beach", limit=3, **options), []
    while answer:
        seen += [hit["id"] for hit in answer["results"]]
        answer = answer["next"] and owner.api.get(answer["next"]).json()
    assert seen == owner.finds("london OR beach", **options)


@pytest.mark.parametrize("weak", [False, True])
def test_a_first_page_cut_by_score_is_the_start_of_the_whole_order(owner, album, weak, monkeypatch):
    whole = owner.finds("london", weak=weak)
    monkeypatch.setattr(results, "SHALLOW_SHARE", 1)
    for limit in range(1, len(whole)):
        page = owner.search("london", weak=weak, limit=limit)["results"]
        assert [photo["id"] for photo in page] == whole[:limit]


def test_weak_results_follow_the_matches_and_obey_the_filters(owner, album):
    hits = owner.search("london -tag:sand", weak="true")["results"]
    assert [hit["weak"] for hit in hits] == [False] * 5 + [True] * 4
    assert not any("sand" in hit["tags"] for hit in hits)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "magic"}, "maxrel"),
        ({"q": "colour:red"}, "no filter"),
        ({"q": "date:2020-13"}, "not a date"),
        ({"q": "is:nice"}, "untagged"),
    ],
)
def test_a_bad_request_names_its_cause(owner, options, cause):
    for response in (owner.get("search/", **options), owner.pages.get("/", options)):
        assert response.status_code == 400
        assert cause in response.text


def test_completion_finds_word_starts_with_the_most_used_first(owner, album):
    def completed(text):
        return [(tag["name"], tag["count"]) for tag in owner.get("tags/", q=text).json()["results"]]

    assert completed("LON") == [("london", 4), ("london eye", 2)]
    assert completed("be") == [("big ben", 4), ("beach", 4)]
    assert completed("cafe") == [("Café", 1)]


def test_the_number_of_queries_does_not_grow_with_the_rows(owner, album):
    def queries(text):
        with CaptureQueriesContext(connection) as captured:
            assert owner.pages.get("/", {"q": text}).status_code == 200
        return len(captured)

    queries("")
    assert queries("tag:puppy") == queries("tag:london OR tag:beach")


def test_users_text_stays_text_on_pages(owner):
    markup = '"><script>alert(1)</script>'
    photo = owner.upload(markup, title=markup, description=markup)
    owner.upload(markup)
    for address in (
        "/",
        "/?q=script",
        f"/photos/{photo}/",
        f"/photos/{photo}/related/",
        f"/photos/{photo}/edit/",
    ):
        page = owner.pages.get(address).text
        assert "&lt;script&gt;" in page
        assert "<script>alert" not in page
