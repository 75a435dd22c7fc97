"""Make the README's pictures from the demo: `python -m scripts.screenshots`."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.browser import QUIET
from tests.support.site import Site

FOLDER = Path(__file__).resolve().parent.parent / "docs" / "screenshots"
SHOTS = {
    "search": ("/?q=space+OR+animal+OR+medicine+OR+indoors", "light"),
    "photo": ("/photos/14/", "dark"),
}


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as home,
        Site(Path(home)) as site,
        sync_playwright() as driver,
    ):
        site.command("demo")
        site.wait_until_idle()
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(base_url=site.url, viewport={"width": 1280, "height": 860})
        page.goto("/")
        page.get_by_label("Name").fill("admin")
        page.get_by_label("Password").fill(site.password)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_label("Menu of admin").wait_for()
        for name, (address, scheme) in SHOTS.items():
            page.emulate_media(color_scheme=scheme)
            page.goto(address, wait_until="networkidle")
            page.screenshot(path=FOLDER / f"{name}.jpg", quality=85)


if __name__ == "__main__":
    main()
