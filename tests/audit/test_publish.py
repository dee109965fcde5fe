import shutil
import subprocess

import pytest

from support import Project, rows, run


@pytest.fixture
def remote(honest, tmp_path, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.org")
    honest.commit()
    honest.git("init", "-q", "--bare", tmp_path / "remote.git")
    honest.git("remote", "add", "origin", tmp_path / "remote.git")
    return tmp_path / "remote.git"


def checkout(project, remote):
    folder = remote.with_name("pages")
    shutil.rmtree(folder, ignore_errors=True)
    project.git("clone", "-q", "-c", "core.autocrlf=true", "-b", "gh-pages", remote, folder)
    return folder


def push_by_hand(project, folder):
    for arguments in (("add", "-A"), ("commit", "-qm", "By hand"), ("push", "-q")):
        project.git("-C", folder, *arguments)


def test_a_refutation_publishes_and_the_branch_verifies(honest, remote):
    honest.draft("later", "revision", action="note", reason="A draft is not published.")
    before = honest.git("status", "--porcelain", "--branch")
    assert "Published" in honest.ok("publish").out
    assert honest.git("status", "--porcelain", "--branch") == before
    pages = checkout(honest, remote)
    assert run("verify", pages).code == 0
    assert "refuted" in (pages / "negative-results/index.html").read_text("utf-8")
    assert (pages / ".nojekyll").exists()
    assert "is up to date" in honest.ok("publish").out


def test_a_later_publication_follows_the_first_and_keeps_the_hosts_domain(honest, remote):
    honest.ok("publish")
    pages = checkout(honest, remote)
    (pages / "CNAME").write_text("records.example.org")
    push_by_hand(honest, pages)
    honest.ok("add", "s", "users", 3, "--source", "A synthetic export")
    assert "are not committed" in honest.refused("publish")
    honest.commit()
    honest.ok("publish")
    assert (checkout(honest, remote) / "CNAME").read_text() == "records.example.org"
    assert honest.git("-C", remote, "rev-list", "--count", "gh-pages") == "3"


@pytest.mark.parametrize("emptied", [False, True])
def test_it_refuses_to_drop_what_was_published(honest, remote, emptied):
    honest.register("other")
    honest.commit()
    honest.ok("publish")
    if emptied:
        shutil.rmtree((pages := checkout(honest, remote)) / "data")
        push_by_hand(honest, pages)
    tip = honest.git("-C", remote, "rev-parse", "gh-pages")
    honest.git("reset", "-q", "--hard", "HEAD~")
    assert "other: this study was published before, and is gone" in honest.refused("publish")
    assert honest.git("-C", remote, "rev-parse", "gh-pages") == tip


def test_a_table_that_git_ignores_is_uncommitted(honest, remote):
    honest.register("other").measure(rows(), "--id", "hidden", study="other")
    (honest.root / ".gitignore").write_text("/site/\nhidden.csv\n")
    honest.commit()
    assert "records/other/tables/hidden.csv" in honest.refused("publish")


def test_it_refuses_a_branch_that_holds_something_else(honest, remote):
    honest.git("push", "-q", "origin", "main")
    assert "publishing would drop them" in honest.refused("publish", "--branch", "main")


def test_a_project_in_a_sub_folder_of_its_repository(honest, remote):
    inner = Project(honest.root / "inner").register("nested")
    assert "are not committed" in inner.refused("publish")
    honest.commit()
    inner.ok("publish")
    assert (checkout(honest, remote) / "data/nested/verdicts.json").exists()
    assert "is up to date" in inner.ok("publish").out


def test_it_says_what_is_missing(honest):
    assert "not in a git repository" in honest.refused("publish")
    honest.commit()
    assert "there is no remote `origin`" in honest.refused("publish")
    honest.git("remote", "add", "origin", honest.root / "nowhere")
    assert "git failed" in honest.refused("publish")


def test_the_offered_workflow_passes_actionlint(project):
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    project.ok("init", "--workflow")
    workflow = project.root / ".github/workflows/onrecord.yml"
    assert "fetch-depth: 0" in workflow.read_text()
    linted = subprocess.run(["actionlint", workflow], capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")
