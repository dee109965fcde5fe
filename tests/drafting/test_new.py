import json
import re

import pytest

from importers.agents.agent_logs import api_usage, jsonl, response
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
        ("prices", ["Price list", "small", "1", "0.1", "1.25", "4"]),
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


def hyperfine(path, **means):
    results = [
        {"command": name, "times": [mean + n / 100 for n in range(40)]} for name, mean in means.items()
    ]
    path.write_text(json.dumps({"results": results}))
    return path


def test_hyperfines_first_command_is_the_one_to_beat(project, tmp_path):
    printed = project.ok(
        "new", "study", "s", "--from", hyperfine(tmp_path / "pilot.json", slow=9, fast=2)
    ).out
    assert "h1 claims that `fast` has lower seconds than `slow`" in printed
    assert "retrospective" in printed
    protocol = drafted(project, "protocol")
    assert (protocol["tasks"], protocol["replicates"]) == (["s"], 10)
    fill(project.path("h1.yaml"), "Faster", "20%")
    assert project.ok("seal").err == ""
    results = hyperfine(tmp_path / "results.json", slow=8, fast=3)
    assert "s/h1: supported (preregistered)" in project.ok("import", "s", results).out


def test_an_arm_called_new_is_the_tested_one_wherever_it_stands(project):
    project.ok("new", "study", "s", "--from", project.results(rows(arms=["new", "stock"])))
    assert drafted(project, "h1")["arm"] == "new"


@pytest.mark.parametrize(("columns", "guards"), [({}, 0), ({"peak_bytes": 9}, 1), ({"accepted": 1}, 1)])
def test_the_guard_that_a_draft_suggests_fits_its_study(project, columns, guards):
    table = [{"task": task, "arm": "old", "seconds": 2, **columns} for task in TASKS]
    project.ok("new", "study", "s", "--from", project.results(table))
    draft = project.path("h1.yaml")
    draft.write_text(re.sub(r"# (guards:|  - )", r"\1", draft.read_text()))
    fill(draft, "Faster", "20%")
    project.ok("seal")
    assert len(drafted(project, "h1").get("guards", [])) == guards


def logs(folder, tokens):
    folder.mkdir()
    for number, task in enumerate(TASKS[:12]):
        name = f"{folder.name}-{task}"
        call = response(name, api_usage(tokens + 10 * number, read=50), session=name)
        (folder / f"{task}.jsonl").write_text(jsonl(call))
    return sorted(folder.iterdir())


def test_logs_in_a_folder_to_an_arm_draft_a_rate_card_and_reach_a_verdict_on_cost(project, tmp_path):
    arms = {"long": logs(tmp_path / "long", 9000), "short": logs(tmp_path / "short", 2000)}
    project.ok("new", "study", "s", "--from", *arms["long"], *arms["short"])
    metrics = drafted(project, "study")["metrics"]
    assert "cache_hit_rate" in metrics and "cached_tokens" not in metrics
    fill(project.path("h1.yaml"), "Cheaper", "20%")
    fill(project.path("prices.yaml"), "Synthetic prices", "1", "0.1", "1.25", "4")
    assert "rate card" not in project.ok("seal").err
    for arm, files in arms.items():
        project.ok("import", "s", *files, "--arm", arm)
    claim = project.claim()
    assert (claim["metric"], claim["tasks"], claim["verdict"]) == ("cost", 12, "supported")


def test_logs_in_one_folder_are_tasks_and_not_arms(project, tmp_path):
    project.ok("new", "study", "s", "--from", *logs(tmp_path / "logs", 100))
    protocol = drafted(project, "protocol")
    assert (list(protocol["arms"]), protocol["tasks"]) == (["baseline", "candidate"], TASKS[:12])
