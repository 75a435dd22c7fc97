import io
import json

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from tagsite.methods import metrics
from tests.support.files import shared


def evaluate(*arguments):
    output = io.StringIO()
    call_command("evaluate", "tags", *map(str, arguments), "--json", stdout=output)
    return json.loads(output.getvalue())


def test_the_metrics_on_cases_worked_by_hand():
    ranking = np.array([True, False, True, False])
    assert metrics.average_precision(ranking, relevant=4) == pytest.approx((1 + 2 / 3) / 4)
    assert metrics.average_precision(ranking, relevant=4, depth=2) == pytest.approx(1 / 2)
    assert metrics.precision_at(ranking, 5) == pytest.approx(2 / 5)
    quality = metrics.clustering_quality(np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1]))
    assert quality == pytest.approx(
        {"F-measure": 0.75 * 0.8 + 0.25 * 2 / 3, "purity": 0.75, "entropy": 0.5}
    )


def test_planted_classes_are_found_by_every_experiment(tmp_path):
    random, lines = np.random.default_rng(0), ["Tags,Labels"]
    for label in ("cat", "car", "tree") * 60:
        words = [label, *(f"{label}{number}" for number in range(9))]
        lines.append(f"{';'.join(random.choice(words, 3, replace=False))},{label}")
    (tmp_path / "table.csv").write_text("\n".join(lines))
    figures = evaluate(tmp_path / "table.csv")
    assert figures["related"]["tags"]["label Jaccard"] == 1
    assert figures["search"]["tags"]["AP"] == 1 > figures["search"]["exact"]["AP"]
    assert figures["tag-removed"]["maxrel"]["P@5"] == 1
    assert figures["clustering"]["tags"]["purity"] > 0.7


def test_a_table_without_labels_is_refused(tmp_path):
    (tmp_path / "table.csv").write_text("tags\na;b")
    with pytest.raises(CommandError, match="labels"):
        evaluate(tmp_path / "table.csv")


def test_the_default_beats_the_paper_and_the_plain_methods_on_real_tags():
    figures = evaluate(
        shared("tags/mirflickr/tags.tsv.gz"),
        "--pairs",
        shared("words/men3000.csv"),
        "--queries",
        300,
    )
    related = {name: row["label Jaccard"] for name, row in figures["related"].items()}
    assert related["tags"] > related["exact"] > related["maxrel"]
    assert figures["search"]["tags"]["AP"] >= 0.60
    assert figures["word-pairs"]["default"]["Spearman"] >= 0.70
