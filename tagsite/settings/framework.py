"""How Django and its libraries are wired. Nothing here is an operator's choice."""

from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path

from csp.constants import NONE, SELF

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries templates and static files inside the package, a checkout beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = False
USE_TZ = True
ROOT_URLCONF = "tagsite.urls"
WSGI_APPLICATION = "tagsite.wsgi.application"
WEB_SERVER_CONFIG = "tagsite.web_server"
CELERY_APP = "tagsite.celery.app"
# Ontologies lie below cases, and learn here how to count the cases that an edit touches.
CASE_COUNTER = "apps.cases.selectors.count_cases_with"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    # The URLs look for the `admin` modules, so that a command does not import them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "apps.server",
    "apps.backup",
    "apps.demo",
    "apps.evaluation",
    "apps.curation",
    "apps.cases",
    "apps.ontologies",
    "apps.search",
    "apps.concepts",
    "apps.folders",
    "apps.index",
    "apps.counts",
    "apps.vision",
    "apps.imports",
    "apps.photos",
    "apps.jobs",
    "apps.files",
    "apps.accounts",
    "apps.core",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "apps.server.middleware.address_behind_proxy",
    "apps.server.middleware.record_requests",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "apps.server.middleware.refuse_impossible_requests",
    "apps.server.transfers.LongTransferMiddleware",
    "apps.core.middleware.FreshPagesMiddleware",
    # Around the sessions and messages, whose cookies it has to repeat.
    "apps.core.resubmission.ResubmissionMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    # Before the CSRF check, which reads the whole upload.
    "apps.server.throttle.ThrottleMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "apps.accounts.access.MembersOnlyMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "apps.core.middleware.RefusalMiddleware",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "apps.core.templatetags.ui",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

STATIC_URL = "/static/"
# Only Leaflet's own files (BSD) are used of django-leaflet. Its code (LGPL) is never imported.
_LEAFLET = Path(find_spec("leaflet").origin).parent  # type: ignore[union-attr,arg-type]
STATICFILES_DIRS = [_ASSETS / "static", _LEAFLET / "static"]
# Serving from where the files are installed spares operators a collectstatic step.
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "accounts.Member"
LOGIN_URL = "sign-in"
CSRF_FAILURE_VIEW = "apps.accounts.held_forms.csrf_failure"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "sign-in"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "apps.accounts.access.attempted_name"
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:", "blob:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "apps.accounts.access.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "apps.core.api.Pagination",
    "DEFAULT_SCHEMA_CLASS": "apps.core.schema.Schema",
    "EXCEPTION_HANDLER": "apps.core.api.explain_refusal",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "tagsite",
    "DESCRIPTION": "Send `Authorization: Token …`. Make a token on your account page.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "ImportState": "apps.imports.models.ImportState",
        "Visibility": "apps.photos.access.Visibility",
        "Role": "apps.accounts.models.Role",
        "FileRole": "apps.photos.models.files.PhotoFile.Role",
        "FolderVisibility": ["private", "shared"],
    },
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}

CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# A message that cannot be sent now is sent by the scheduler, so no request waits for the broker.
CELERY_TASK_PUBLISH_RETRY = False
