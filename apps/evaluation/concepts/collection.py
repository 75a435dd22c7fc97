"""A table of tagged photos, learnt from as the site would learn from it."""

import io
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from apps.concepts.net import concept_net, plan
from apps.concepts.net.appearance import Appearance
from apps.concepts.net.evidence import Evidence
from apps.concepts.net.pictures import words_of_file
from apps.core.commands import migrate, with_progress
from apps.core.errors import RefusedError
from apps.counts.selectors import page_counts, sources_with_counts
from apps.evaluation import vector_cache
from apps.evaluation.files import picture_files, table_at
from apps.files.tables import read_table_file
from apps.index.cooccurrence import TagModel
from apps.jobs.published import Arrays
from apps.photos.selectors import TagLists
from apps.photos.tags import tag_key
from apps.vision.model import source
from tagsite.methods.visual import blend
from tagsite.methods.visual.concept import learn_concept

NO_GROUP = ("", "other")

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Collection:
    names: list[str]  # of the tags, sorted; a tag's id is its place here
    tagged: csr_array  # photos × tags
    groups: dict[int, str]
    words: NDArray[np.uint8] | None
    vectors: NDArray[np.float32] | None
    order: int
    uses_page_counts: bool

    @classmethod
    def read(cls, path: Path, column: str, order: int, uses_page_counts: bool) -> "Collection":
        path = table_at(path)
        column = column.lower()
        table = read_table_file(path, [column])
        rows = [row for row in table.rows if row.items_in(column)]
        if not rows:
            raise RefusedError(f"The column “{column}” is empty. Name another with --column.")
        lists = [list(dict.fromkeys(map(tag_key, row.items_in(column)))) for row in rows]
        names = sorted({name for tags in lists for name in tags})
        id_of = {name: tag for tag, name in enumerate(names)}
        tags = np.array([id_of[name] for each in lists for name in each], np.int32)
        tagged = csr_array((np.ones(len(tags), bool), tags, np.cumsum([0, *map(len, lists)])))
        grouped = zip((row["group"].lower() for row in rows), lists, strict=True)
        votes = Counter((id_of[name], group) for group, each in grouped for name in each)
        commonest = dict(pair for pair, _count in reversed(votes.most_common()))
        groups = {tag: group for tag, group in commonest.items() if group not in NO_GROUP}
        words = vectors = None
        if "file" in table.columns:
            files = partial(picture_files, path.parent, [row["file"] for row in rows])
            words = np.array([words_of_file(io.BytesIO(data)) for data in files("Visual words")])
            if source.configured():
                vectors = vector_cache.file_vectors(files("Picture vectors"))
        if uses_page_counts:
            migrate()
        return cls(names, tagged, groups, words, vectors, order, uses_page_counts)

    @property
    def rows(self) -> Rows:
        return np.arange(self.tagged.shape[0])

    def concepts_in(self, rows: Rows) -> dict[int, Rows]:
        """Return the concepts among some photos, each with its photos."""
        by_tag = self.tagged[rows].T.tocsr()
        uses, random = np.diff(by_tag.indptr), np.random.default_rng(0)
        return {
            tag: random.permutation(rows[by_tag[[tag]].indices])[: plan.MOST_PICTURES]
            for tag in plan.informative_tags(uses, uses, len(rows)).tolist()
        }

    def evidence(self, rows: Rows, concepts: dict[int, Rows]) -> Evidence:
        """Learn from these photos alone."""
        tagged, tags = self.tagged[rows], np.array(list(concepts), np.int64)
        lists = TagLists(rows, tagged.indptr.astype(np.int64), tagged.indices)
        model = TagModel.learn(lists, owners=np.zeros(len(rows), np.int64))
        evidence = self.evidence_without_looks(tags, model, self.appearance(concepts))
        return replace(evidence, looks=self.looks(concepts))

    def evidence_without_looks(self, tags: Rows, model: TagModel, seen: Appearance) -> Evidence:
        keys = [self.names[tag] for tag in tags]
        names = vector_cache.word_directions(keys) if source.configured() else None
        sources = sources_with_counts() if self.uses_page_counts else []
        pages = {name: counts for name in sources if (counts := page_counts(name, keys))}
        return Evidence(tags, model, seen, None, names, pages)

    def appearance(self, concepts: dict[int, Rows]) -> Appearance:
        def model_of(words: NDArray[np.uint8]) -> Arrays:
            arrays = learn_concept(words, self.order)._asdict()
            del arrays["mixtures"]
            return arrays | {"sizes": np.array([len(words), 0, self.order])}

        if self.words is None:
            return Appearance.of([])
        each = with_progress(concepts.items(), "Training")
        return Appearance.of((tag, model_of(self.words[rows])) for tag, rows in each)

    def looks(self, concepts: dict[int, Rows]) -> NDArray[np.float32] | None:
        if self.vectors is None:
            return None
        samples = (rows[: concept_net.PHOTOS_FOR_A_LOOK] for rows in concepts.values())
        means = np.array([self.vectors[rows].mean(axis=0) for rows in samples])
        return blend.centred(means, blend.centre_of(means))
