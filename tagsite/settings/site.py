"""What an operator sets. Each variable is described in docs/settings.md."""

import os

import platformdirs
from django.conf import global_settings
from django.core.exceptions import ImproperlyConfigured

from tagsite.settings.environment import (
    data_folder,
    env,
    one_of,
    outside_service,
    positive_number,
    stored_secret,
    tile_server,
    time_zone,
)

HOME = data_folder("TAGSITE_HOME", platformdirs.user_data_path("tagsite"))
# Holds only what is the same for every site on this machine, such as compiled kernels.
CACHE_FOLDER = data_folder("TAGSITE_CACHE", platformdirs.user_cache_path("tagsite"))
os.environ.setdefault("NUMBA_CACHE_DIR", str(CACHE_FOLDER / "kernels"))
# These libraries report to their makers unless told not to, before they are first imported.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", HF_XET_TELEMETRY_ENABLED="false"
)

SECRET_KEY = env.str("TAGSITE_SECRET_KEY", default="") or stored_secret(HOME / "secret-key")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("TAGSITE_HOSTS", default=[])]
OPEN_TO_VISITORS = env.bool("TAGSITE_OPEN", default=False)
TIME_ZONE = time_zone("TAGSITE_TIME_ZONE")
LANGUAGE_CODE = one_of("TAGSITE_LANGUAGE", "en-gb", *dict(global_settings.LANGUAGES))
LOCALE_PATHS = [HOME / "locale"]

if env.str("TAGSITE_DATABASE_URL", default=""):
    DATABASES = {"default": env.db("TAGSITE_DATABASE_URL")}
    if DATABASES["default"].get("ENGINE") != "django.db.backends.postgresql":
        raise ImproperlyConfigured("TAGSITE_DATABASE_URL must start with postgres://.")
    DATABASES["default"]["OPTIONS"] = {
        "application_name": "tagsite",
        "connect_timeout": 5,
        **DATABASES["default"].get("OPTIONS", {}),
    }
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": HOME / "tagsite.sqlite3",
            "OPTIONS": {
                # A deferred transaction that reads and then writes fails without waiting.
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            },
        }
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}

EMBEDDED_BROKER_FILE = HOME / "broker.sqlite3"
EMBEDDED_BROKER_URL = f"sqla+sqlite:///{EMBEDDED_BROKER_FILE}"
CELERY_BROKER_URL = env.str("TAGSITE_BROKER_URL", default="") or EMBEDDED_BROKER_URL

STORAGES: dict[str, dict] = {
    "default": {
        "BACKEND": "apps.files.storage.DurableFolderStorage",
        "OPTIONS": {"location": HOME / "files"},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := env.str("TAGSITE_S3_BUCKET", default=""):
    if not env.str("TAGSITE_SECRET_KEY", default=""):
        raise ImproperlyConfigured("With S3, set TAGSITE_SECRET_KEY, the same on every machine.")
    STORAGES["default"] = {
        "BACKEND": "apps.files.s3.BucketStorage",
        "OPTIONS": {
            "bucket_name": _bucket,
            "endpoint_url": env.str("TAGSITE_S3_URL", default="") or None,
            "region_name": env.str("TAGSITE_S3_REGION", default="") or None,
            "access_key": env.str("TAGSITE_S3_ACCESS_KEY", default="") or None,
            "secret_key": env.str("TAGSITE_S3_SECRET_KEY", default="") or None,
        },
    }

# Where an admin may link folders from a page. The command can link any folder.
FOLDER_ROOTS = list(filter(None, map(str.strip, env.list("TAGSITE_FOLDER_ROOTS", default=[]))))
SCAN_MINUTES = positive_number("TAGSITE_SCAN_MINUTES", 60)

MAX_FILE_BYTES = positive_number("TAGSITE_MAX_FILE_MB", 4096) * 2**20
MAX_PIXELS = positive_number("TAGSITE_MAX_MEGAPIXELS", 300) * 10**6
MAX_ARCHIVE_BYTES = positive_number("TAGSITE_MAX_ZIP_MB", 65536) * 2**20
DECODE_SECONDS = positive_number("TAGSITE_DECODE_SECONDS", 100)
DECODE_BYTES = positive_number("TAGSITE_DECODE_MB", 4096) * 2**20
MAX_ONTOLOGY_BYTES = positive_number("TAGSITE_MAX_ONTOLOGY_MB", 100) * 2**20

# The only addresses that the site ever calls, and only once an admin switches a service on.
COUNT_SERVICES: dict[str, dict] = {
    "wikipedia": outside_service("WIKIPEDIA", "https://{language}.wikipedia.org/w/api.php"),
    "commons": outside_service(
        "COMMONS",
        "https://commons.wikimedia.org/w/api.php",
        "https://thumb.wikimedia.org",
        "https://upload.wikimedia.org",
    ),
    "flickr": outside_service(
        "FLICKR", "https://api.flickr.com/services/rest/", "https://live.staticflickr.com"
    ),
}

# Browsers fetch the map's tiles from here. Without it, the site draws a backdrop itself.
MAP_TILES = tile_server("TAGSITE_MAP_TILES", "TAGSITE_MAP_CREDIT")

CONCEPT_ORDER = positive_number("TAGSITE_CONCEPT_ORDER", 3, most=3)

VISION_MODEL = env.str("TAGSITE_VISION_MODEL", default="") or "google/siglip2-base-patch16-224"
VISION_THREADS = positive_number("TAGSITE_VISION_THREADS", min(os.cpu_count() or 1, 8))
