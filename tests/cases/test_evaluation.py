import io
import json

from django.core.management import call_command

from tests.support.files import shared


def evaluate(*arguments):
    printed = io.StringIO()
    call_command("evaluate", *arguments, "--json", stdout=printed)
    return json.loads(printed.getvalue())


def test_calcifications_rank_better_than_by_set_overlap_and_are_calibrated(tmp_path):
    table = shared("cases/cbis-ddsm/calc_case_description_train_set.csv")
    found = evaluate("cases", table, "--plot", tmp_path / "plot.svg")
    assert (
        found["retrieval"]["likelihood"]["mAP"] >= 0.68 > found["retrieval"]["set overlap"]["mAP"]
    )
    assert found["retrieval"]["outcome share"]["AUC, pooled"] > 0.85
    bins = found["calibration"].values()
    assert sum(row["cases"] * abs(row["shown"] - row["observed"]) for row in bins) / 1546 < 0.05
    assert "share observed" in (tmp_path / "plot.svg").read_text()


def test_simulated_patients_find_their_disease_sooner_than_by_resnik():
    ranks = evaluate("phenotypes", "--patients", "40")["ranks"]
    assert ranks["over the better Resnik"]["vague"] > 1.5


def test_posteriors_equal_pgmpys_and_the_papers_figures_hold():
    found = evaluate("networks")
    assert list(found["posteriors"]) == ["asia", "child", "alarm"]
    assert all(row["worst error (1e-9)"] < 100 for row in found["posteriors"].values())
    assert all(row["holds"] for row in found["orderings"].values())
    assert found["table"]["W ∘ S"]["worst error (1e-5)"] < 1
