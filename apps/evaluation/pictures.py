"""Search, related photos, own words, suggestions and near-duplicates with the picture model."""

import io
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from apps.core.commands import with_progress
from apps.core.query import Words
from apps.evaluation import vector_cache
from apps.evaluation.files import picture_files, table_at
from apps.evaluation.labelled import PARTS, Labelled, index_over, rankers_of
from apps.evaluation.results import Result, means
from apps.files.tables import read_table_file
from apps.index.visible import VisibleIndex
from apps.photos.tags import tag_key
from apps.search.matches import Match
from apps.search.picture_search import PictureSearch, gallery_of
from apps.search.ranking.by_picture import ByPicture
from apps.search.ranking.fused import Fused
from apps.search.ranking.methods import Method
from apps.search.results import Ranking
from apps.search.suggestions.default import Suggester
from apps.vision.model.encoder import read_pixels
from apps.vision.services import RARE_TAGS_UP_TO
from tagsite.methods import metrics
from tagsite.methods.arrays import largest
from tagsite.methods.pictures import duplicates
from tagsite.methods.pictures.vectors import Vectors

PLAIN = "plain cosine"
RELATED_DEPTH = 10
EXAMPLES, DRAWS = 3, 3
FOLDS, SUGGESTED = 4, 4
REJECTED = 3
COPIED = 40
ABSENT = [
    "abacus", "accordion", "anvil", "armadillo", "avocado", "bagpipes", "banjo", "bathtub",
    "blender", "bowling ball", "bulldozer", "chainsaw", "chessboard", "croissant", "dishwasher",
    "forklift", "frying pan", "hamburger", "harp", "ironing board", "kangaroo", "lawn mower",
    "microscope", "microwave oven", "pancakes", "pineapple", "platypus", "pretzel", "rhinoceros",
    "roller skates", "saxophone", "screwdriver", "sewing machine", "snooker table", "spaghetti",
    "stapler", "stethoscope", "syringe", "tennis racket", "toaster", "toothbrush", "trampoline",
    "trombone", "typewriter", "vacuum cleaner", "violin", "waffle", "washing machine",
    "watermelon", "wheelbarrow",
]  # fmt: skip
EDITS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "recompressed": lambda picture: picture,
    "half size": lambda picture: picture.reduce(2),
    "brighter": lambda picture: ImageEnhance.Brightness(picture).enhance(1.25),
    "edges cropped": lambda picture: ImageOps.crop(picture, min(picture.size) // 30),
}


def add_arguments(parser: ArgumentParser) -> None:
    table = "columns `file`, `tags` and `labels`; the files lie beside it, or in zips there"
    parser.add_argument("table", type=Path, help=table)
    part = "ask only these of the queries; the defaults were tuned on `even`"
    parser.add_argument("--part", choices=PARTS, default="all", help=part)
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))


def run(options: Namespace) -> Iterator[Result]:
    path = table_at(options.table)
    names = [row["file"] for row in read_table_file(path, ["file"]).rows]

    def files(label: str) -> Iterator[bytes]:
        return picture_files(path.parent, names, label)

    collection, vectors = Labelled.read(path), vector_cache.file_vectors(files("Vectors"))
    trial = Trial(collection, vectors, files, PARTS[options.part])
    yield from filter(None, (EXPERIMENTS[name](trial) for name in options.only))


@dataclass(frozen=True)
class Trial:
    collection: Labelled
    vectors: np.ndarray
    files: Callable[[str], Iterator[bytes]]
    part: slice

    @cached_property
    def site(self) -> tuple[VisibleIndex, PictureSearch]:
        return self.site_with(self.collection.tags)

    @property
    def queries(self) -> list[tuple[str, np.ndarray]]:
        """Each label as words, and the photos that have it."""
        names = (name.replace("_", " ") for name in self.collection.label_names)
        return list(zip(names, self.collection.labels.T, strict=True))[self.part]

    def site_with(
        self, tags: list[list[str]], *, reads_tags: bool = False
    ) -> tuple[VisibleIndex, PictureSearch]:
        index, encoder = index_over(tags), vector_cache.configured_encoder()
        commonest = np.argsort(-index.tag_counts, kind="stable")
        most = max(RARE_TAGS_UP_TO, np.count_nonzero(index.tag_counts > 1)) if reads_tags else 0
        read = with_progress([index.names[tag] for tag in commonest[:most]], "Tags")
        names = Vectors.of(commonest[:most], vector_cache.word_directions(read))
        gallery = gallery_of(index, Vectors.of(index.snapshot["ids"], self.vectors), encoder.topics)
        return index, PictureSearch(
            gallery,
            encoder.starter_tags,
            names,
            lambda text: vector_cache.word_directions([text])[0],
            encoder.scene,
            encoder.is_strange,
            lambda keys: [],
        )

    def methods(self) -> dict[str, Method]:
        def pictures_of(index: VisibleIndex) -> PictureSearch:
            return self.site[1]

        blind = Fused(lambda index: None)
        return {"default": Fused(pictures_of), "picture": ByPicture(pictures_of), "tags": blind}


