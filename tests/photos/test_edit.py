def test_an_edit_changes_only_what_it_names(owner):
    photo = owner.upload("a", "b", title="Kept")
    edited = owner.patch(
        f"photos/{photo}/", tags=["b", "c", "a"], taken="2020-01-02T23:00-08:00"
    ).json()
    assert (edited["title"], edited["tags"]) == ("Kept", ["b", "c", "a"])
    assert edited["taken"] == "2020-01-02T23:00:00"


def test_one_tag_can_be_added_and_removed(owner):
    photo = owner.upload("a")
    assert owner.post(f"photos/{photo}/tags/", name="f/2.8").json()["tags"] == ["a", "f/2.8"]
    assert owner.delete(f"photos/{photo}/tags/?name=A").json()["tags"] == ["f/2.8"]


def test_an_edit_from_an_old_reading_is_refused(owner, editor):
    photo = owner.upload("a")
    version = owner.get(f"photos/{photo}/").json()["version"]
    editor.post(f"photos/{photo}/tags/", name="b")
    assert owner.patch(f"photos/{photo}/", tags=["c"], version=version).status_code == 409
    assert owner.get(f"photos/{photo}/").json()["tags"] == ["a", "b"]


def test_the_form_shows_both_edits_after_a_conflict(owner, editor):
    photo = owner.upload()
    editor.patch(f"photos/{photo}/", title="Theirs")
    form = {"title": "Mine", "visibility": "shared", "version": 1}
    response = owner.pages.post(f"/photos/{photo}/edit/", form)
    assert response.status_code == 409
    assert "Theirs" in response.text
    assert "Mine" in response.text
    assert owner.pages.post(f"/photos/{photo}/edit/", form | {"version": 2}).status_code == 302
    assert owner.get(f"photos/{photo}/").json()["title"] == "Mine"


def test_django_admin_edits_through_the_same_service(owner, admin):
    photo = owner.upload("a")
    address, form = f"/admin/photos/photo/{photo}/change/", {"tags": "b\r\na", "version": 1}
    assert admin.pages.post(address, form).status_code == 302
    assert owner.get(f"photos/{photo}/").json()["tags"] == ["b", "a"]
    assert admin.pages.post(address, form).status_code == 409
