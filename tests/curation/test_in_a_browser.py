import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.files import picture

DOGS = 64  # more than a page


@pytest.fixture(scope="module", autouse=True)
def _photos(site):
    for tag in ["dog"] * DOGS + ["dogs"]:
        files = {"file": ("photo.jpg", picture())}
        site.api.post("photos/", files=files, data={"tags": [tag]}).raise_for_status()


def count_of(site, query):
    return site.api.get("search/", params={"q": query}).json()["count"]


def expect_selected(page, count):
    expect(page.locator("#selection-bar [role=status]")).to_have_text(f"{count} selected")


def test_photos_are_picked_across_pages_tagged_and_the_edit_undone(page, site):
    page.goto("/?q=tag:dog&sort=added")
    tiles = page.locator(".tile > a")
    tiles.nth(0).hover()
    page.locator(".tick input").nth(0).click()
    tiles.nth(3).click(modifiers=["Shift"])
    tiles.nth(1).click()
    expect_selected(page, 3)
    assert_accessible(page)

    page.get_by_role("link", name="Next").click()
    expect_selected(page, 3)
    tiles.nth(0).focus()
    page.keyboard.press("Space")
    page.keyboard.press("Shift+ArrowRight")
    expect_selected(page, 5)

    page.get_by_role("button", name="Change…").click()
    expect(page.locator(".tile")).to_have_count(5)
    page.get_by_label("Add tags").fill("walk")
    page.get_by_role("button", name="Change 5 photos").click()
    expect(page.get_by_text("5 photos changed.")).to_be_visible()
    assert count_of(site, "tag:walk") == 5

    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("5 photos restored.")).to_be_visible()
    assert count_of(site, "tag:walk") == 0
    expect(page).to_have_url(re.compile(r"page=2"))
    expect(page.locator("#selection-bar")).to_be_hidden()


def test_selecting_all_leaves_inferred_photos_until_they_are_ticked(page):
    page.goto("/?q=dog")
    page.get_by_role("button", name="Select", exact=True).click()
    page.get_by_label(f"All exact matches ({DOGS})").check()
    page.locator(".tile:has(:checked) > a").first.click()
    expect_selected(page, DOGS - 1)

    page.get_by_role("button", name="Change…").click()
    expect(page.get_by_role("heading", name=f"{DOGS - 1} photos selected")).to_be_visible()
    page.get_by_label("Also take the 1 photo").click()
    expect(page.get_by_role("heading", name=f"{DOGS} photos selected")).to_be_visible()

    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    names = zipfile.ZipFile(download.value.path()).namelist()
    assert sum(name.endswith(".jpg") for name in names) == DOGS


def test_a_long_press_starts_a_selection_and_taps_add_to_it(page, chromium, site):
    phone = chromium.new_page(
        storage_state=page.context.storage_state(),
        has_touch=True,
        is_mobile=True,
        viewport={"width": 390, "height": 800},
    )
    phone.goto(site.url)
    tiles = phone.locator(".tile > a")
    box, screen = tiles.first.bounding_box(), phone.context.new_cdp_session(phone)
    point = {"x": box["x"] + 70, "y": box["y"] + 70}
    screen.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [point]})
    expect_selected(phone, 1)
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    tiles.nth(2).tap()
    expect_selected(phone, 2)
    phone.close()


def test_an_album_follows_a_merge_made_on_the_tags_page(page):
    page.goto("/?q=tag:dogs")
    page.get_by_text("Save as album").click()
    page.get_by_label("Album name").fill("Pack")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("heading", name="1 photo", exact=True)).to_be_visible()

    page.goto("/tags/duplicates/")
    merge = page.get_by_role("button", name="Keep “dog”")
    merge.wait_for()
    assert_accessible(page)
    merge.click()
    expect(page.get_by_text("1 photo changed.")).to_be_visible()
    page.goto("/tags/tag/?name=dogs")
    page.get_by_label("A tag that it implies").fill("dogs")
    page.get_by_role("button", name="Add implication").click()
    expect(page.get_by_text("would make a cycle")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name="Albums").click()
    expect(page.get_by_text(f"{DOGS + 1} photos")).to_be_visible()
    expect(page.locator(".cover img")).to_have_count(3)
    page.get_by_role("link", name="Pack").click()
    expect(page.get_by_role("heading", name=f"{DOGS + 1} photos")).to_be_visible()
