from apps.demo import services as demo


def test_an_empty_site_offers_the_demo_and_loading_it_twice_adds_nothing(owner, monkeypatch):
    # `test_serve` loads the whole of it.
    monkeypatch.setattr(demo, "SAMPLES", demo.SAMPLES[:1])
    monkeypatch.setattr(demo, "PLACES", demo.PLACES[:1])
    monkeypatch.setattr(demo, "SCENES_IN_EACH_LIGHT", 1)
    assert 'action="/demo/"' in owner.pages.get("/").text
    assert "4 photos" in owner.pages.post("/demo/", follow=True).text
    assert owner.post("demo/").json() == {"added": 0}
