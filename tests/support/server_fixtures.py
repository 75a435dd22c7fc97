import pytest

from tests.support import servers


@pytest.fixture(scope="session")
def installed_servers():
    if not servers.are_installed():
        pytest.skip("PostgreSQL and Redis are not installed")


@pytest.fixture(scope="session")
def postgres(installed_servers):
    with servers.Postgres(is_durable=False) as server:
        yield server


@pytest.fixture(scope="session")
def broker(installed_servers):
    with servers.Redis() as server:
        yield server


@pytest.fixture(scope="session")
def buckets():
    with servers.Buckets() as server:
        yield server
