"""Make the manual's pictures from the demo: `python -m scripts.screenshots`."""

import tempfile
from pathlib import Path

from tests.support.browser import launched_chromium, sign_in
from tests.support.site import Site

FOLDER = Path(__file__).resolve().parent.parent / "docs" / "screenshots"
MODEL = "google/siglip2-base-patch16-224"
SCROLL_TO_ITS_CARD = "heading => heading.closest('.card').scrollIntoView()"
SHOTS = {
    "search": ("/?q=sunset+OR+espresso+OR+cat", "light"),
    "photo": ("/photos/{photo}/", "dark"),
    "concepts": ("/concepts/", "light"),
    "review": ("/review/?tag=sunset", "light"),
    "cases": ("/cases/{base}/similar/?case={case}", "light"),
}


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as home,
        Site(Path(home), TAGSITE_VISION_MODEL=MODEL) as site,
        launched_chromium() as chromium,
    ):
        site.command("demo")
        site.wait_until_idle(seconds=1800)

        def first(path: str, **query: str) -> dict:
            return site.api.get(path, params=query).json()["results"][0]

        base = first("casebases/")["slug"]
        subjects = {
            "photo": first("search/", q="mountains is:untagged")["id"],
            "base": base,
            "case": site.api.get(f"casebases/{base}/cases/").json()["results"][12]["id"],
        }
        page = chromium.new_page(
            base_url=site.url, viewport={"width": 1280, "height": 940}, reduced_motion="reduce"
        )
        sign_in(page, site)
        for name, (address, scheme) in SHOTS.items():
            page.emulate_media(color_scheme=scheme)
            page.goto(address.format_map(subjects), wait_until="networkidle")
            if name == "cases":
                page.get_by_role("heading", name="Outcomes").evaluate(SCROLL_TO_ITS_CARD)
            page.screenshot(path=FOLDER / f"{name}.jpg", quality=85)


if __name__ == "__main__":
    main()
