"""The slips of a first day each get a message that says what to type, and seal nothing wrong."""

import pytest

from support import TASKS, run

TIMED = {"metrics": {"cost": {"stat": "geomean", "of": "seconds", "better": "lower"}}}


def timings(tmp_path, *names):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("".join(f"BenchmarkA 100 {50 + n} ns/op\n" for n in range(5)))
    return [tmp_path / name for name in names]


@pytest.fixture
def timed(project):
    return project.register(protocol={"design": "repeated", "tasks": 1}, **TIMED)


def test_an_arm_after_each_file_is_refused_and_not_read_as_the_last(timed, tmp_path):
    first, second = timings(tmp_path, "1.txt", "2.txt")
    result = timed.run("import", "s", first, "--arm", "old", second, "--arm", "new")
    assert (result.code, "give it once" in result.err) == (2, True)
    assert not timed.path("runs").exists()


@pytest.mark.parametrize("names", [("old.txt", "new.txt"), ("old/out.txt", "new/out.txt")])
def test_two_arms_files_are_not_pooled_as_one(timed, tmp_path, names):
    files = timings(tmp_path, *names)
    assert "named after the arms `new` and `old`" in timed.refused("import", "s", *files, "--arm", "old")
    timed.ok("import", "s", files[0], "--arm", "old")


def test_a_file_without_an_arm_is_told_the_protocols_arms(timed, tmp_path):
    table = timed.results([{"task": "a", "seconds": 1}])
    for file in (*timings(tmp_path, "out.txt"), table):
        assert "--arm NAME (new or old)" in timed.refused("import", "s", file)


def test_a_rate_card_that_no_protocol_names_is_pointed_out_at_the_seal_and_the_import(project):
    project.drafts().draft("rates", "prices", unit="USD", source="Synthetic", models={"small": {"input": 1}})
    assert "give it `prices: rates`" in project.ok("seal").err
    table = [{"task": task, "arm": "old", "input_tokens": 9, "cost": ""} for task in TASKS]
    assert "the protocol names no rate card" in project.measure(table).out


def test_a_path_in_place_of_a_study_is_named_as_one(project):
    assert "Name a study here, not a path. Use one of: s." in project.drafts().refused(
        "seal", "records/s/h1.yaml"
    )
    assert "not a path" in project.refused("import", "results.csv", "s")


def test_a_misspelt_command_gets_the_nearest():
    result = run("stauts")
    assert (result.code, "Did you mean `status`?" in result.err) == (2, True)


def test_init_of_another_folder_says_where_to_go_on(tmp_path):
    assert "Next, in lab:" in run("init", "lab", cwd=tmp_path).out
