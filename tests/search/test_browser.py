import re

import pytest
from playwright.sync_api import expect

from apps.core.query import MAX_LENGTH
from tests.support.browser import assert_accessible
from tests.support.files import picture


def files(*names):
    return [{"name": name, "mimeType": "image/jpeg", "buffer": picture()} for name in names]


def add_tags(page, *names):
    for name in names:
        page.get_by_placeholder("Add a tag").fill(name)
        page.keyboard.press("Enter")


def test_upload_tag_search_narrow_and_open_a_related_photo(page, site):
    page.get_by_role("link", name="Upload", exact=True).click()
    page.locator("#upload [type=file]").set_input_files(files("secret.jpg", "Manifest.csv"))
    expect(page.get_by_role("alert")).to_contain_text("they come with Manifest.csv")
    notes = {"name": "notes.jpg", "mimeType": "image/jpeg", "buffer": b"not a picture"}
    page.locator("#upload [type=file]").set_input_files(
        [*files("one.jpg", "two.jpg", "three.jpg"), notes]
    )
    add_tags(page, "London", "big ben")
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.locator("#upload-summary")).to_contain_text("3 added, 0 already here, 1 failed")
    expect(page.locator("#upload-files li", has_text="notes.jpg")).to_contain_text("not a")
    assert_accessible(page)

    page.get_by_role("link", name="one.jpg").click()
    add_tags(page, "river")
    expect(page.locator("#photo-tags")).to_contain_text("Saved.")

    page.get_by_role("combobox", name="Search photos").fill("lon")
    page.get_by_role("option", name="London").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("3 photos")
    page.locator(".facets .only", has_text="river").click()
    expect(page.locator(".tile")).to_have_count(1)

    page.locator(".tile > a").click()
    related = page.locator("#related .tile", has=page.get_by_alt_text("two.jpg"))
    expect(related).to_contain_text("also tagged London, big ben")
    related.get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("two.jpg")


def test_tags_are_reordered_by_keyboard_and_mouse_and_never_overwrite(page, site):
    photo = site.api.post("photos/", files={"file": picture()}, data={"tags": list("xyz")}).json()
    address, chips = f"photos/{photo['id']}/", page.locator(".tag-editor .chip")

    def saved(action):
        with page.expect_response(lambda response: response.request.method == "PATCH"):
            action()
        return "".join(site.api.get(address).json()["tags"])

    page.goto(f"/{address}")
    assert saved(lambda: chips.first.press("Shift+ArrowRight")) == "yxz"
    assert (
        saved(lambda: chips.last.drag_to(chips.first, source_position={"x": 4, "y": 14})) == "zyx"
    )
    page.get_by_role("button", name="Reorder").click()
    assert saved(page.get_by_label("Move x earlier").click) == "zxy"
    assert saved(page.get_by_label("Move y earlier").click) == "zyx"
    site.api.post(f"{address}tags/", json={"name": "w"})
    assert saved(lambda: chips.first.press("Delete")) == "zyxw"
    expect(page.locator("#photo-tags")).to_contain_text("Someone changed this photo")
    expect(chips).to_have_count(4)


def test_an_edit_behind_a_refused_one_is_not_called_saved(page, site):
    photo = site.api.post("photos/", files={"file": picture()}, data={"tags": list("xyz")}).json()
    page.goto(f"/photos/{photo['id']}/")
    site.api.post(f"photos/{photo['id']}/tags/", json={"name": "w"})
    page.locator(".tag-editor .chip").first.wait_for()
    sent = []
    page.on("request", lambda request: sent.append(request))
    page.evaluate(
        "[0, 1].forEach(() => document.querySelector('.tag-editor .chip button').click())"
    )
    expect(page.locator(".tag-editor .chip")).to_have_count(4)
    expect(page.locator("#photo-tags")).to_contain_text("Your change was not saved")
    add_tags(page, "v")
    expect(page.locator("#photo-tags")).to_contain_text("Saved.")
    # Sending the other person's tags back would have replaced the refusal with "Saved."
    assert [request.post_data_json["tags"] for request in sent if request.method == "PATCH"] == [
        list("z"),
        list("xyzwv"),
    ]


def test_on_a_phone_the_toolbar_is_one_row_and_arrows_step_through_results(page, site):
    for name in ("first.jpg", "second.jpg"):
        site.api.post("photos/", files={"file": (name, picture())}, data={"tags": "stepped"})
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/?q=stepped")
    assert page.locator(".toolbar").bounding_box()["height"] < 48
    page.locator(".order summary").click()
    assert_accessible(page)
    page.get_by_role("link", name="Oldest").click()
    page.get_by_role("link", name="first.jpg").click()
    page.get_by_placeholder("Add a tag").fill("not entered")
    page.get_by_role("heading", level=1).click()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("heading", level=1)).to_have_text("second.jpg")

    page.get_by_title("Fill the window").click()
    expect(page.get_by_role("heading", level=1)).to_be_hidden()
    assert_accessible(page)
    screen = page.context.new_cdp_session(page)
    for kind, xs in (("touchStart", [100]), ("touchMove", [220]), ("touchEnd", [])):
        points = [{"x": x, "y": 400} for x in xs]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page).to_have_url(re.compile("at=0#large"))
    page.wait_for_load_state()
    page.keyboard.press("Escape")
    expect(page.get_by_role("heading", level=1)).to_have_text("first.jpg")
    expect(page.get_by_role("link", name="not entered")).to_be_visible()


@pytest.mark.parametrize(
    ("typed", "query"),
    [("-new", '-tag:"New York"'), ("new yo", "New York"), ("taxi new yo", "taxi New York")],
)
def test_a_suggestion_keeps_the_meaning_of_the_query(page, site, typed, query):
    site.api.post("photos/", files={"file": picture()}, data={"tags": "New York"})
    page.get_by_role("combobox", name="Search photos").fill(typed)
    page.get_by_role("option", name="New York").click()
    expect(page).to_have_url(re.compile(r"\?q="))
    expect(page.get_by_role("combobox", name="Search photos")).to_have_value(query)


def test_the_longest_query_fits_in_an_address_in_any_script(site):
    assert site.api.get("search/", params={"q": "塔" * MAX_LENGTH}).status_code == 200
