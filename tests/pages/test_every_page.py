"""Every page, empty and full, in Chromium. `access_table` is checked to hold every route."""

import pytest

from tests.operations import access_table as table
from tests.operations.world import furnish
from tests.support.browser import axe_faults, errors_of, launched_chromium
from tests.support.vision import coloured

pytestmark = pytest.mark.own_servers

WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 320, "height": 640}
DEPEND_ON_THE_LOOK = [
    "color-contrast",
    "link-in-text-block",
    "target-size",
    "scrollable-region-focusable",
]
# Django admin's own pages, and one that has nothing on it as the table opens it.
FULLER = [
    ("/review/?tag=red", table.OWNER),
    ("/admin/jobs/job/", table.ADMIN),
    ("/admin/photos/photo/", table.ADMIN),
    ("/admin/photos/photo/{shared}/change/", table.ADMIN),
]

# The controls that look the same with the keyboard's focus as without it.
WITHOUT_VISIBLE_FOCUS = """() => {
  const look = (control) => [control, control.parentElement].map((each) => {
    const style = getComputedStyle(each);
    const outline = style.outlineStyle === "none" || style.outline;
    return [outline, style.backgroundColor, style.borderColor, style.color, style.textDecoration];
  }).join();
  const controls = document.querySelectorAll(
    "a[href], button, input, select, textarea, summary, [tabindex='0']");
  return [...controls].filter((control) => {
    document.activeElement.blur();
    const before = look(control);
    control.focus({ preventScroll: true, focusVisible: true });
    const isShown = control.checkVisibility({ opacityProperty: true }) || control.type === "file";
    return document.activeElement === control && !(isShown && look(control) !== before);
  }).map((control) => `no visible focus: ${control.cloneNode().outerHTML}`);
}"""


def pages_to_see(people, ids):
    """Return who opens each address. Of the addresses of one template, the first stands for all."""
    found = {}
    for address, readers, *_writing in FULLER + table.PAGES:
        name = next((each for each in people if each in readers), None)
        if name and (ids or "{" not in address):
            address = address.format_map(ids)
            response = people[name].pages.get(address)
            if response.status_code == 200 and "<html" in response.text:
                templates = frozenset(template.name for template in response.templates)
                found.setdefault(
                    (response.resolver_match.route, templates), (address, people[name])
                )
    return found


def faults_of(page, address):
    page.set_viewport_size(WIDE)
    page.emulate_media(color_scheme="light")
    page.goto(address)
    faults = axe_faults(page) + sideways(page)
    page.keyboard.press("Tab")
    faults += page.evaluate(WITHOUT_VISIBLE_FOCUS)
    page.set_viewport_size(NARROW)
    page.emulate_media(color_scheme="dark")
    faults += axe_faults(page, DEPEND_ON_THE_LOOK) + sideways(page)
    # Other machines have wider fonts, which this one stands for.
    page.evaluate(
        "Object.assign(document.body.style, { fontFamily: 'DejaVu Sans', fontSize: '104%' })"
    )
    return faults + sideways(page)


def sideways(page):
    width = page.evaluate("document.documentElement.scrollWidth")
    return [f"{width} pixels wide"] if width > page.viewport_size["width"] else []


def walk(url, pages):
    faults = []
    with launched_chromium() as chromium:
        page = chromium.new_page(base_url=url, reduced_motion="reduce")
        errors = errors_of(page)
        for address, person in pages:
            session = person.pages.cookies["sessionid"].value
            page.context.add_cookies([{"name": "sessionid", "value": session, "url": url}])
            faults += [f"{address}: {fault}" for fault in faults_of(page, address) + errors]
            errors.clear()
    assert not faults, "\n".join(faults)


def test_the_checks_notice_faults():
    with launched_chromium() as chromium:
        page = chromium.new_page()
        wide = '<button style="outline: none; width: 400px"></button>'
        faults = " ".join(faults_of(page, f"data:text/html,{wide}"))
    for fault in ("discernible text", "no visible focus", "pixels wide"):
        assert fault in faults


@pytest.mark.usefixtures("seeing")
def test_each_page_is_accessible_fits_a_phone_and_logs_no_error(live_server, owner, admin):
    people = {"owner": owner, "admin": admin}
    empty = pages_to_see(people, {})
    walk(live_server.url, [each for each in empty.values() if is_bare(*each)])
    for person in people.values():
        person.upload(data=coloured("red", seed=1))
    full = pages_to_see(people, furnish(owner=owner, admin=admin))
    assert len(full) > 50
    walk(live_server.url, full.values())


def is_bare(address, person):
    return 'class="empty"' in person.pages.get(address).text