def search(trial: Trial) -> Result:
    index, queries = trial.site[0], trial.queries
    cosines = vector_cache.text_vectors(words for words, _has in queries) @ trial.vectors.T
    plain = [_precision(has[np.argsort(-cosines[at])]) for at, (_text, has) in enumerate(queries)]
    figures = {}
    for name, method in trial.methods().items():
        matches = ((method.search(index, _words(words)), has) for words, has in queries)
        figures[name] = means([_quality(index, match, has) for match, has in matches])
    figures[PLAIN] = {"mAP": float(np.mean(plain))}
    return Result("search", f"Search for {len(queries)} labels", figures)


def absent(trial: Trial) -> Result:
    """The things are taken to be absent unless a tag or a label names them."""
    index, labels = trial.site[0], {words for words, _has in trial.queries}
    unlabelled = [_words(thing) for thing in ABSENT[trial.part] if thing not in labels]
    by_tags = trial.methods()["tags"]
    things = [thing for thing in unlabelled if not by_tags.search(index, thing).found.any()]
    figures = {}
    for name, method in trial.methods().items():
        is_empty = [not method.search(index, each).found.any() for each in things]
        figures[name] = {"no match": float(np.mean(is_empty))}
    figures[PLAIN] = {"no match": 0.0}
    return Result("absent", f"Search for {len(things)} things that no tag or label names", figures)


def related(trial: Trial) -> Result:
    index, collection = trial.site[0], trial.collection
    sources = np.flatnonzero(collection.labels.any(axis=1))[trial.part].tolist()

    def plain(source: int, depth: int) -> np.ndarray:
        cosines = trial.vectors @ trial.vectors[source]
        cosines[source] = -np.inf
        return largest(cosines, depth)

    rankers = rankers_of(index, trial.methods()) | {PLAIN: plain}
    return collection.related(rankers, sources, RELATED_DEPTH)


def own_words(trial: Trial) -> Result:
    """A made-up word goes on a few photos of a label. The rest of that label should be found."""
    random, tags = np.random.default_rng(0), [list(each) for each in trial.collection.tags]
    words = {}
    for has in [has for _words, has in trial.queries if has.sum() > EXAMPLES] * DRAWS:
        word = "".join(random.choice(list(letters)) for letters in ["bdgkmrvz", "aeiou"] * 4)
        words[word] = has, random.choice(np.flatnonzero(has), EXAMPLES, replace=False)
        for row in words[word][1]:
            tags[row].append(word)
    index, pictures = trial.site_with(tags)
    rows: dict[str, list[dict[str, float]]] = {"default": [], PLAIN: []}
    for word, (has, examples) in with_progress(words.items(), "Own words"):
        match = Fused(lambda index: pictures).search(index, _words(word))
        rows["default"].append(_quality(index, _without(match, examples), _left(has, examples)))
        ranked = np.argsort(-trial.vectors @ vector_cache.text_vectors([word])[0])
        rows[PLAIN].append({"mAP": _precision(has[ranked[~np.isin(ranked, examples)]])})
    figures = {name: means(each) for name, each in rows.items()}
    return Result("own-words", f"{len(words)} made-up words, each on {EXAMPLES} photos", figures)


def rejections(trial: Trial) -> Result | None:
    """The first wrong matches of each search are rejected, and left out of the score."""
    (index, pictures), before, after = trial.site, [], []
    for words, has in trial.queries:
        match = Fused(lambda index: pictures).search(index, _words(words))
        ranked = Ranking(index, match).between(0, len(has))
        wrong = ranked[~has[ranked]][:REJECTED]
        taught = replace(pictures, rejected_for=lambda keys, ids=wrong + 1: ids.tolist())  # type: ignore[misc]
        heeded = Fused(lambda index, taught=taught: taught).search(index, _words(words))  # type: ignore[misc]
        before.append(_quality(index, _without(match, wrong), has))
        after.append(_quality(index, _without(heeded, wrong), has))
    figures = {"before": means(before), "after": means(after)}
    title = f"The other photos, once {REJECTED} wrong matches are rejected"
    return Result("rejections", title, figures)


