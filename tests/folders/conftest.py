import pytest

from tests.support.folders import Library


@pytest.fixture
def library(tmp_path, owner, monkeypatch):
    # The command would lower the priority of the whole test run.
    monkeypatch.setattr("os.setpriority", lambda *arguments: None)
    return Library(tmp_path / "nas" / "Photos", owner)
