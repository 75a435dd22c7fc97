import io
import json

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from apps.evaluation.concepts import wordnet
from tests.support.concepts import striped
from tests.support.files import shared


def evaluate(*arguments):
    printed = io.StringIO()
    call_command("evaluate", "concepts", *map(str, arguments), "--json", stdout=printed)
    return json.loads(printed.getvalue())


@pytest.fixture
def nouns(tmp_path):
    """A WordNet of two families under one root."""
    parents = {"thing": 0, "plant": 1, "fitting": 1, "reed": 2, "cane": 2, "blind": 3, "slat": 3}
    data, index = ["  1 a licence"], []
    for offset, (word, parent) in enumerate(parents.items(), 1):
        pointer = f"001 @ {parent:08} n 0000" if parent else "000"
        data.append(f"{offset:08} 03 n 01 {word} 0 {pointer} | a gloss @ 99")
        index.append(f"{word} n 1 1 @ 1 0 {offset:08}")
    (tmp_path / "data.noun").write_text("\n".join(data))
    (tmp_path / "index.noun").write_text("\n".join(index))
    return tmp_path


def test_wordnet_distance_counts_steps_and_reads_plurals(nouns):
    lengths = wordnet.path_lengths(nouns, ["reeds", "cane", "slat", "nikon"])
    np.testing.assert_array_equal(lengths[0], [0, 2, 4, np.nan])


def test_every_experiment_runs_on_a_folder_of_photos(nouns):
    looks = {"reeds": (0, "up"), "cane": (20, "up"), "blinds": (90, "flat"), "slats": (110, "flat")}
    rows = ["file,tags,group"]
    for tag, (angle, group) in looks.items():
        for number in range(15):
            (nouns / f"{tag}{number}.jpg").write_bytes(striped(angle, number))
            rows.append(f"{tag}{number}.jpg,{tag},{group}")
    (nouns / "manifest.csv").write_text("\n".join(rows))
    (nouns / "rated.csv").write_text("word1,word2,score\nReeds,cane,9\nreeds,blinds,1\nx,y,5")

    figures = evaluate(nouns, "--wordnet", nouns, "--ratings", nouns / "rated.csv")

    assert figures["groups"]["visual"] == {"same-group AUC": 1, "clustering errors": 0}
    assert figures["groups"]["ngd"]["same-group AUC"] == 0.5
    assert figures["wordnet"]["visual"] == {"precision": 1, "recall": 1}
    assert figures["ratings"]["default"] == {"Spearman": pytest.approx(1), "pairs": 2}
    assert figures["halves"]["visual"]["found"] == 1
    assert figures["annotation"]["crm"]["P@1"] == 1
    with pytest.raises(CommandError, match="labels"):
        evaluate(nouns, "--column", "labels")


def test_the_corrected_distance_meets_its_floors_on_caltech():
    figures = evaluate(shared("photos/caltech101"), "--column", "labels", "--part", "held-out")
    assert figures["halves"]["visual"]["found"] >= 0.85 > figures["halves"]["flickr"]["found"]
    assert figures["groups"]["visual"]["same-group AUC"] > 0.7