def suggestions(trial: Trial) -> Result | None:
    """A fold's tags are hidden at a time. Both methods choose among the tags that remain."""
    given = [set(map(tag_key, each)) for each in trial.collection.tags]
    hits: dict[str, list[float]] = {"default": [], "text match": []}
    for fold in range(FOLDS)[trial.part] if any(given) else []:
        kept = [[] if at % FOLDS == fold else own for at, own in enumerate(trial.collection.tags)]
        index, pictures = trial.site_with(kept, reads_tags=True)
        names = [index.names[tag] for tag in pictures.tags.ids]
        texts = vector_cache.text_vectors(names)
        suggest = Suggester(lambda index, pictures=pictures: pictures, lambda ids: [])  # type: ignore[misc]
        for row in (row for row in range(fold, len(given), FOLDS) if given[row]):
            ours = [each.name for each in islice(suggest(index, row), SUGGESTED)]
            theirs = [names[place] for place in largest(texts @ trial.vectors[row], SUGGESTED)]
            hits["default"].append(len(given[row].intersection(ours)) / SUGGESTED)
            hits["text match"].append(len(given[row].intersection(theirs)) / SUGGESTED)
    if not hits["default"]:
        return None
    baseline = max(float(np.mean(hits["text match"])), 1e-9)
    figures = {
        name: {f"P@{SUGGESTED}": float(np.mean(each)), "ratio": float(np.mean(each)) / baseline}
        for name, each in hits.items()
    }
    return Result("suggestions", f"Suggestions for {len(hits['default'])} photos", figures)


def near_duplicates(trial: Trial) -> Result:
    """Edited copies of some photos join the collection."""
    layouts, copies, sources = [], [], range(len(trial.vectors))[trial.part][:COPIED]
    for row, data in enumerate(trial.files("Copies")):
        picture = read_pixels(io.BytesIO(data))
        layouts.append(duplicates.layout_of(picture))
        if row in sources:
            copies += [(row, name, _jpeg(edit(picture))) for name, edit in EDITS.items()]
    count = len(layouts)
    layouts += [duplicates.layout_of(read_pixels(io.BytesIO(data))) for *_of, data in copies]
    vectors = np.vstack([trial.vectors, vector_cache.file_vectors(data for *_of, data in copies)])
    ids = np.arange(len(vectors))
    found = duplicates.near_duplicates(Vectors.of(ids, vectors), ids, np.array(layouts))
    pairs = set(map(tuple, found.tolist()))
    caught = Counter(name for at, (row, name, _) in enumerate(copies, count) if (row, at) in pairs)
    figures = {name: caught[name] / len(sources) for name in EDITS}
    figures["pairs of originals"] = sum(max(pair) < count for pair in pairs)
    return Result("near-duplicates", f"Copies of {len(sources)} photos found", {"default": figures})


EXPERIMENTS: dict[str, Callable[[Trial], Result | None]] = {
    "search": search,
    "absent": absent,
    "related": related,
    "own-words": own_words,
    "rejections": rejections,
    "suggestions": suggestions,
    "near-duplicates": near_duplicates,
}


def _words(text: str) -> Words:
    return Words(tuple(text.split()))


def _jpeg(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=60)
    return file.getvalue()


def _left(mask: np.ndarray, taken: np.ndarray) -> np.ndarray:
    return mask & ~np.isin(np.arange(len(mask)), taken)


def _without(match: Match, rows: np.ndarray) -> Match:
    return replace(match, found=_left(match.found, rows), possible=_left(match.possible, rows))


def _precision(is_relevant: np.ndarray) -> float:
    return metrics.average_precision(is_relevant, is_relevant.sum())


def _quality(index: VisibleIndex, match: Match, has: np.ndarray) -> dict[str, float]:
    """mAP goes on through the weak results. The others are at the cut-off."""
    ranked, right = Ranking(index, match, weak=True).between(0, len(has)), (match.found & has).sum()
    return {
        "mAP": _precision(has[ranked]),
        "F1": 2 * right / max(match.found.sum() + has.sum(), 1),
        "precision": right / max(match.found.sum(), 1),
        "recall": right / max(has.sum(), 1),
    }
