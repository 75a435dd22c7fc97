"""The real settings, on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["TAGSITE_HOME"] = tempfile.mkdtemp(prefix="tagsite-tests-")
os.environ["TAGSITE_VISION_MODEL"] = "off"
# No test may reach a live service, whatever it switches on.
os.environ.update(TAGSITE_WIKIPEDIA_URL="off", TAGSITE_COMMONS_URL="off", TAGSITE_FLICKR_URL="off")
os.environ.update(TAGSITE_COMMONS_PICTURES="", TAGSITE_FLICKR_PICTURES="")
os.environ.update(TAGSITE_S3_BUCKET="", AWS_EC2_METADATA_DISABLED="true")

from tagsite.settings import *  # noqa: F403
from tagsite.settings import DATABASES, HOME

atexit.register(shutil.rmtree, HOME, ignore_errors=True)

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that threads meet the same locking as on a real site.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
FOLDER_ROOTS = [tempfile.gettempdir()]
