"""Learning a base's model in a worker, and the form in which it is published."""

import json
import logging
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self
from uuid import UUID

import numpy as np
from django.db.models import F

from apps.cases import scans
from apps.cases.models import CaseBase, CaseImage
from apps.cases.vocabulary import Findings, Vocabulary, level_id
from apps.core.errors import RefusedError
from apps.engine.ontology import validation, visual
from apps.engine.ontology.cases import NO_OUTCOME, Cases, Domain
from apps.engine.ontology.model import Model, learn
from apps.jobs.models import Publication
from apps.jobs.published import Arrays, Shelf
from apps.ontologies.selectors import graph_of, resolve

logger = logging.getLogger(__name__)

FORMAT = 2
SHELF_PREFIX = "cases-"
BASES_IN_MEMORY = 16
VALIDATION_QUERIES = 300
FEWEST_PATIENTS_TO_VALIDATE = 10

Classifiers = Mapping[str, visual.LevelClassifier]


@dataclass(frozen=True)
class Learnt:
    model: Model
    vocabulary: Vocabulary
    classifiers: Classifiers  # by scale, where there are enough images
    curated: list[str]  # the scales whose classifier was taught by curators, not by quantiles
    validation: dict[str, Any]  # by method
    revisions: list[int]  # of the base and of its ontology

    def arrays(self) -> dict[str, np.ndarray]:
        notes = {name: getattr(self.vocabulary, name) for name in Vocabulary.__dataclass_fields__}
        text = json.dumps([notes, self.curated, self.validation]).encode()
        arrays = self.model.arrays() | {"notes": np.frombuffer(text, np.uint8)}
        for scale, classifier in self.classifiers.items():
            arrays |= classifier.arrays(scale)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, facts: dict[str, Any]) -> Self:
        notes, curated, figures = json.loads(arrays["notes"].tobytes())
        classifiers = {
            scale.name: visual.LevelClassifier.from_arrays(arrays, scale.name)
            for scale in visual.SCALES
            if f"{scale.name}_levels" in arrays
        }
        model = Model.from_arrays(arrays)
        return cls(model, Vocabulary(**notes), classifiers, curated, figures, facts["revisions"])


@lru_cache(BASES_IN_MEMORY)
def shelf_of(uid: UUID) -> Shelf[Learnt]:
    return Shelf(f"{SHELF_PREFIX}{uid.hex}", format=FORMAT, build=Learnt.from_arrays)


def due_bases() -> list[int]:
    """Return the bases whose cases or ontology changed since they were learnt."""
    bases = CaseBase.objects.values_list("pk", "uid", "revision", "ontology__revision")
    if not bases:
        return []
    published = Publication.objects.filter(name__startswith=SHELF_PREFIX, format=FORMAT)
    facts = dict(published.order_by("pk").values_list("name", "facts"))
    return [
        pk
        for pk, uid, *revisions in bases
        if facts.get(f"{SHELF_PREFIX}{uid.hex}", {}).get("revisions") != revisions
    ]


def learn_base(pk: int) -> None:
    _measure_images(pk)
    base = CaseBase.objects.select_related("ontology").filter(pk=pk).first()
    if base is None:
        return
    revisions = [base.revision, base.ontology.revision]
    classifiers, curated = _learn_levels(base)
    findings = list(findings_of(base, classifiers).values())
    vocabulary, domain = _vocabulary(base, [case.outcome for case in findings])
    cases = vocabulary.cases(findings)
    model, figures = learn(domain, cases), _validate(domain, cases)
    learnt = Learnt(model, vocabulary, classifiers, curated, figures, revisions)
    shelf_of(base.uid).publish(learnt.arrays(), revisions=revisions)
    if not CaseBase.objects.filter(pk=pk).exists():
        shelf_of(base.uid).withdraw()


def unlearnt(base: CaseBase) -> Learnt:
    """Return the ontology with nothing but priors, which serves until a worker has run."""
    vocabulary, domain = _vocabulary(base, [])
    return Learnt(learn(domain, vocabulary.cases([])), vocabulary, {}, [], {}, [])


def findings_of(base: CaseBase, classifiers: Classifiers) -> dict[int, Findings]:
    """Return every case by id, with the visual terms of its confirmed images."""
    images = CaseImage.objects.filter(case__base=base, confirmed=True)
    seen: dict[int, list[str]] = defaultdict(list)
    for case, measures, set_levels in images.values_list("case", "measures", "set_levels"):
        seen[case] += level_ids(read_levels(classifiers, measures) | set_levels)
    rows = base.cases.values_list("pk", "terms", "outcome", "patient")
    return {pk: Findings(terms + seen.get(pk, []), *rest) for pk, terms, *rest in rows}


def read_levels(classifiers: Classifiers, measures: Sequence[float] | None) -> dict[str, int]:
    if not measures:
        return {}
    point = np.array([measures])
    return {scale: int(each.predict(point)[0]) for scale, each in classifiers.items()}


def level_ids(levels: Mapping[str, int]) -> list[str]:
    return [level_id(scale, level) for scale, level in levels.items()]


def _vocabulary(base: CaseBase, outcomes: list[str]) -> tuple[Vocabulary, Domain]:
    named = resolve(base.ontology, set(filter(None, outcomes))).found
    ids = {outcome: term.code for outcome, term in named.items()}
    return Vocabulary.with_domain(graph_of(base.ontology), outcomes, ids)


def _measure_images(base: int) -> None:
    """The revision rises afterwards, so that searches read the new measures."""
    waiting = CaseImage.objects.filter(case__base=base, confirmed=True, measures__isnull=True)
    for image in (batch := list(waiting.all())):
        try:
            measures = scans.measure(scans.load(image), image.region)
        except (OSError, EOFError, ValueError, zlib.error, RefusedError) as error:
            logger.warning("%s cannot be measured: %s", image.pixels_path, error)
            measures = []
        CaseImage.objects.filter(pk=image.pk, version=image.version).update(measures=measures)
    if batch:
        CaseBase.objects.filter(pk=base).update(revision=F("revision") + 1)


def _learn_levels(base: CaseBase) -> tuple[Classifiers, list[str]]:
    images = CaseImage.objects.filter(case__base=base, confirmed=True)
    measured = [row for row in images.values_list("measures", "set_levels") if row[0]]
    measures = np.array([row[0] for row in measured]).reshape(-1, len(visual.MEASURES))
    classifiers, curated = {}, []
    for scale in visual.SCALES:
        levels = np.array([row[1].get(scale.name, visual.NOT_SET) for row in measured], int)
        classifier, is_curated = visual.learn_levels(scale, measures, levels)
        if classifier is not None:
            classifiers[scale.name] = classifier
        if is_curated:
            curated.append(scale.name)
    return classifiers, curated


def _validate(domain: Domain, cases: Cases) -> dict[str, Any]:
    usable = (cases.outcomes != NO_OUTCOME) & (np.diff(cases.terms.indptr) > 0)
    patients = len(np.unique(cases.patients[usable]))
    if domain.outcome_count < 2 or patients < FEWEST_PATIENTS_TO_VALIDATE:
        return {}
    return {
        name: {
            "queries": len(figures.curves),
            "map": float(np.mean(figures.average_precisions)),
            "precision_at_10": float(np.mean(figures.precisions_at_10)),
            "recalls": validation.RECALLS.round(2).tolist(),
            "precisions": np.mean(figures.curves, axis=0).tolist(),
        }
        for name, figures in validation.cross_validate(
            domain, cases, VALIDATION_QUERIES
        ).methods.items()
    }
