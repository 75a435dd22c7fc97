"""Whether this process can reach what the site is made of."""

import logging

from apps.files.storage import site_storage
from apps.jobs import broker
from apps.jobs.models import Job

logger = logging.getLogger(__name__)

CHECKS = {
    "database": Job.objects.exists,
    "storage": lambda: site_storage().ping(),
    "broker": broker.ping,
}


def reachable_parts() -> dict[str, bool]:
    return {part: _passes(part) for part in CHECKS}


def _passes(part: str) -> bool:
    try:
        CHECKS[part]()
    except Exception as error:
        logger.warning("The %s cannot be reached: %s", part, error)
        return False
    return True
