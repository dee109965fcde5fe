import csv

import pytest

from importers.agents.agent_logs import api_usage, jsonl, response
from support import TASKS, Project

MODELS = {
    "small": {"input": 1, "cached": 0.1, "cache_write": 1.25, "output": 5},
    "large": {"input": 10, "output": 50},
}
MILLION = 1_000_000


@pytest.fixture
def project(project):
    project.draft("rates", "prices", unit="USD", source="Synthetic prices", models=MODELS)
    return project.register(protocol={"prices": "rates"})


def import_log(project, *responses):
    log = project.root.parent / "session.jsonl"
    log.write_text(jsonl(*responses))
    return project.ok("import", "s", log, "--arm", "new", "--task", TASKS[0], "--id", "r").out


def costs(project):
    with project.path("tables/r.csv").open() as table:
        return [row["cost"] for row in csv.DictReader(table)]


def is_estimated(project):
    (record,) = project.path("").rglob("r.yaml")
    return "estimated_cost: true" in record.read_text()


def token_rows():
    """The new arm uses about half the tokens."""
    return [
        {
            "task": task,
            "arm": arm,
            "accepted": 1,
            "model": "small",
            "input_tokens": n * size,
            "output_tokens": 0,
        }
        for n, task in enumerate(TASKS, 100)
        for arm, size in (("old", 2000), ("new", 1000 + n % 4 * 10))
    ]


def test_each_call_is_priced_by_its_own_model_and_the_run_is_marked_estimated(project):
    cached = response("a", api_usage(MILLION, MILLION, read=2 * MILLION, written=4 * MILLION))
    said = import_log(project, cached, cached, response("b", api_usage(MILLION, 2 * MILLION), model="large"))
    assert float(*costs(project)) == pytest.approx((1 + 5 + 0.2 + 5) + (10 + 100))
    assert is_estimated(project)
    assert "Cost is estimated from the rate card" in said


@pytest.mark.parametrize(
    ("model", "usage"),
    [("unheard-of", api_usage()), ("large", api_usage(read=1))],
    ids=["a model", "its cache"],
)
def test_one_call_without_a_price_makes_the_whole_cost_unknown(project, model, usage):
    said = import_log(project, response("a"), response("b", usage, model=model))
    assert costs(project) == [""]
    assert f"lacks a price for tokens of `{model}`" in said


def test_a_stated_cost_wins_over_the_card(project):
    said = import_log(project, response("a", api_usage(MILLION, MILLION), costUSD=0.25))
    assert costs(project) == ["0.25"]
    assert not is_estimated(project)
    assert "estimated" not in said


def test_a_table_is_priced_only_where_it_states_no_cost(project):
    old, new = token_rows()[:2]
    project.measure([old | {"cost": 7}, new], "--id", "r")
    assert costs(project) == ["0.1", "7"]
    assert is_estimated(project)


def test_estimated_costs_decide_a_claim_and_the_site_says_that_they_are_estimates(project):
    project.measure(token_rows(), "--id", "r")
    claim = project.claim()
    assert (claim["verdict"], claim["improvement"]["estimate"]) == (
        "supported",
        pytest.approx(0.4925, abs=0.001),
    )
    pages = [page.read_text("utf-8").lower() for page in project.build().glob("studies/**/*.html")]
    assert any("estimated" in page for page in pages)


def test_an_unpriced_model_leaves_the_claim_not_measured(project):
    table = token_rows()
    table[-1]["model"] = "unheard-of"
    project.measure(table, "--id", "r")
    claim = project.claim()
    assert (claim["verdict"], claim["improvement"]) == ("not_measured", None)
    assert costs(project).count("") == 1


def test_a_card_that_the_protocol_does_not_name_prices_nothing(tmp_path):
    project = Project(tmp_path / "project")
    project.draft("rates", "prices", unit="USD", source="Synthetic prices", models=MODELS)
    import_log(project.register(), response("a"))
    assert costs(project) == [""]
    assert not is_estimated(project)
