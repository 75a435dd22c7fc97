"""A real site with the tiny model, which its own workers install and run."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.site import Site
from tests.support.vision import coloured

PASTE = """bytes => {
  const clipboardData = new DataTransfer();
  clipboardData.items.add(new File([new Uint8Array(bytes)], "pasted.jpg", { type: "image/jpeg" }));
  document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, tiny_model):
    home = tmp_path_factory.mktemp("site")
    with Site(home, TAGSITE_VISION_MODEL=str(tiny_model)) as running:
        for colour, tags in [
            ("red", []),
            ("red", []),
            ("red", ["Rex"]),
            ("red", ["Rex"]),
            ("blue", []),
        ]:
            files = {"file": (f"{colour}.jpg", coloured(colour))}
            running.api.post("photos/", files=files, data={"tags": tags}).raise_for_status()
        running.wait_until_idle()
        yield running


def test_a_pasted_picture_finds_its_like(page):
    page.evaluate(PASTE, list(coloured("red")))
    expect(page.get_by_role("heading", level=1)).to_have_text("4 photos like your picture")
    assert_accessible(page)


def test_suggestions_are_accepted_and_rejected_in_place_and_in_review(page, site):
    page.goto("/photos/1/")
    assert_accessible(page)
    page.get_by_title("This is not rose").click()
    expect(page.get_by_text("It will not be suggested here again")).to_be_visible()
    page.get_by_role("button", name="Add Rex").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert site.api.get("photos/1/").json()["tags"] == ["Rex"]
    assert "rose" not in [
        each["name"] for each in site.api.get("photos/1/suggestions/").json()["results"]
    ]

    page.goto("/review/?tag=rex")
    assert_accessible(page)
    page.get_by_role("button", name="Tag, reject the rest").click()
    expect(page.get_by_text("Add “rex”. 1 photo changed.")).to_be_visible()
    assert site.api.get("photos/2/").json()["tags"] == ["Rex"]
