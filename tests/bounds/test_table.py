import json

from helpers import run


def test_the_default_table_has_the_best_few_and_json_has_all():
    pair = ("compare", "normal", "student_t(7)", "--metric", "tv")
    short, long = run(*pair).output, run(*pair, "--all").output
    (result,) = json.loads(run(*pair, "--json").output)["results"]
    assert short.count("upper") == 4
    assert f"{len(result['bounds']) - 5} more" in short
    assert "classical" not in short
    assert long.count("upper") == sum(
        b["side"] == "upper" and b["value"] is not None for b in result["bounds"]
    )
    assert "no textbook constant" in long


def test_reasons_are_shown_where_good_bounds_run_short():
    assert "no finite mean" in run("compare", "normal", "cauchy", "--metric", "tv").output
