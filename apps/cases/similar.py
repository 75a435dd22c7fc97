"""Finding similar cases, for the page, REST and the command alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np
from django.utils.translation import gettext as _

from apps.cases import scans
from apps.cases.models import MAX_TERMS, Case, CaseBase
from apps.cases.selectors import Shown, shown_by_id, terms_of
from apps.cases.snapshots import BaseSnapshot, snapshot_of
from apps.cases.vocabulary import level_ids
from apps.core.errors import RefusedError
from apps.files.scans import read_scan
from apps.ontologies.names import Resolution, name_key, typed_id
from apps.ontologies.selectors import resolve
from tagsite.methods.ontology.hierarchy import members
from tagsite.methods.ontology.ranking import Method, Scored

DEFAULT_LIMIT = 20
MAX_QUERY_TERMS = MAX_TERMS // 4


@dataclass(frozen=True)
class Match:
    """How one term of the query fared in one case."""

    term: str
    label: str
    matched: str | None  # the id of the case's term
    path: list[str]  # labels, from the query's term to the case's
    strength: float


@dataclass(frozen=True)
class Result(Shown):
    score: float
    why: list[Match]
    agreement: float | None


@dataclass(frozen=True)
class OutcomeShare:
    outcome: str
    share: float
    low: float
    high: float
    base_rate: float


@dataclass(frozen=True)
class Answer:
    method: Method
    terms: list[str]  # the labels that were searched for
    results: list[Result]
    outcomes: list[OutcomeShare]
    counted_terms: list[str]  # the labels that the shares are for
    patients: int  # who have all of those and an outcome
    is_learning: bool
    next = None  # `limit` is the only paging

    @property
    def count(self) -> int:
        return len(self.results)


def find_similar(
    base: CaseBase,
    *,
    terms: Sequence[str] = (),
    case: Case | None = None,
    file: IO[bytes] | None = None,
    region: Sequence[int] | None = None,
    patient: str = "",
    same_patient: bool = False,
    method: str = Method.LIKELIHOOD,
    limit: int = DEFAULT_LIMIT,
) -> Answer:
    """Search by any mix of terms, a stored case and an image, which is not stored.

    The cases of `patient`, or of the stored case's patient, are left out unless `same_patient`.
    """
    if len(terms) > MAX_QUERY_TERMS:
        raise RefusedError(_("A query has at most %(most)d terms.") % {"most": MAX_QUERY_TERMS})
    texts = [typed_id(text) for text in terms if text.strip()]
    resolution = resolve(base.ontology, texts)
    named = [*resolution.found.values(), *(terms_of(case) if case else [])]
    snapshot = snapshot_of(base, needing=[term.code for term in named if not term.obsolete])
    query, outcomes = _read_terms(snapshot, texts, resolution)
    ranker, vocabulary = snapshot.ranker, snapshot.learnt.vocabulary
    allowed = np.ones(len(snapshot.case_ids), bool)
    if case is not None:
        allowed = snapshot.case_ids != case.pk
        own = ranker.cases.terms[~allowed].indices
        # An image that is sent stands in for the case's own, whose levels would contradict it.
        query += (own if file is None else own[own < ranker.model.first_visual]).tolist()
        patient = patient or case.patient
    if file is not None:
        query += _read_image(snapshot, file, region)
    if not query and not outcomes:
        raise RefusedError(_("Give at least one term, an image, or a case that has terms."))
    if patient and not same_patient:
        theirs = base.cases.filter(patient=patient).values_list("pk", flat=True)
        allowed &= ~np.isin(snapshot.case_ids, list(theirs))
    scored = ranker.score(query, Method(method), outcomes, allowed)
    wanted = [vocabulary.outcomes[outcome] for outcome in outcomes]
    results = _results(base, snapshot, scored, scored.best(limit, allowed).tolist(), wanted)
    labels = [vocabulary.labels[term] for term in scored.query] + wanted
    # Few cases have images, so asking for their levels too would leave no patient to count.
    counted = [term for term in query if term < ranker.model.first_visual] or query
    shares, patients = _shares(snapshot, counted, allowed)
    counted_labels = [vocabulary.labels[term] for term in dict.fromkeys(counted)]
    is_learning = snapshot.is_learning
    return Answer(scored.method, labels, results, shares, counted_labels, patients, is_learning)


def _read_terms(
    snapshot: BaseSnapshot, texts: list[str], resolution: Resolution
) -> tuple[list[int], list[int]]:
    """Return the terms and the outcomes that the texts name."""
    vocabulary, implied = snapshot.learnt.vocabulary, snapshot.learnt.model.hierarchy.implied
    outcome_keys = {name_key(name): at for at, name in enumerate(vocabulary.outcomes)}
    terms, outcomes, problems = [], set(), []
    for text in texts:
        found = resolution.found.get(text)
        term = vocabulary.index.get(found.code if found else text)
        is_finding = term is not None and term not in vocabulary.outcome_like
        if name_key(text) in outcome_keys and not is_finding:
            outcomes.add(outcome_keys[name_key(text)])
        elif term is None:
            problems.append(resolution.problems[text])
        elif term in vocabulary.outcome_like:
            above = set(members(implied, term).tolist())
            outcomes |= {at for at, own in enumerate(vocabulary.outcome_terms) if above & set(own)}
        else:
            terms.append(term)
    if problems:
        raise RefusedError(" ".join(problems))
    return terms, sorted(outcomes)


def _read_image(snapshot: BaseSnapshot, file: IO[bytes], region: Sequence[int] | None) -> list[int]:
    measures = scans.measure(read_scan(file), region)
    levels = snapshot.learnt.levels.read(measures)
    if not levels:
        message = _("This base cannot be searched by image until it has learnt from four or more.")
        raise RefusedError(message)
    return snapshot.learnt.vocabulary.numbers(level_ids(levels))


def _results(
    base: CaseBase, snapshot: BaseSnapshot, scored: Scored, rows: list[int], outcomes: list[str]
) -> list[Result]:
    row_of = dict(zip(snapshot.case_ids[rows].tolist(), rows, strict=True))
    matches, results = _matches(snapshot, scored, rows), []
    for each in shown_by_id(base, list(row_of)):
        row = row_of[each.case.pk]
        why = matches[row] + [_outcome_match(outcome, each.case) for outcome in outcomes]
        agreement = None if scored.agreement is None else round(float(scored.agreement[row]), 4)
        score = round(float(scored.scores[row]), 6)
        results.append(Result(each.case, each.terms, score, why, agreement))
    return results


def _matches(snapshot: BaseSnapshot, scored: Scored, rows: list[int]) -> dict[int, list[Match]]:
    """Go term by term, so that each one's row of the similarity is computed once."""
    ids, labels = snapshot.learnt.vocabulary.ids, snapshot.learnt.vocabulary.labels
    matches: dict[int, list[Match]] = {row: [] for row in rows}
    for column, term in enumerate(scored.query.tolist()):
        paths = snapshot.ranker.paths(scored.method, term, rows)
        strengths = scored.strengths[rows, column].tolist()
        for row, path, strength in zip(rows, paths, strengths, strict=True):
            matched, steps = ids[path[-1]] if path else None, [labels[step] for step in path]
            matches[row].append(Match(ids[term], labels[term], matched, steps, round(strength, 4)))
    return matches


def _outcome_match(outcome: str, case: Case) -> Match:
    if outcome == case.outcome:
        return Match(outcome, outcome, outcome, [outcome], 1.0)
    return Match(outcome, outcome, None, [], 0.0)


def _shares(
    snapshot: BaseSnapshot, terms: list[int], allowed: np.ndarray
) -> tuple[list[OutcomeShare], int]:
    tables = snapshot.learnt.model.outcomes
    found = snapshot.ranker.shares(terms, allowed)
    if found is None or tables is None:
        return [], 0
    columns = np.array([found.shares, found.low, found.high, tables.base_rates]).T.tolist()
    names = snapshot.learnt.vocabulary.outcomes
    shares = [OutcomeShare(name, *row) for name, row in zip(names, columns, strict=True)]
    return sorted(shares, key=lambda each: -each.share), found.patients
