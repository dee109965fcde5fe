"""A command is killed, or finds the disk full, at each of its writes in turn."""

import copy
import shutil
import signal
from itertools import count

import pytest

from support import rows

FAULTS = ("kill", "full")
ADD = ("add", "s", "n", "7", "--source", "Count")


@pytest.fixture
def at_each_write(alone, tmp_path):
    """Yields a copy of the project for each write, after the fault has struck there."""

    def strike(project, command, fault):
        for at in count(1):
            struck = copy.copy(project)
            struck.root = shutil.copytree(project.root, tmp_path / f"struck-{at}")
            result = alone(struck, *command, fault=fault, at=at)
            if not result.struck:
                assert (result.code, at > 4) == (0, True), result.err
                return
            if fault == "kill":
                assert result.code == -signal.SIGKILL
            else:
                assert (result.code, "No space left on device" in result.err) == (1, True), result.err
                assert "Traceback" not in result.err
            yield struck

    return strike


@pytest.mark.parametrize("fault", FAULTS)
def test_seal(project, at_each_write, contents, fault):
    project.drafts().ok("seal", "s/study")
    before = contents(project.path(""))
    for struck in at_each_write(project, ["seal"], fault):
        after = contents(struck.path(""))
        assert after == before if fault == "full" else before.items() <= after.items()
        struck.ok("check")
        struck.ok("seal")
        assert "3 sealed records and 0 drafts" in struck.ok("check").out


@pytest.mark.parametrize("fault", FAULTS)
def test_import(project, at_each_write, contents, fault):
    project.register().measure(rows(arms=["old"]))
    command = ["import", "s", project.results(rows(arms=["new"])), "--id", "r2"]
    before = contents(project.path(""))
    for struck in at_each_write(project, command, fault):
        after = contents(struck.path(""))
        assert after == before if fault == "full" else before.items() <= after.items()
        struck.ok("check")
        if "seals/r2.json" not in after:
            struck.ok(*command)
        assert struck.claim()["verdict"] == "supported"


@pytest.mark.parametrize("fault", FAULTS)
def test_add(project, at_each_write, contents, fault):
    before = contents(project.register().path(""))
    for struck in at_each_write(project, ADD, fault):
        after = contents(struck.path(""))
        assert after == before if fault == "full" else before.items() <= after.items()
        struck.ok("check")


def test_unseal(project, alone):
    for at in count(1):
        project.register()
        result = alone(project, "unseal", "s/study", fault="kill", at=at)
        project.ok("check")
        if not result.struck:
            break
    assert at > 3 and not any(project.path("seals").iterdir())


@pytest.fixture
def sites(project, contents):
    """The last site and the one to come. The project is left with the last."""
    project.register()
    old = contents(project.build("--as-of", "2026-10-25"))
    project.measure(rows())
    project.ok("build", "--site-dir", "../new", "--as-of", "2026-10-25")
    return old, contents(project.root.parent / "new")


@pytest.mark.parametrize("fault", FAULTS)
def test_build(project, at_each_write, contents, sites, fault):
    (old, new), build = sites, ["build", "--as-of", "2026-10-25"]
    for index, struck in enumerate(at_each_write(project, build, fault)):
        assert contents(struck.root / "site") in ([old] if fault == "full" else [old, new])
        if index % 20 == 5:
            assert contents(struck.build(*build[1:])) == new
            assert not list(struck.root.glob(".site.*"))


@pytest.mark.parametrize("size", [0, 100, 1000])
def test_a_file_cut_short_by_the_system_is_never_left_in_place(project, alone, contents, sites, size):
    project.draft("later", "protocol", arms={"old": {}, "new": {}}, tasks=30)
    project.ok("seal")
    project.draft("remark", "revision", action="note", reason="A remark.")
    before = contents(project.root)
    commands = [["build"], ["import", "s", project.results(rows()), "--protocol", "later"]]
    for command in commands + ([["seal"], ADD] if size <= 100 else []):
        result = alone(project, *command, caps={"FSIZE": size})
        assert (result.code, "Traceback" in result.err) == (1, False), result.err
        assert contents(project.root) == before
