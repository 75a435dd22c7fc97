"""Gunicorn's settings. One process holds one copy of the models, and threads serve from it."""

import os

from gunicorn.http import message

from apps.core.memory import reuse_freed_memory
from tagsite import settings

# A request's products are small, and idle BLAS threads spin on the core that the scans need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
reuse_freed_memory()

wsgi_app = "tagsite.wsgi"
workers = 1
threads = settings.WEB_THREADS + settings.TRANSFER_THREADS
timeout = 120
# The longest search takes 24,000 bytes in an address, and again in the next page's Referer.
# Gunicorn's own choice is between 8,190 and no limit at all.
message.MAX_REQUEST_LINE = limit_request_line = limit_request_field_size = 2**15
control_socket_disable = True
# The site reads the proxy's headers itself, and only when told that there is one.
forwarded_allow_ips = ""
logconfig_dict = settings.LOGGING | {
    "loggers": {"gunicorn.error": {"level": "WARNING"}, "gunicorn.access": {"level": "WARNING"}}
}
