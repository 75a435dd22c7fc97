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
