"""Gunicorn's settings. One process holds one copy of the models, and threads serve from it."""

from tagsite import settings

wsgi_app = "tagsite.wsgi"
workers = 1
threads = settings.WEB_THREADS
timeout = 120
limit_request_line = 8190
control_socket_disable = True
# The site reads the proxy's headers itself, and only when told that there is one.
forwarded_allow_ips = ""
logconfig_dict = settings.LOGGING | {
    "loggers": {"gunicorn.error": {"level": "WARNING"}, "gunicorn.access": {"level": "WARNING"}}
}
