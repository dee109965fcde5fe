"""A synthetic project as the first release stored it, and what that release published. Never edit either."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import onrecord
from onrecord.cli import main
from onrecord.records.kinds import KINDS
from support import Project

FROZEN = Path(__file__).with_name("format-1")
# A release may word these better, and the digest of verdicts.json moves with them.
FREE = {
    "digest",
    "reason",
    "summary",
    "text",
    "rule",
    "rule_in_words",
    "registered_rule",
    "formula",
    "method",
    "effect",
}


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    project = Project(shutil.copytree(FROZEN, tmp_path_factory.mktemp("frozen") / "project"))
    project.ok("check")
    project.build("--as-of", published("provenance.json")["as_of"])
    return project


def published(name):
    return json.loads((FROZEN / "published/data/s" / name).read_bytes())


def assert_kept(then, now, path=""):
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, f"{path}.{key}"
            if key not in FREE:
                assert_kept(value, now[key], f"{path}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), path
        for index, pair in enumerate(zip(then, now, strict=True)):
            assert_kept(*pair, f"{path}[{index}]")
    else:
        assert now == (pytest.approx(then, rel=2e-5) if isinstance(then, float) else then), path


def test_it_holds_every_kind_of_record():
    assert {item["seal"]["kind"] for item in published("records.json")["records"]} == set(KINDS)


@pytest.mark.parametrize("name", ["baseline.json", "records.json"])
def test_the_bytes_are_the_same(opened, name):
    assert (opened.root / "site/data/s" / name).read_bytes() == (
        FROZEN / "published/data/s" / name
    ).read_bytes()


@pytest.mark.parametrize("name", ["verdicts.json", "provenance.json"])
def test_every_field_and_figure_is_still_there(opened, name):
    assert_kept(published(name), opened.published(name))


def test_the_new_site_keeps_every_path_and_verifies_against_the_old(opened):
    then, now = (
        json.loads((site / "data/index.json").read_bytes())
        for site in (FROZEN / "published", opened.root / "site")
    )
    assert then["studies"][0]["files"].keys() <= now["studies"][0]["files"].keys()
    # The token must verify as of its own time, long after its certificates have expired.
    opened.ok("verify", "--against", FROZEN / "published", "--tsa-root", FROZEN / "root.pem")
    assert onrecord.fetch_baseline(FROZEN / "published", "s").digest == published("baseline.json")["digest"]


def test_the_runner_keeps_its_pins_and_its_order(opened):
    (table,) = opened.path("tables").glob("run-*.csv")
    schedule = opened.ok("run", "s", "--protocol", "executed", "--dry-run").out
    for row in csv.DictReader(table.read_text().splitlines()):
        assert f"{row['position']}. only, replicate 1, {row['arm']}: done" in schedule


def test_every_command_and_flag_is_still_there():
    for name, flags in json.loads((FROZEN / "commands.json").read_bytes()).items():
        assert set(flags) <= {
            flag for option in main.get_command(None, name).params for flag in option.opts
        }, name
