from django.urls import reverse

from apps.jobs.scheduler import run_until_idle


def test_a_missing_photo_is_marked_and_offers_its_preview_for_its_original(library, owner):
    library.put("kept.jpg")
    gone = library.put("gone.jpg")
    library.link()
    run_until_idle()
    gone.unlink()
    library.scan()
    for name, pk in library.ids().items():
        page = owner.pages.get(f"/photos/{pk}/").text
        assert (reverse("api:original", args=[pk]) in page) == (name == "kept.jpg")
    assert owner.pages.get("/").text.count(">Missing<") == 1


def test_deleting_says_that_a_linked_file_stays(library, owner):
    def delete(pk):
        return owner.pages.post(reverse("delete-photo", args=[pk]), follow=True).text

    assert "linked folder" not in delete(owner.upload())
    assert "linked folder" not in owner.pages.get(reverse("trash")).text
    path = library.put("a.jpg")
    library.link()
    assert "stay where they are" in delete(library.ids()["a.jpg"])
    assert "stays where it is" in owner.pages.get(reverse("trash")).text
    assert "stay where they are" in owner.pages.post(reverse("empty-trash"), follow=True).text
    assert path.exists()
