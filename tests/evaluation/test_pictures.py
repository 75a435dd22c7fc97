import io
import json

from django.core.management import call_command

from tests.support.vision import coloured


def test_pictures_of_one_colour_are_found_and_related(seeing, tmp_path):
    rows = ["file,tags,labels"]
    for number, colour in enumerate(["red", "blue"] * 12):
        (tmp_path / f"{number}.jpg").write_bytes(coloured(colour, number))
        rows.append(f"{number}.jpg,holiday,{colour}")
    (tmp_path / "manifest.csv").write_text("\n".join(rows))

    printed = io.StringIO()
    arguments = ["pictures", str(tmp_path), "--json", "--only", "search", "related"]
    call_command("evaluate", *arguments, stdout=printed)
    figures = json.loads(printed.getvalue())
    assert figures["search"]["plain cosine"]["mAP"] == 1
    assert figures["related"]["plain cosine"]["label Jaccard"] == 1
    assert figures["related"]["tags"]["label Jaccard"] < 0.7


def test_sentences_are_measured_through_a_real_site(seeing, tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("TAGSITE_VISION_MODEL", str(tiny_model))
    rows = ["file,caption1,caption2"]
    for colour in ["red", "pink", "blue"]:
        (tmp_path / f"{colour}.jpg").write_bytes(coloured(colour))
        rows.append(f"{colour}.jpg,{colour} a b,{colour} c")
    (tmp_path / "captions.csv").write_text("\n".join(rows))

    printed = io.StringIO()
    call_command("evaluate", "sentences", tmp_path / "captions.csv", "--json", stdout=printed)
    figures = json.loads(printed.getvalue())["sentences"]
    assert {name: row["first"] for name, row in figures.items()} == dict.fromkeys(
        ["bare photos", "with tags", "with a description", "plain cosine"], 1
    )
