import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.concepts import LOOKS, striped

# Notes where the map writes each name, which is the only way to find things on a canvas.
WATCH_LABELS = """
const { fillRect, fillText } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.fillRect = function (...box) {
  this.canvas.labels = [];
  fillRect.apply(this, box);
};
CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
  this.canvas.labels.push({ text, x, y, width: this.measureText(text).width });
  fillText.call(this, text, x, y);
};
"""
LABELS = "document.querySelector('canvas').labels"


@pytest.fixture(scope="module", autouse=True)
def _concepts(site):
    for name, (angle, companion) in LOOKS.items():
        for number in range(10):
            tags = [name, companion] if number % 2 else [name]
            site.api.post(
                "photos/", files={"file": ("a.jpg", striped(angle, number))}, data={"tags": tags}
            )
    site.wait_until_idle()


def test_exploring_the_map(page):
    page.add_init_script(WATCH_LABELS)
    page.emulate_media(reduced_motion="reduce")
    page.get_by_role("link", name="Concepts").click()
    page.wait_for_function(f"() => {LABELS}?.length === 6")
    expect(page.get_by_text("6 concepts")).to_be_visible()
    assert_accessible(page)
    labels = page.evaluate(LABELS)
    for at, one in enumerate(labels):
        for other in labels[:at]:
            is_beside = abs(one["x"] - other["x"]) >= (one["width"] + other["width"]) / 2
            assert is_beside or abs(one["y"] - other["y"]) >= 11

    canvas, panel = page.locator("canvas").first, page.get_by_role("complementary")
    canvas.press("ArrowLeft")
    page.wait_for_function(
        f"x => {LABELS}.some(l => Math.abs(l.x - x - 80) < 1)", arg=labels[0]["x"]
    )
    canvas.press("ArrowRight")
    page.wait_for_function(f"x => Math.abs({LABELS}[0].x - x) < 1", arg=labels[0]["x"])
    canvas.click(position={"x": labels[0]["x"], "y": labels[0]["y"] - 20})
    expect(panel.get_by_role("heading", name=labels[0]["text"], exact=True)).to_be_visible()

    page.get_by_label("Find a concept").fill("FENC")
    page.keyboard.press("Enter")
    expect(panel.get_by_role("heading", name="fence", exact=True)).to_be_visible()
    expect(panel.get_by_role("heading", name="Ways it looks")).to_be_visible()
    page.get_by_role("button", name="Focus").click()
    expect(page).to_have_url(re.compile(r"concept=fence&focus=fence"))
    assert_accessible(page)
    panel.get_by_role("link", name="why garden").click()
    expect(panel.get_by_role("link", name="5 photos with both")).to_be_visible()
    page.go_back()
    expect(panel.get_by_role("heading", name="fence", exact=True)).to_be_visible()

    page.get_by_text("Advanced").click()
    page.get_by_label("Compare").select_option("ngd")
    page.get_by_label("Links").select_option("tenth")
    expect(page.locator("figcaption").last).to_contain_text(re.compile(r"NGD.*2 links.*in both"))
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 3

    page.keyboard.press("Escape")
    panel.get_by_role("link", name="See all 10 photos").click()
    expect(page.get_by_role("heading", name="10 photos")).to_be_visible()


def test_two_fingers_zoom_the_map_about_their_middle(page):
    page.add_init_script(WATCH_LABELS)
    page.emulate_media(reduced_motion="reduce")
    screen = page.context.new_cdp_session(page)
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 2})
    page.goto("/concepts/")
    page.wait_for_function(f"() => {LABELS}?.length === 6")
    box = page.locator("canvas").first.bounding_box()
    before = {label["text"]: label["x"] - box["width"] / 2 for label in page.evaluate(LABELS)}

    def touch(kind, *offsets):
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        points = [{"x": x + offset, "y": y, "id": at} for at, offset in enumerate(offsets)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    touch("touchStart", -120, 120)
    for offset in (110, 100, 90):
        touch("touchMove", -offset, offset)
    touch("touchEnd")
    name = max(before, key=lambda each: abs(before[each]))
    page.wait_for_function(
        f"([name, x]) => {LABELS}.some(l => l.text === name && Math.abs(l.x - x) < 3)",
        arg=[name, box["width"] / 2 + before[name] * 90 / 120],
    )
    assert "concept=" not in page.url


def test_the_list_leads_into_a_search_that_can_be_widened(page):
    page.goto("/concepts/list/")
    page.get_by_role("rowheader", name="fence").get_by_role("link").press("Enter")
    expect(page.get_by_role("heading", name="Nearest concepts")).to_be_visible()

    page.goto("/?q=fence")
    page.get_by_role("link", name="Widen the search").click()
    expect(page.get_by_role("heading", name="20 photos")).to_be_visible()
    page.locator(".expansion").get_by_role("link", name="reeds").click()
    expect(page.get_by_role("heading", name="15 photos")).to_be_visible()
