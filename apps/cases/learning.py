"""Learning from a base, in a worker."""

import logging
from collections import defaultdict
from typing import Any

import numpy as np
from django.db.models import Max, QuerySet

from apps.cases import scans
from apps.cases.learnt import FORMAT, NO_LEVELS, STORE_PREFIX, Learnt, Levels, Position, store_of
from apps.cases.models import Case, CaseBase, CaseImage
from apps.cases.vocabulary import CaseVocabulary, Findings, level_ids
from apps.core.errors import RefusedError
from apps.jobs.models import Publication
from apps.ontologies.graph import Graph
from apps.ontologies.selectors import graph_of, resolve
from tagsite.methods.ontology import validation, visual
from tagsite.methods.ontology.cases import NO_OUTCOME, Cases, Domain
from tagsite.methods.ontology.model import learn

logger = logging.getLogger(__name__)

VALIDATION_QUERIES = 300
# A query takes a step for each level of the ontology, so a deeper one is checked with fewer.
VALIDATION_DEPTH, FEWEST_VALIDATION_QUERIES = 50, 10
FEWEST_PATIENTS_TO_VALIDATE = 10


def due_bases() -> list[int]:
    """Return the bases whose cases or ontology changed since they were learnt."""
    bases = CaseBase.objects.values_list("pk", "uid", "revision", "ontology__revision")
    if not bases:
        return []
    published = Publication.objects.filter(name__startswith=STORE_PREFIX, format=FORMAT)
    versions = published.order_by("pk").values_list("name", "facts")
    learnt = {name: facts["position"][:2] for name, facts in versions}
    return [pk for pk, uid, *revisions in bases if learnt.get(STORE_PREFIX + uid.hex) != revisions]


def learn_base(pk: int) -> None:
    bases = CaseBase.objects.filter(pk=pk).select_related("ontology")
    base = bases.annotate(last_change=Max("cases__history", default=0)).first()
    if base is None:
        return
    # Taken first, so that whatever changes while the base is read makes it due again.
    position = Position(base.revision, base.ontology.revision, base.last_change)
    images = CaseImage.objects.filter(case__base=base, confirmed=True)
    _measure(images.filter(measures__isnull=True))
    levels = _learn_levels(images)
    findings = findings_of(base.cases.all(), levels)
    store = store_of(base.uid)
    store.publish(_learnt(base, position, levels, findings).arrays(), position=position)
    if not bases.exists():
        store.withdraw()


def unlearnt(base: CaseBase) -> Learnt:
    """Return the ontology with nothing but priors, which serves until a worker has run."""
    return _learnt(base, Position(-1, base.ontology.revision, 0), NO_LEVELS, {})


def findings_of(cases: QuerySet[Case], levels: Levels) -> dict[int, Findings]:
    """Return the cases by id, with the visual terms of their confirmed images."""
    images = CaseImage.objects.filter(case__in=cases, confirmed=True)
    seen: dict[int, list[str]] = defaultdict(list)
    for case, measures, set_levels in images.values_list("case", "measures", "set_levels"):
        seen[case] += level_ids(levels.read(measures) | set_levels)
    rows = cases.values_list("pk", "terms", "outcome", "patient")
    return {pk: Findings(terms + seen.get(pk, []), *rest) for pk, terms, *rest in rows}


def _learnt(
    base: CaseBase, position: Position, levels: Levels, findings: dict[int, Findings]
) -> Learnt:
    outcomes = [case.outcome for case in findings.values()]
    graph = graph_of(base.ontology)
    ids = _outcome_ids(base, graph, list(findings.values()))
    vocabulary, domain = CaseVocabulary.with_domain(graph, outcomes, ids)
    cases, case_ids = vocabulary.cases(list(findings.values())), np.fromiter(findings, np.int64)
    model, figures = learn(domain, cases), _validate(domain, cases)
    return Learnt(position, model, vocabulary, levels, case_ids, cases.terms, figures)


def _outcome_ids(base: CaseBase, graph: Graph, cases: list[Findings]) -> dict[str, str]:
    """Return the terms that stand for outcomes. A disease can also have the name of a finding.

    A term below the ontology's "outcome" is one. Another is one if the base takes most of its
    outcomes from the ontology, and no case with another outcome has the term as a finding.
    """
    outcomes = {case.outcome for case in cases} - {""}
    named = resolve(base.ontology, {*outcomes, "outcome"}).found
    below = {graph.index.get(named["outcome"].code)} if "outcome" in named else set()
    for term, parents in enumerate(graph.parents):
        if not below.isdisjoint(parents):
            below.add(term)
    ids = {outcome: named[outcome].code for outcome in outcomes & named.keys()}
    are_mostly_terms = 2 * len(ids) > len(outcomes)
    carriers = defaultdict(set)
    for case in cases if are_mostly_terms else []:
        for code in case.terms:
            carriers[code].add(case.outcome)
    return {
        outcome: code
        for outcome, code in ids.items()
        if graph.index.get(code) in below or (are_mostly_terms and carriers[code] <= {outcome, ""})
    }


def _measure(images: QuerySet[CaseImage]) -> None:
    for image in images:
        try:
            measures = scans.measure(scans.load(image), image.region)
        except (*scans.LOAD_ERRORS, RefusedError) as error:
            logger.warning("%s cannot be measured: %s", image.pixels_path, error)
            measures = []
        CaseImage.objects.filter(pk=image.pk, version=image.version).update(measures=measures)


def _learn_levels(images: QuerySet[CaseImage]) -> Levels:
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
    return Levels(classifiers, curated)


def _validate(domain: Domain, cases: Cases) -> dict[str, Any]:
    usable = (cases.outcomes != NO_OUTCOME) & (np.diff(cases.terms.indptr) > 0)
    patients = len(np.unique(cases.patients[usable]))
    if domain.outcome_count < 2 or patients < FEWEST_PATIENTS_TO_VALIDATE:
        return {}
    affordable = int(VALIDATION_QUERIES * VALIDATION_DEPTH / domain.hierarchy.depths.max())
    queries = min(VALIDATION_QUERIES, max(affordable, FEWEST_VALIDATION_QUERIES))
    return {
        name: {
            "queries": len(figures.curves),
            "map": float(np.mean(figures.average_precisions)),
            "precision_at_10": float(np.mean(figures.precisions_at_10)),
            "recalls": validation.RECALLS.round(2).tolist(),
            "precisions": np.mean(figures.curves, axis=0).tolist(),
        }
        for name, figures in validation.cross_validate(domain, cases, queries).methods.items()
    }
