"""`site` is a running site, shared by one test module. `page` is Chromium, signed in to it."""

import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.site import Site

WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as running:
        yield running


@contextmanager
def launched_chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="module")
def chromium():
    with launched_chromium() as browser:
        yield browser


def errors_of(page):
    """Return a list that gains whatever the page throws or logs as an error."""
    errors = []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda entry: entry.type == "error" and errors.append(entry.text))
    return errors


def sign_in(page, site):
    page.goto("/")
    page.get_by_label("Name").fill("admin")
    page.get_by_label("Password").fill(site.password)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("Menu of admin").wait_for()


@pytest.fixture
def page(chromium, site):
    """Fails the test if a script throws or breaks the content security policy."""
    page = chromium.new_page(base_url=site.url)
    page.set_default_timeout(90_000)
    errors = errors_of(page)
    sign_in(page, site)
    yield page
    page.close()
    # Chromium also logs each refusal, and tests provoke those on purpose.
    assert [
        error for error in errors if not any(f"status of {code}" in error for code in (400, 409))
    ] == []


def axe_faults(page, only=WCAG_AA):
    """`only` lists standards or rules. Axe is large, so a page loads it once."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    # To preload style sheets, axe copies them inline, which the site's policy refuses.
    options = {"runOnly": only, "preload": {"assets": ["media"]}, "resultTypes": ["violations"]}
    faults = page.evaluate("async options => (await axe.run(options)).violations", options)
    return [f"{fault['help']}: {node['html']}" for fault in faults for node in fault["nodes"]]


def assert_accessible(page):
    """For what a page shows after an action. `tests/pages` checks every page as it opens."""
    assert axe_faults(page) == []
