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
from apps.evaluation.labelled import PARTS, Labelled, rankers_of, scope_over
from apps.evaluation.results import Result, means
from apps.files.tables import read_table_file
from apps.index.visible import Scope
from apps.photos.tags import key_of
from apps.search.matches import Match
from apps.search.ranking.by_picture import ByPicture
from apps.search.ranking.fused import Fused
from apps.search.ranking.methods import Method
from apps.search.results import Ranking
from apps.search.seeing import Seeing, gallery_of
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
    parser.add_argument(
        "table", type=Path,
        help="columns `file`, `tags` and `labels`; the files lie beside it, or in zips there",
    )  # fmt: skip
    parser.add_argument(
        "--part", choices=PARTS, default="all",
        help="ask only these of the queries; the defaults were tuned on `even`",
    )  # fmt: skip
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))


def run(options: Namespace) -> Iterator[Result]:
    path = table_at(options.table)
    names = [row["file"] for row in read_table_file(path, ["file"]).rows]

    def files(label: str) -> Iterator[bytes]:
        return picture_files(path.parent, names, label)

    trial = Trial(
        Labelled.read(path), vector_cache.file_vectors(files("Vectors")), files, PARTS[options.part]
    )
    yield from filter(None, (EXPERIMENTS[name](trial) for name in options.only))


@dataclass(frozen=True)
class Trial:
    collection: Labelled
    vectors: np.ndarray
    files: Callable[[str], Iterator[bytes]]
    part: slice

    @cached_property
    def site(self) -> tuple[Scope, Seeing]:
        return self.site_with(self.collection.tags)

    @property
    def queries(self) -> list[tuple[str, np.ndarray]]:
        """Each label as words, and the photos that have it."""
        names = (name.replace("_", " ") for name in self.collection.label_names)
        return list(zip(names, self.collection.labels.T, strict=True))[self.part]

    def site_with(self, tags: list[list[str]], *, reads_tags: bool = False) -> tuple[Scope, Seeing]:
        scope, encoder = scope_over(tags), vector_cache.configured_encoder()
        commonest = np.argsort(-scope.tag_counts, kind="stable")
        most = max(RARE_TAGS_UP_TO, np.count_nonzero(scope.tag_counts > 1)) if reads_tags else 0
        read = with_progress([scope.names[tag] for tag in commonest[:most]], "Tags")
        names = Vectors.of(commonest[:most], vector_cache.word_directions(read))
        gallery = gallery_of(scope, Vectors.of(scope.index["ids"], self.vectors), encoder.topics)
        return scope, Seeing(
            gallery,
            encoder.starter_tags,
            names,
            lambda text: vector_cache.word_directions([text])[0],
            encoder.scene,
            encoder.is_strange,
            lambda keys: [],
        )

    def methods(self) -> dict[str, Method]:
        def seeing_of(scope: Scope) -> Seeing:
            return self.site[1]

        return {
            "default": Fused(seeing_of),
            "picture": ByPicture(seeing_of),
            "tags": Fused(lambda scope: None),
        }


def search(trial: Trial) -> Result:
    scope, queries = trial.site[0], trial.queries
    cosines = vector_cache.text_vectors(words for words, _has in queries) @ trial.vectors.T
    plain = [
        _precision(has[np.argsort(-row)])
        for row, (_words, has) in zip(cosines, queries, strict=True)
    ]
    figures = {
        name: means(
            [_quality(scope, method.search(scope, _words(words)), has) for words, has in queries]
        )
        for name, method in trial.methods().items()
    }
    figures[PLAIN] = {"mAP": float(np.mean(plain))}
    return Result("search", f"Search for {len(queries)} labels", figures)


def absent(trial: Trial) -> Result:
    """The things are taken to be absent unless a tag or a label names them."""
    scope, labels = trial.site[0], {words for words, _has in trial.queries}
    things = [
        _words(thing)
        for thing in ABSENT[trial.part]
        if thing not in labels
        and not trial.methods()["tags"].search(scope, _words(thing)).found.any()
    ]
    figures = {
        name: {
            "no match": float(
                np.mean([not method.search(scope, each).found.any() for each in things])
            )
        }
        for name, method in trial.methods().items()
    }
    figures[PLAIN] = {"no match": 0.0}
    return Result("absent", f"Search for {len(things)} things that no tag or label names", figures)


