import re

import pytest
from playwright.sync_api import expect

from apps.photos.models import Photo, PhotoFile
from tests.support.browser import assert_accessible, errors_of, launched_chromium

pytestmark = pytest.mark.own_servers

PHOTOS = 200


@pytest.fixture
def page(live_server, owner):
    """Forty photos in each of five Junes. They share one picture, since decoding is slow."""
    photo = Photo.objects.get(pk=owner.upload())
    file = PhotoFile.objects.get()
    owner.delete(f"photos/{photo.pk}/")
    for number in range(PHOTOS):
        photo.pk, photo.filename = None, f"{number}.jpg"
        photo.taken = f"{2000 + number // 40}-06-01T10:{number % 40:02}:00"
        photo.coordinates = "60.39, 5.32 (Bergen)" if number % 4 else "-16.8, 179.9 (Fiji)"
        Photo.objects.bulk_create([photo])
        file.pk, file.photo_id = None, photo.pk
        PhotoFile.objects.bulk_create([file])
    session = {"name": "sessionid", "value": owner.pages.cookies["sessionid"].value}
    with launched_chromium() as chromium:
        page = chromium.new_page(base_url=live_server.url)
        page.context.add_cookies([session | {"url": live_server.url}])
        errors = errors_of(page)
        page.goto("/")
        yield page
    assert errors == []


def scroll_to(page, name, step):
    tile = page.get_by_alt_text(name, exact=True)
    while not tile.count():
        page.mouse.wheel(0, step)
        page.wait_for_timeout(50)
    return tile


def test_a_timeline_scrolls_both_ways_keeps_a_selection_and_its_place(page):
    page.set_viewport_size({"width": 800, "height": 500})
    page.get_by_alt_text("199.jpg").click(modifiers=["Shift"])
    scroll_to(page, "0.jpg", 3000).click(modifiers=["Shift"])
    expect(page.locator("#selection-bar [role=status]")).to_have_text(f"{PHOTOS} selected")
    assert page.locator(".tile").count() < PHOTOS
    page.keyboard.press("Escape")

    tile = scroll_to(page, "150.jpg", -1500)
    tile.scroll_into_view_if_needed()
    page.wait_for_load_state("networkidle")
    top = tile.bounding_box()["y"]
    tile.click()
    expect(page.locator(".trail")).to_contain_text(f"50 of {PHOTOS}")
    page.go_back()
    page.wait_for_load_state("networkidle")
    assert tile.bounding_box()["y"] == pytest.approx(top, abs=3)

    scrubber = page.get_by_role("slider", name="Date")
    scrubber.press("End")
    expect(page.get_by_alt_text("39.jpg", exact=True)).to_be_in_viewport()
    expect(page).to_have_url(re.compile("page=2000-06"))
    assert_accessible(page)
    scrubber.click(position={"x": 20, "y": scrubber.bounding_box()["height"] / 2})
    expect(page.get_by_alt_text("119.jpg")).to_be_in_viewport()


def test_the_map_narrows_the_search_and_calls_nobody_else(page, live_server):
    called = []
    page.on("request", lambda request: called.append(request.url))
    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_role("link", name="Map").click()
    page.get_by_role("button", name="50 photos: zoom in", exact=True).dblclick()
    expect(page.get_by_role("heading", level=1)).to_have_text("50 photos")
    page.reload()
    expect(page.locator(".cluster")).to_have_text("50")
    assert_accessible(page)
    page.get_by_role("link", name="Grid").click()
    page.get_by_role("link", name="map area").click()
    page.get_by_role("button", name="Filter").click()
    assert_accessible(page)
    page.locator(".facets .only", has_text="Bergen").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("150 photos")
    assert [url for url in called if not url.startswith(live_server.url)] == []
