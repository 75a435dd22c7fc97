"""What a worker learns from a base, and the store in which it is published."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self
from uuid import UUID

import numpy as np
from scipy.sparse import csr_array

from apps.cases.vocabulary import CaseVocabulary
from apps.jobs.published import Arrays, ModelStore
from tagsite.methods.ontology.hierarchy import Indices
from tagsite.methods.ontology.model import Model, sparse_arrays, sparse_from
from tagsite.methods.ontology.visual import SCALES, LevelClassifier

FORMAT = 4
STORE_PREFIX = "cases-"
BASES_IN_MEMORY = 16


@dataclass(frozen=True)
class Levels:
    """How the base judges images."""

    classifiers: Mapping[str, LevelClassifier]  # by scale, where there are enough images
    curated: list[str]  # the scales whose classifier was taught by members, not by quantiles

    def read(self, measures: Sequence[float] | None) -> dict[str, int]:
        if not measures:
            return {}
        point = np.array([measures])
        return {scale: int(each.predict(point)[0]) for scale, each in self.classifiers.items()}

    def source_of(self, scale: str) -> str | None:
        if scale not in self.classifiers:
            return None
        return "learnt" if scale in self.curated else "quantiles"


NO_LEVELS = Levels({}, [])


class Position(NamedTuple):
    """How far a base had come when it was read."""

    base: int  # its revision
    ontology: int  # its ontology's
    change: int  # the id of its last `CaseChange`. A base's writers take turns, so these ascend.


@dataclass(frozen=True)
class Learnt:
    position: Position
    model: Model
    vocabulary: CaseVocabulary
    levels: Levels
    case_ids: Indices
    terms: csr_array  # a row for each of `case_ids`
    validation: dict[str, Any]  # by method

    def arrays(self) -> dict[str, np.ndarray]:
        names = CaseVocabulary.__dataclass_fields__
        words = {name: getattr(self.vocabulary, name) for name in names}
        notes = json.dumps([words, self.levels.curated, self.validation]).encode()
        arrays = self.model.arrays() | sparse_arrays(self.terms, "terms")
        arrays |= {"notes": np.frombuffer(notes, np.uint8), "case_ids": self.case_ids}
        for scale, classifier in self.levels.classifiers.items():
            arrays |= classifier.arrays(scale)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, facts: dict[str, Any]) -> Self:
        words, curated, validation = json.loads(arrays["notes"].tobytes())
        scales = [scale.name for scale in SCALES if f"{scale.name}_levels" in arrays]
        classifiers = {name: LevelClassifier.from_arrays(arrays, name) for name in scales}
        model = Model.from_arrays(arrays)
        position, levels = Position(*facts["position"]), Levels(classifiers, curated)
        cases = arrays["case_ids"], sparse_from(arrays, "terms", model.hierarchy.size)
        return cls(position, model, CaseVocabulary(**words), levels, *cases, validation)


@lru_cache(BASES_IN_MEMORY)
def store_of(uid: UUID) -> ModelStore[Learnt]:
    return ModelStore(f"{STORE_PREFIX}{uid.hex}", format=FORMAT, build=Learnt.from_arrays)
