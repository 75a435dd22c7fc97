from datetime import timedelta

import numpy as np
from django.db import models
from numpy.typing import ArrayLike, NDArray

from apps.accounts.models import Member

SELECTION_KEEPS = timedelta(days=2)

Ids = NDArray[np.int64]


def packed(ids: ArrayLike) -> bytes:
    return np.asarray(ids, "<i8").tobytes()


def unpacked(data: bytes | memoryview) -> Ids:
    return np.frombuffer(data, "<i8")


class Selection(models.Model):
    """Photos that a member picked. The set never changes, so what was shown is what is acted on."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    query = models.TextField(blank=True)
    # Ticked one by one, or matching the query literally.
    chosen = models.BinaryField()
    # The query's other results, which count only when asked for.
    inferred = models.BinaryField()
    created = models.DateTimeField(auto_now_add=True)

    @property
    def inferred_ids(self) -> Ids:
        return unpacked(self.inferred)

    def inferred_among(self, ids: list[int]) -> list[int]:
        return self.inferred_ids[np.isin(self.inferred_ids, ids)].tolist()

    def ids(self, *, inferred: bool = False) -> Ids:
        chosen = unpacked(self.chosen)
        return np.append(chosen, self.inferred_ids) if inferred else chosen