def related(trial: Trial) -> Result:
    scope, collection = trial.site[0], trial.collection
    sources = np.flatnonzero(collection.labels.any(axis=1))[trial.part].tolist()

    def plain(source: int, depth: int) -> np.ndarray:
        cosines = trial.vectors @ trial.vectors[source]
        cosines[source] = -np.inf
        return largest(cosines, depth)

    rankers = rankers_of(scope, trial.methods()) | {PLAIN: plain}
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
    scope, seeing = trial.site_with(tags)
    rows: dict[str, list[dict[str, float]]] = {"default": [], PLAIN: []}
    for word, (has, examples) in with_progress(words.items(), "Own words"):
        match = Fused(lambda scope: seeing).search(scope, _words(word))
        rows["default"].append(_quality(scope, _without(match, examples), _left(has, examples)))
        ranked = np.argsort(-trial.vectors @ vector_cache.text_vectors([word])[0])
        rows[PLAIN].append({"mAP": _precision(has[ranked[~np.isin(ranked, examples)]])})
    figures = {name: means(each) for name, each in rows.items()}
    return Result("own-words", f"{len(words)} made-up words, each on {EXAMPLES} photos", figures)


def rejections(trial: Trial) -> Result | None:
    """The first wrong matches of each search are rejected, and left out of the score."""
    (scope, seeing), before, after = trial.site, [], []
    for words, has in trial.queries:
        match = Fused(lambda scope: seeing).search(scope, _words(words))
        ranked = Ranking(scope, match).between(0, len(has))
        wrong = ranked[~has[ranked]][:REJECTED]
        taught = replace(seeing, rejected_for=lambda keys, ids=wrong + 1: ids.tolist())  # type: ignore[misc]
        heeded = Fused(lambda scope, taught=taught: taught).search(scope, _words(words))  # type: ignore[misc]
        before.append(_quality(scope, _without(match, wrong), has))
        after.append(_quality(scope, _without(heeded, wrong), has))
    figures = {"before": means(before), "after": means(after)}
    return Result(
        "rejections", f"The other photos, once {REJECTED} wrong matches are rejected", figures
    )


def suggestions(trial: Trial) -> Result | None:
    """A fold's tags are hidden at a time. Both methods choose among the tags that remain."""
    given = [set(map(key_of, each)) for each in trial.collection.tags]
    hits: dict[str, list[float]] = {"default": [], "text match": []}
    for fold in range(FOLDS)[trial.part] if any(given) else []:
        kept = [
            [] if row % FOLDS == fold else each for row, each in enumerate(trial.collection.tags)
        ]
        scope, seeing = trial.site_with(kept, reads_tags=True)
        names = [scope.names[tag] for tag in seeing.tags.ids]
        texts = vector_cache.text_vectors(names)
        suggest = Suggester(lambda scope, seeing=seeing: seeing, lambda ids: [])  # type: ignore[misc]
        for row in (row for row in range(fold, len(given), FOLDS) if given[row]):
            ours = [each.name for each in islice(suggest(scope, row), SUGGESTED)]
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
        copies += [
            (row, name, _jpeg(edit(picture))) for name, edit in EDITS.items() if row in sources
        ]
    count = len(layouts)
    layouts += [duplicates.layout_of(read_pixels(io.BytesIO(data))) for *_of, data in copies]
    vectors = np.vstack([trial.vectors, vector_cache.file_vectors(data for *_of, data in copies)])
    ids = np.arange(len(vectors))
    found = duplicates.near_duplicates(Vectors.of(ids, vectors), ids, np.array(layouts))
    pairs = set(map(tuple, found.tolist()))
    caught = Counter(
        name for at, (row, name, _data) in enumerate(copies) if (row, count + at) in pairs
    )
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


def _quality(scope: Scope, match: Match, has: np.ndarray) -> dict[str, float]:
    """mAP goes on through the weak results. The others are at the cut-off."""
    ranked, right = Ranking(scope, match, weak=True).between(0, len(has)), (match.found & has).sum()
    return {
        "mAP": _precision(has[ranked]),
        "F1": 2 * right / max(match.found.sum() + has.sum(), 1),
        "precision": right / max(match.found.sum(), 1),
        "recall": right / max(has.sum(), 1),
    }
