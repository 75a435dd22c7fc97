"""One query on the HPO's OMIM profiles, against semsimian's full search."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from semsimian import Semsimian

from apps.evaluation.phenotypes import Profiles, packaged_folder, read_profiles
from benchmarks.harness import Row, best_time
from tagsite.methods.ontology.ranking import Method, Ranker

QUERIES = 10
LIMIT = 20
IS_A, HAS = "rdfs:subClassOf", "biolink:has_phenotype"


def semsimian_on(profiles: Profiles, diseases: list[str], path: Path) -> Semsimian:
    """Its search reads triples from a file: the closure of is-a, the profiles and the labels."""
    ids, labels = profiles.vocabulary.ids, profiles.vocabulary.labels
    closure = zip(*profiles.ranker.model.hierarchy.implied.nonzero(), strict=True)
    tables = {
        "entailed_edge": [(ids[term], IS_A, ids[above]) for term, above in closure],
        "term_association": [(n, HAS, term) for n in diseases for term in set(profiles.terms[n])],
        "statements": [(ids[at], "rdfs:label", label) for at, label in enumerate(labels)],
    }
    with closing(sqlite3.connect(path)) as database, database:
        for name, triples in tables.items():
            last = "value" if name == "statements" else "object"
            database.execute(f"CREATE TABLE {name} (subject, predicate, {last})")
            database.executemany(f"INSERT INTO {name} VALUES (?, ?, ?)", triples)
            database.execute(f"CREATE INDEX {name}_by_subject ON {name} (subject, predicate)")
        for column in ("id", "evidence_type", "publication", "source"):
            database.execute(f"ALTER TABLE term_association ADD {column} DEFAULT ''")
    return Semsimian(spo=None, predicates=[IS_A], resource_path=str(path))


def run(scale: float) -> list[Row]:
    with TemporaryDirectory() as folder:
        return [compare(scale, Path(folder, "hpo.db"))]


def compare(scale: float, path: Path) -> Row:
    profiles = read_profiles(packaged_folder())
    diseases = list(profiles.terms)[: max(int(len(profiles.terms) * scale), 200)]
    cases = profiles.ranker.cases.subset(np.arange(len(diseases)))
    ranker, peer = Ranker(profiles.ranker.model, cases), semsimian_on(profiles, diseases, path)
    patients = [each for each in profiles.patients("vague", 1000) if each[0] < len(diseases)]

    def ours(terms: np.ndarray) -> list[str]:
        return [diseases[row] for row in ranker.score(terms, Method.LIKELIHOOD).best(LIMIT)]

    def theirs(terms: np.ndarray) -> list[str]:
        query = {profiles.vocabulary.ids[term] for term in terms}
        found = peer.associations_search(
            {HAS}, query, False, "full", None, ["OMIM:"], "ancestor_information_content", LIMIT
        )
        return [name for _score, _detail, name in found]

    def measured(search) -> tuple[float, int]:
        """Return the mean time once the caches are filled, and how many diseases were found."""
        params, answers = patients[:QUERIES], []
        search(patients[-1][1])
        total = best_time(lambda: answers.extend(search(terms) for _, terms in params), repeats=1)
        hits = sum(diseases[at] in names for (at, _), names in zip(params, answers, strict=True))
        return total / len(params), hits

    (our_time, our_hits), (their_time, their_hits) = measured(ours), measured(theirs)
    # The two rank by different measures, so their lists differ; both must do the job.
    assert min(our_hits, their_hits) >= QUERIES / 2, "One side misses most of the diseases."
    note = f"true disease in the top {LIMIT}: {our_hits} against {their_hits} of {QUERIES}"
    return Row("similar-cases", our_time, their_time, "semsimian, full", "ms", len(diseases), note)
