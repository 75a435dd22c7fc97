"""What an operator sets to run behind a proxy or on several machines. See docs/operating.md."""

from datetime import timedelta
from typing import Any

from tagsite.settings.environment import env, one_of, positive_number

WEB_THREADS = positive_number("TAGSITE_WEB_THREADS", 8)
TRANSFER_THREADS = 2 * WEB_THREADS
WORKER_IS_LOST_AFTER = timedelta(seconds=positive_number("TAGSITE_WORKER_TIMEOUT", 45))

HTTPS = one_of("TAGSITE_HTTPS", "false", "true") == "true"
PROXIES = int(one_of("TAGSITE_PROXIES", str(int(HTTPS)), "0", "1", "2", "3", "4"))
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if HTTPS else None
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HTTPS else 0
SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz)$"]

# HSTS for subdomains, and preloading, are decisions about a whole domain and not about one site.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
if not HTTPS and not env.list("TAGSITE_HOSTS", default=[]):
    # A site that answers only to loopback names has no traffic for HTTPS to protect.
    SILENCED_SYSTEM_CHECKS += ["security.W004", "security.W008", "security.W012", "security.W016"]

LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "format": "%(levelname)s %(name)s %(process)d %(message)s",
            "rename_fields": {"levelname": "level", "name": "logger"},
            "timestamp": "time",
        },
    },
    "filters": {"without_request": {"()": "apps.core.logs.WithoutRequest"}},
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": one_of("TAGSITE_LOG_FORMAT", "text", "json"),
            "filters": ["without_request"],
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},
        # Only the site's own loggers say more: libraries would log addresses and keys.
        "apps": {"level": one_of("TAGSITE_LOG_LEVEL", "warning", "info", "error").upper()},
    },
}
