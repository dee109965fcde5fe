import json
import re

import pytest

from onrecord.records.yaml_text import read_yaml
from support import TASKS, rows


def fill(file, *values):
    """Puts the values in place of the file's placeholders, in order."""
    remaining = iter(values)
    file.write_text(re.sub("TODO", lambda _: next(remaining), file.read_text("utf-8")), "utf-8")


def drafted(project, record_id):
    return read_yaml(project.path(f"{record_id}.yaml").read_text("utf-8"), record_id).value


def test_placeholders_stop_only_the_seal(project, set_clock):
    set_clock("2027-03-04T10:00:00+00:00")
    project.ok("new", "study", "s")
    assert drafted(project, "study")["date"] == "2027-03-04"
    assert "3 drafts" in project.ok("check").out
    assert "Left out records/s/h1.yaml: a draft with placeholders" in project.ok("build").out
    assert "records/s/h1.yaml:8: keep_at: this is still a placeholder" in project.refused("seal")
    assert not project.path("seals").exists()


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("baseline", ["7", "accounts", "Export"]),
        ("protocol", ["fix-login"]),
        ("hypothesis", ["Cheaper", "20%"]),
        ("forecast", ["Cheaper", "10%", "null"]),
        ("revision", ["note", "h1", "A remark."]),
        ("prices", ["Price list", "1", "0.1", "1.25", "4"]),
    ],
)
def test_each_draft_can_be_sealed_once_it_is_filled_in(project, kind, values):
    project.register().ok("new", kind, "s/x")
    project.ok("check")
    hint = re.match(r"# yaml-language-server: \$schema=(.*)", project.path("x.yaml").read_text())[1]
    assert json.loads(project.path(hint).read_bytes())["properties"]["kind"]["const"] == kind
    fill(project.path("x.yaml"), *values)
    assert f"Sealed s/x ({kind})" in project.ok("seal").out


def test_new_overwrites_nothing(project):
    before = project.drafts().path("h1.yaml").read_bytes()
    assert "`h1` exists already" in project.refused("new", "hypothesis", "s/h1")
    assert "`study` exists already" in project.refused("new", "study", "s")
    assert project.path("h1.yaml").read_bytes() == before
    assert project.ok("new", "revision", "s").out != project.ok("new", "revision", "s").out


def test_new_names_what_it_cannot_draft(project):
    assert "Draft it with `onrecord new study s`" in project.refused("new", "baseline", "s")
    assert "Give the study another id" in project.refused("new", "study", "schemas")
    assert project.run("new", "run", "s").code == 2
    assert not any((project.root / "records").iterdir())


def test_from_a_pilot_to_a_verdict_takes_one_edit(project):
    project.ok("new", "study", "s", "--from", project.results(rows(saving=0.3)))
    assert drafted(project, "protocol")["tasks"] == TASKS
    fill(project.path("h1.yaml"), "Cheaper", "20%")
    project.ok("seal")
    project.measure(rows())
    claim = project.claim()
    assert (claim["metric"], claim["verdict"], claim["registration"]) == (
        "cost_per_success",
        "supported",
        "preregistered",
    )


def test_names_that_yaml_would_misread_survive_the_draft(project):
    tasks, arms = ["007", "no", "null", "a: b", "#1", "[x], y", "1.10", "é"], ["3.10", "on: {x}"]
    project.ok("new", "study", "s", "--from", project.results(rows(tasks=tasks, arms=arms)))
    fill(project.path("h1.yaml"), "Cheaper", "20%")
    project.ok("seal")
    protocol = drafted(project, "protocol")
    assert (protocol["tasks"], list(protocol["arms"])) == (sorted(tasks), arms)


def test_a_pilot_of_timings_drafts_a_repeated_design(project):
    table = [
        {"task": "parse", "arm": arm, "seconds": 1 + n / 10} for arm in ("after", "before") for n in range(6)
    ]
    project.ok("new", "study", "s", "--from", project.results(table))
    assert drafted(project, "protocol")["design"] == "repeated"
    assert drafted(project, "study")["metrics"]["seconds"]["stat"] == "geomean"
    assert (drafted(project, "h1")["arm"], drafted(project, "h1")["against"]) == ("after", "before")
    project.ok("check")


def test_a_score_is_drafted_as_better_when_higher(project):
    table = [{"task": task, "arm": "old", "f1_score": 0.5, "errors": 2} for task in TASKS]
    project.ok("new", "study", "s", "--from", project.results(table))
    metrics = drafted(project, "study")["metrics"]
    assert {name: metric["better"] for name, metric in metrics.items()} == {
        "f1_score": "higher",
        "errors": "lower",
    }


@pytest.mark.parametrize(
    ("files", "arms"),
    [
        (["old.csv", "new.csv"], ["old", "new"]),
        (["v1.0.csv", "v1.1.csv"], ["v1.0", "v1.1"]),
        (["old/out.csv", "new/out.csv"], ["old", "new"]),
    ],
)
def test_files_that_name_no_arm_are_one_arm_each(project, tmp_path, files, arms):
    for number, name in enumerate(files):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"task,cost\na,{number + 2}\nb,5\n")
    project.ok("new", "study", "s", "--from", *(tmp_path / name for name in files))
    assert list(drafted(project, "protocol")["arms"]) == arms


def test_a_pilot_with_nothing_to_measure_drafts_nothing(project):
    pilot = project.results([{"task": "a", "arm": "old", "model": "small"}])
    assert project.refused("new", "study", "s", "--from", pilot)
    assert not project.path("").exists()
