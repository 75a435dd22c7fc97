import numpy as np
import pytest
from django.core.files.storage import default_storage

from apps.concepts.models import VisualWords
from apps.concepts.net import plan, training
from apps.jobs.models import Job, Publication
from apps.jobs.scheduler import run_until_idle
from apps.photos.models import Photo, Tag
from tests.support.concepts import add_concept, counts_in_net, learn_looks, net_of, score, striped
from tests.support.counts import store_counts, store_samples
from tests.support.vision import coloured


def trained_by(change):
    """Make a change, let the site catch up, and return the concepts that it trained."""
    Job.objects.all().delete()
    change()
    run_until_idle()
    assert not Job.objects.filter(status="failed").exists()
    tags = [job.arguments["tag"] for job in Job.objects.filter(task="concepts.train")]
    return sorted(Tag.objects.get(pk=tag).name for tag in tags)


def test_concepts_that_look_alike_are_close(owner):
    learn_looks(owner)
    for measure in ("visual", "flickr", "default"):
        assert score(owner, "fence", "reeds", measure) > score(owner, "fence", "blinds", measure)
    assert score(owner, "fence", "fence", "visual") == 1
    assert score(owner, "fence", "fence", "flickr") < 1
    for measure in ("default", "visual", "ngd"):
        edge = net_of(owner, measure=measure)["edges"][0]
        assert edge["distance"] == pytest.approx(
            1 - score(owner, edge["a"], edge["b"], measure), abs=1e-5
        )


def test_ten_shared_photos_make_a_concept(owner):
    add_concept(owner, "fence", count=9)
    add_concept(owner, "fence", count=2, visibility="private")
    run_until_idle()
    assert counts_in_net(owner) == {}
    assert score(owner, "fence", "fence", "visual") is None
    assert trained_by(lambda: add_concept(owner, "fence", count=1)) == ["fence"]
    assert counts_in_net(owner) == {"fence": 12}
    assert VisualWords.objects.count() == 10


def test_only_concepts_whose_photos_changed_are_retrained(owner):
    photos = learn_looks(owner)
    places = {node["name"]: (node["x"], node["y"]) for node in net_of(owner)["nodes"]}
    assert trained_by(lambda: owner.patch(f"photos/{photos['fence'][0]}/", title="Ours")) == []
    assert {node["name"]: (node["x"], node["y"]) for node in net_of(owner)["nodes"]} == places
    assert trained_by(lambda: add_concept(owner, "reeds", angle=8, count=1)) == ["reeds"]
    assert trained_by(lambda: owner.delete(f"photos/{photos['reeds'][-1]}/")) == ["reeds"]
    assert trained_by(lambda: owner.delete(f"photos/{photos['reeds'][-2]}/")) == []
    assert "reeds" not in counts_in_net(owner)
    assert score(owner, "reeds", "fence", "visual") is None


def test_the_order_is_a_setting_and_changing_it_retrains(owner, settings):
    add_concept(owner, "fence", angle=0)
    add_concept(owner, "blinds", angle=90)
    run_until_idle()
    by_trigrams = score(owner, "fence", "blinds", "visual")
    assert trained_by(lambda: setattr(settings, "CONCEPT_ORDER", 1)) == ["blinds", "fence"]
    assert score(owner, "fence", "blinds", "visual") not in (None, by_trigrams)


def test_lost_and_damaged_models_are_learnt_again(owner):
    add_concept(owner, "fence", angle=0)
    add_concept(owner, "blinds", angle=90)
    run_until_idle()
    before = score(owner, "fence", "blinds", "visual")
    fence = training.store_of(Tag.objects.get(name="fence").pk).latest()
    default_storage.delete(f"{fence.folder}/visual.npy")
    assert trained_by(Publication.objects.filter(name="concept-appearance").delete) == ["fence"]
    assert trained_by(Publication.objects.all().delete) == ["blinds", "fence"]
    assert score(owner, "fence", "blinds", "visual") == before


def test_fetched_samples_train_a_concept_without_entering_the_collection(owner):
    add_concept(owner, "fence", angle=0)
    add_concept(owner, "blinds", angle=90)
    add_concept(owner, "reeds", angle=45, count=1)
    run_until_idle()
    assert trained_by(lambda: store_samples("reeds", [striped(0, n) for n in range(12)])) == [
        "reeds"
    ]
    assert (
        score(owner, "reeds", "fence", "visual") > score(owner, "reeds", "blinds", "visual") + 0.2
    )
    concept = owner.get("concepts/concept/", name="reeds").json()
    assert (concept["count"], concept["samples"], Photo.objects.count()) == (1, 12, 21)


def test_every_count_measure_runs_on_page_counts(owner):
    photos = learn_looks(owner)
    refusal = owner.get("concepts/net/", measure="ngd-wikipedia")
    assert (refusal.status_code, "Wikipedia" in refusal.json()["detail"]) == (400, True)
    by_default = score(owner, "fence", "blinds")
    counts = {"fence": 100, "blinds": 50, "reeds": 80, ("fence", "blinds"): 25}
    store_counts("wikipedia", total=100_000, counts=counts)
    run_until_idle()
    expected = {
        "jaccard": 25 / 125,
        "overlap": 25 / 50,
        "dice": 50 / 150,
        "pmi": np.log(100_000 * 25 / 5000) / np.log(100_000),
        "ngd": 1 - np.log(100 / 25) / np.log(100_000 / 50),
    }
    for name, value in expected.items():
        measure = f"{name}-wikipedia"
        assert score(owner, "blinds", "fence", measure) == pytest.approx(value, abs=1e-5)
        assert score(owner, "reeds", "fence", measure) is None
        [edge] = net_of(owner, measure=measure)["edges"]
        assert edge["distance"] == pytest.approx(1 - value, abs=1e-5)
    assert score(owner, "fence", "blinds") > by_default
    related = owner.get(
        f"photos/{photos['fence'][-1]}/related/", method="maxrel", measure="pmi-wikipedia"
    )
    assert {photo["id"] for photo in related.json()["results"]} == set(photos["blinds"])
    pages = owner.get("concepts/pair/", a="fence", b="blinds").json()["pages"]
    assert pages == [{"provider": "wikipedia", "a": 100, "b": 50, "both": 25}]


def test_the_picture_model_relates_names_and_looks(owner, seeing):
    for tag, colour in (("poppy", "red"), ("ruby", "red"), ("sky", "blue"), ("lawn", "green")):
        for _ in range(10):
            owner.upload(tag, data=coloured(colour))
    for word in ("red", "crimson", "blue"):
        owner.upload(word)
    run_until_idle()
    assert score(owner, "red", "crimson") > 0.5 > score(owner, "red", "blue")
    signals = owner.get("concepts/pair/", a="poppy", b="ruby").json()["signals"]
    assert {each["name"]: each["score"] for each in signals}["looks"] > 0.8


def test_tags_that_are_everywhere_give_way_when_there_is_no_room(monkeypatch):
    uses = np.array([0, 9, 5000, 40, 30, 20])
    assert plan.informative_tags(uses, uses, 10_000).tolist() == [2, 3, 4, 5]
    monkeypatch.setattr(plan, "MOST_CONCEPTS", 2)
    assert plan.informative_tags(uses, uses, 10_000).tolist() == [3, 4]
