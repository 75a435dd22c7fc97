"""Every test can ask for `owner`, `other`, `editor`, `admin` and `visitor`: see `Person`."""

import os

import pytest
from hypothesis import settings as hypothesis_settings

from apps.accounts.models import Role
from apps.index import live
from tests.support.people import Person

pytest_plugins = ["tests.support.browser", "tests.support.server_fixtures", "tests.support.vision"]

hypothesis_settings.register_profile("quick", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("quick")


def pytest_configure(config):
    config.addinivalue_line("markers", "may_skip: may skip even in CI")
    config.addinivalue_line("markers", "own_servers: chooses its own database, so CI runs it once")
    config.addinivalue_line("markers", "uses_database: set by itself; CI runs these on both")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        fixtures = {"db", "transactional_db", "site"}.intersection(item.fixturenames)
        if fixtures or item.get_closest_marker("django_db") or hasattr(item.module, "Site"):
            item.add_marker("uses_database")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI provides everything, so a skip there means that something is not being checked."""
    report = yield
    if (
        report.skipped
        and os.environ.get("TAGSITE_TESTS_MUST_RUN")
        and "may_skip" not in item.keywords
    ):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _own_files(settings, tmp_path):
    default = {**settings.STORAGES["default"], "OPTIONS": {"location": tmp_path / "site-files"}}
    settings.STORAGES = {**settings.STORAGES, "default": default}


@pytest.fixture(autouse=True)
def _own_index():
    live.forget()


@pytest.fixture
def owner(db):
    return Person.join("owner")


@pytest.fixture
def other(db):
    return Person.join("other")


@pytest.fixture
def editor(db):
    return Person.join("editor", Role.EDITOR)


@pytest.fixture
def admin(db):
    return Person.join("admin", Role.ADMIN)


@pytest.fixture
def visitor(db):
    return Person(None)
