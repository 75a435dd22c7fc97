"""Gunicorn's settings. One process holds one copy of the models, and threads serve from it."""

import ctypes
import os
import platform

from tagsite import settings

# A request's products are small, and idle BLAS threads spin on the core that the scans need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
if platform.libc_ver()[0] == "glibc":
    # A search makes and drops arrays of megabytes. In one arena that keeps what is freed, they
    # cost no page faults, and each thread does not hold a heap of its own.
    M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8
    for option, value in ((M_TRIM_THRESHOLD, 2**27), (M_MMAP_THRESHOLD, 2**24), (M_ARENA_MAX, 1)):
        ctypes.CDLL(None).mallopt(option, value)

wsgi_app = "tagsite.wsgi"
workers = 1
threads = settings.WEB_THREADS + settings.TRANSFER_THREADS
timeout = 120
limit_request_line = 8190
control_socket_disable = True
# The site reads the proxy's headers itself, and only when told that there is one.
forwarded_allow_ips = ""
logconfig_dict = settings.LOGGING | {
    "loggers": {"gunicorn.error": {"level": "WARNING"}, "gunicorn.access": {"level": "WARNING"}}
}
