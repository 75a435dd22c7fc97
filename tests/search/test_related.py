import numpy as np
import pytest

from tagsite.methods.tags.matching import max_rel
from tests.search.conftest import LISTS


def related(person, photo, **query):
    return person.get(f"photos/{photo}/related/", **query).json()["results"]


def test_related_photos_stop_at_the_subject_and_name_their_connection(owner, album):
    hits = related(owner, album["wheel"])
    assert set(album.names(hit["id"] for hit in hits)) == {"bridge", "tower", "skyline", "clock"}
    clock = next(hit for hit in hits if hit["id"] == album["clock"])
    assert clock["why"] == f"big ben ~ {clock['facet']}"
    assert clock["facet"] in LISTS["wheel"]


@pytest.mark.parametrize("method", ["default", "tags", "exact", "maxrel"])
def test_weak_goes_through_every_other_photo(owner, album, method):
    for source in ("wheel", "blank"):
        hits = related(owner, album[source], method=method, weak="true")
        assert sorted(hit["id"] for hit in hits) == sorted(set(album.values()) - {album[source]})


def test_maxrel_is_the_papers_formula_on_the_sites_pmi(owner, album):
    def pmi(a, b):
        return 0 if a == b else owner.get("relatedness/", a=a, b=b, measure="pmi").json()["score"]

    hits = related(owner, album["bridge"], method="maxrel")
    assert len(hits) == 4
    for hit in hits:
        table = np.array([[pmi(a, b) for b in hit["tags"]] for a in LISTS["bridge"]], float)
        assert hit["score"] == pytest.approx(max_rel(table, True), abs=1e-5)


def test_a_query_narrows_related_photos(owner, album):
    assert album.names(hit["id"] for hit in related(owner, album["wheel"], q="tag:night")) == [
        "tower"
    ]


def test_private_photos_relate_by_tags_that_no_model_knows(owner):
    first, second, _ = (owner.upload(tag, visibility="private") for tag in ("rex", "rex", "tom"))
    assert [(hit["id"], hit["why"]) for hit in related(owner, first)] == [
        (second, "also tagged rex")
    ]


def test_relatedness_of_two_tags(owner, album):
    def score(a, b, **measure):
        return owner.get("relatedness/", a=a, b=b, **measure).json()["score"]

    assert score("London", "big ben", measure="jaccard") == pytest.approx(3 / 5)
    assert score("london", "beach", measure="dice") == 0
    assert score("london", "thames") > 0.5 > score("london", "beach")
    assert score("london", "atlantis") is None
    assert owner.get("relatedness/", a="a", b="b", measure="vibes").status_code == 400
