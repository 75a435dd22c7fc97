"""Templates obey the layers that import-linter holds the code to."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_no_template_includes_one_of_a_higher_app():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    layers = [layer.split(" | ") for layer in contracts["contracts"][0]["layers"]]
    depth = {app: at for at, apps in enumerate(layers) for app in apps}
    owners = {path.stem: path.parts[-3] for path in ROOT.glob("apps/*/templatetags/*.py")}
    wrong = []
    for path in (ROOT / "templates").rglob("*.html"):
        app, text = path.relative_to(ROOT / "templates").parts[0], path.read_text()
        used = set(re.findall(r'{% (?:include|extends) "(\w+)/', text))
        used |= {
            owners.get(name)
            for names in re.findall(r"{% load (.*?) %}", text)
            for name in names.split()
        }
        own = depth.get(app, depth["core"])
        wrong += [(path.name, each) for each in used & depth.keys() - {app} if depth[each] <= own]
    assert wrong == []
