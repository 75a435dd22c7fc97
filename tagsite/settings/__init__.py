"""`site` and `deployment` hold what an operator sets; `framework` wires Django and libraries."""

from tagsite.settings.deployment import *  # noqa: F403
from tagsite.settings.framework import *  # noqa: F403
from tagsite.settings.site import *  # noqa: F403
