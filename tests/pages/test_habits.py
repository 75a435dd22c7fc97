"""Going back, reloading, clicking twice and being signed out, in each kind of browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import QUIET, sign_in
from tests.support.files import picture

pytestmark = pytest.mark.own_servers


@pytest.fixture(scope="module", params=["chromium", "chromium with its page cache", "firefox"])
def browser(request):
    path = shutil.which("firefox-esr" if request.param == "firefox" else "chromium")
    if path is None:
        pytest.skip(f"{request.param} is not on PATH")
    with sync_playwright() as playwright:
        if request.param == "firefox":
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        else:
            cache = ["--disable-back-forward-cache"] if "cache" in request.param else []
            yield playwright.chromium.launch(
                executable_path=path, args=QUIET, ignore_default_args=cache
            )


@pytest.fixture
def page(browser, site):
    page = browser.new_page(base_url=site.url)
    page.on("dialog", lambda dialog: dialog.accept())
    sign_in(page, site)
    yield page
    page.context.close()


@pytest.fixture
def photo(site):
    return f"photos/{site.api.post('photos/', files={'file': picture()}).json()['id']}/"


def add_tag(page, name):
    page.get_by_placeholder("Add a tag").fill(name)
    page.keyboard.press("Enter")


def go_back(page, address):
    """Playwright's own step waits for a load, which a page from the cache never has."""
    page.evaluate("history.back()")
    page.wait_for_function("end => location.pathname.endsWith(end)", arg=address)


def test_a_tag_added_after_going_back_keeps_the_tags_added_since(page, site, photo):
    page.goto(f"/{photo}")
    add_tag(page, "one")
    expect(page.locator("#photo-tags")).to_contain_text("Saved.")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Title").wait_for()
    add_tag(page, "two")
    page.get_by_role("button", name="Save").click()
    page.locator("#photo-tags").wait_for()

    go_back(page, "/edit/")
    go_back(page, photo)
    expect(page.locator("#photo-tags .chip")).to_have_count(2)
    add_tag(page, "three")
    expect(page.locator("#photo-tags")).to_contain_text("Saved.")
    assert site.api.get(photo).json()["tags"] == ["one", "two", "three"]


def test_what_was_typed_and_not_sent_is_there_after_going_back(page, site, photo):
    page.goto(f"/{photo}edit/")
    page.get_by_label("Title").fill("Mine")
    page.get_by_label("Description").fill("Half a story")
    page.get_by_role("link", name="Albums").click()
    page.get_by_role("heading", name="Albums").first.wait_for()
    site.api.patch(photo, json={"title": "Theirs"})

    go_back(page, "/edit/")
    expect(page.get_by_label("Title")).to_have_value("Theirs")
    expect(page.get_by_label("Description")).to_have_value("Half a story")


def test_going_back_to_the_upload_page_applies_no_unseen_tags(page, site):
    def upload():
        file = {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": picture()}
        page.locator("#upload [type=file]").set_input_files(file)
        shown = page.locator(".tag-editor .chip").count()
        page.get_by_role("button", name="Upload", exact=True).click()
        page.get_by_role("link", name="a.jpg").last.click()
        page.locator("#photo-tags").wait_for()
        return shown, len(site.api.get("photos/").json()["results"][0]["tags"])

    page.goto("/upload/")
    add_tag(page, "batch")
    assert upload() == (1, 1)
    go_back(page, "/upload/")
    expect(page.get_by_role("link", name="a.jpg")).to_have_count(0)
    shown, applied = upload()
    assert shown == applied


def test_a_double_click_saves_and_deletes_without_an_error(page, site, photo):
    page.goto(f"/{photo}edit/")
    page.get_by_label("Title").fill("Twice")
    page.get_by_placeholder("Add a tag").fill("not entered")
    page.get_by_role("button", name="Save").dblclick()
    expect(page.get_by_role("heading", level=1)).to_have_text("Twice")
    assert site.api.get(photo).json()["tags"] == ["not entered"]

    page.get_by_role("button", name="Delete").dblclick()
    expect(page.locator("#messages")).to_contain_text("trash")
    expect(page.locator(".notice.error")).to_have_count(0)


def test_a_new_secret_is_shown_after_a_double_click_and_a_reload_makes_no_other(page, site):
    before = site.api.get("tokens/").json()["count"]
    page.goto("/account/")
    page.get_by_label("What it is for").fill("script")
    page.get_by_role("button", name="Make a token").dblclick()
    with site.client_with(page.locator(".secret").inner_text()) as script:
        page.reload()
        assert script.get("tokens/").json()["count"] == before + 1

    page.goto("/members/")
    page.get_by_label("Name").fill(f"member{before}")
    page.get_by_role("button", name="Add member").dblclick()
    expect(page.locator(".secret")).to_have_text(re.compile(r"(\w{4}-){3}\w{4}"))


def test_a_form_sent_after_the_session_ended_is_sent_again_after_signing_in(page, site, photo):
    page.goto(f"/{photo}edit/")
    page.get_by_label("Description").fill("A long story")
    page.context.clear_cookies()
    page.get_by_role("button", name="Save").click()

    page.get_by_label("Name").fill("admin")
    page.get_by_label("Password").fill(site.password)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_text("Save (Edit")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Send it", exact=True).click()
    expect(page.locator("#photo-tags")).to_be_visible()
    assert site.api.get(photo).json()["description"] == "A long story"


def test_a_tag_typed_after_the_session_ended_says_so_and_can_be_typed_again(page, site, photo):
    page.goto(f"/{photo}")
    cookies = page.context.cookies()
    page.context.clear_cookies()
    add_tag(page, "late")
    expect(page.locator("#photo-tags")).to_contain_text("signed out")

    page.context.add_cookies(cookies)
    add_tag(page, "late")
    expect(page.locator("#photo-tags")).to_contain_text("Saved.")
    assert site.api.get(photo).json()["tags"] == ["late"]
