from tests.support.concepts import learn_looks
from tests.support.tidying import command, created


def photos_in(person, album):
    return [photo["id"] for photo in person.get(f"albums/{album}/photos/").json()["results"]]


def test_an_album_fills_itself_and_outlives_a_rename(admin):
    first = admin.upload("dog")
    album = created(admin.post("albums/", name="Dogs", q="tag:dog", sort="oldest"))["id"]
    admin.post("tags/rename/", name="dog", new_name="hound")
    later, _cat = admin.upload("hound"), admin.upload("cat")
    assert photos_in(admin, album) == [first, later]


def test_a_shared_album_shows_each_member_only_what_they_may_see(owner, other):
    shared, private = owner.upload("dog"), owner.upload("dog", visibility="private")
    album = created(owner.post("albums/", name="Rex", q="dog"))["id"]
    assert other.get(f"albums/{album}/photos/").status_code == 404
    assert "Rex" not in other.pages.get("/", {"album": album}).text

    owner.patch(f"albums/{album}/", is_shared=True)
    assert photos_in(other, album) == [shared]
    assert photos_in(owner, album) == [private, shared]
    assert "Rex" in other.pages.get("/albums/").text
    assert other.patch(f"albums/{album}/", q="cat").status_code == 403
    assert other.delete(f"albums/{album}/").status_code == 403


def test_a_mistyped_field_does_not_pass_unnoticed(owner):
    assert "is_shared" in owner.post("albums/", name="Ours", shared=True).json()["detail"]


def test_a_bad_search_or_a_taken_name_is_refused(owner):
    created(owner.post("albums/", name="Dogs", q="dog"))
    assert owner.post("albums/", name="dogs", q="cat").status_code == 409
    for fields in ({"q": "(dog"}, {"q": "colour:red"}, {"method": "magic"}, {"name": "\u200b"}):
        assert owner.post("albums/", **{"name": "New", **fields}).status_code == 400


def test_an_album_is_saved_changed_and_deleted_on_the_results_page(owner):
    photo = owner.upload("dog")
    page = owner.pages.post("/albums/new/", {"name": "Dogs", "q": "cat"}, follow=True)
    assert "Edit album" in page.text
    (album,) = (each["id"] for each in owner.get("albums/").json()["results"])
    owner.pages.post(f"/albums/{album}/save/", {"name": "Dogs", "q": "dog"})
    assert photos_in(owner, album) == [photo]
    assert "No albums yet" in owner.pages.post(f"/albums/{album}/delete/", follow=True).text
    assert owner.finds() == [photo]


def test_an_album_keeps_the_widening_of_its_search(owner):
    learn_looks(owner)
    search = {"q": "fence", "expand": "true", "without": ["garden"]}
    widened = owner.finds(**search)
    assert len(widened) > len(owner.finds("fence"))
    assert 'name="without" value="garden"' in owner.pages.get("/", search).text
    page = owner.pages.post("/albums/new/", {"name": "Fences", **search}, follow=True)
    assert [hit.photo.pk for hit in page.context["page"]] == widened
    assert page.context["params"].without == ["garden"]
    (album,) = owner.get("albums/").json()["results"]
    assert photos_in(owner, album["id"]) == widened
    assert owner.patch(f"albums/{album['id']}/", expand=False).json()["without"] == []


def test_the_command_replaces_an_album_of_the_same_name(admin):
    command("album", "save", "Pets", "dog"), command("album", "save", "Pets", "dog OR cat")
    assert command("album", "list") == "Pets\tdog OR cat\n"
    command("album", "delete", "pets")
    assert admin.get("albums/").json()["count"] == 0


def test_pages_explain_a_search_option_that_they_cannot_read(owner):
    for response, cause in [
        (owner.pages.post("/albums/new/", {"name": "Dogs", "method": "best"}), "“best” is unknown"),
        (owner.pages.get("/", {"q": "dog", "without": ["", "cat"]}), "may not be blank"),
    ]:
        assert (response.status_code, cause in response.text) == (400, True)


def test_in_a_shared_album_mine_means_its_owners(owner, other):
    photo, _theirs = owner.upload(), other.upload()
    album = created(owner.post("albums/", name="By me", q="is:mine", is_shared=True))["id"]
    assert photos_in(other, album) == [photo]
