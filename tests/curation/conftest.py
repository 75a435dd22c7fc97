import pytest

from apps.curation.services import edits


@pytest.fixture
def small_batches(monkeypatch):
    """Two photos to a batch, so that a handful of them need a job."""
    monkeypatch.setattr(edits, "PHOTOS_IN_A_BATCH", 2)
