"""Store a small site as this version does: `python -m scripts.stored_site`.

Run it once for each release. `tests/operations/test_stored_sites.py` opens every such site with the
current code, so the folder of a version that has been released is never written again.
"""

import json
import os
import shutil
import tempfile
import tomllib
import zipfile
from contextlib import chdir
from pathlib import Path

import django

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    target = ROOT / "tests" / "operations" / "stored_sites" / version
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        home, made = Path("home").resolve(), Path("made")
        made.mkdir()
        _set_up(home)
        # Apps can be imported only once Django is set up.
        from django.core.management import call_command
        from django.db import connection

        from tests.operations import stored
        from tests.support.vision import write_model

        write_model(Path("model"))
        call_command("migrate", verbosity=0)
        record = stored.furnish()
        (made / "answers.json").write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n")
        call_command("backup", made / "backup.zip")
        connection.close()
        with zipfile.ZipFile(made / "home.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for path in [*home.glob("tagsite.sqlite3*"), *sorted((home / "files").rglob("*"))]:
                if path.is_file():
                    archive.write(path, path.relative_to(home))
        shutil.copytree(made, target, copy_function=shutil.copyfile, dirs_exist_ok=True)
    print(f"Wrote {target.relative_to(ROOT)}.")


def _set_up(home: Path) -> None:
    for name in [name for name in os.environ if name.startswith("TAGSITE_")]:
        del os.environ[name]
    os.environ.update(
        DJANGO_SETTINGS_MODULE="tagsite.settings",
        TAGSITE_HOME=str(home),
        TAGSITE_HOSTS="testserver",
        TAGSITE_VISION_MODEL="./model",
        TAGSITE_WIKIPEDIA_URL="off",
        TAGSITE_COMMONS_URL="off",
        TAGSITE_FLICKR_URL="off",
    )
    django.setup()


if __name__ == "__main__":
    main()
