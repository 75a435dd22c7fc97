import time
from typing import Any

from apps.core.commands import SiteCommand
from apps.jobs.scheduler import SWEEP_SECONDS, Scheduler


class Command(SiteCommand):
    help = "Queue work when it is due and resend what was lost. `serve` does this itself."

    def handle(self, *args: Any, **options: Any) -> None:
        scheduler = Scheduler()
        while True:
            scheduler.sweep()
            time.sleep(SWEEP_SECONDS)
