from datetime import timedelta

import pytest
from django.utils import timezone

from apps.counts.models import Pace
from apps.counts.providers import PROVIDERS
from apps.jobs import scheduler
from tests.counts.stand_in import KEY, StandIn


@pytest.fixture
def service(settings, monkeypatch):
    stand_in = StandIn()
    settings.COUNT_SERVICES = {
        name: {"address": f"{stand_in.url}/{name}", "pictures": [stand_in.url]}
        for name in PROVIDERS
    }
    for provider in PROVIDERS.values():
        monkeypatch.setattr(provider, "pause", timedelta())
        monkeypatch.setattr(provider, "pause_after_slow_call", timedelta())
    yield stand_in
    stand_in.stop()


@pytest.fixture
def elsewhere():
    """A second server, which is not one of the service's hosts."""
    stand_in = StandIn()
    yield stand_in
    stand_in.stop()


@pytest.fixture
def pets(owner):
    for tags in (["cat", "dog"], ["cat", "dog"], ["cat", "bone"]):
        owner.upload(*tags)


@pytest.fixture
def switch_on(admin, service):
    def switch_on(name="wikipedia", **changes):
        settings = {"is_on": True, "contact": "ops@example.org", "key": KEY, "total": 500}
        response = admin.patch(f"count-sources/{name}/", **settings | changes)
        assert response.status_code == 200, response.content
        scheduler.run_until_idle()
        return admin.get(f"count-sources/{name}/").json()

    return switch_on


@pytest.fixture
def after_the_pause():
    def go_on():
        Pace.objects.update(free_at=timezone.now())
        scheduler.run_until_idle()

    return go_on
