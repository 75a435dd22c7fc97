"""`site` holds what an operator sets; `framework` wires Django and its libraries."""

from tagsite.settings.framework import *  # noqa: F403
from tagsite.settings.site import *  # noqa: F403
