import pytest
import yaml

from support import run


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_new_project_builds_at_once_from_any_folder_in_it(tmp_path):
    assert run("init", "notes: 2026/new", cwd=tmp_path).code == 0
    root = tmp_path / "notes: 2026/new"
    assert run("build", cwd=root / "records").code == 0
    assert (root / "site/index.html").is_file() and (root / "site/data/index.json").is_file()


def test_outside_a_project_a_command_says_how_to_start_one(tmp_path):
    result = run("check", cwd=tmp_path)
    assert (result.code, "Start with `onrecord init`" in result.err) == (1, True)


def test_a_second_init_changes_nothing(project):
    (project.root / "site_src/index.md").write_text("# Mine")
    before = contents(project.root)
    assert "This is a project already" in project.ok("init").out
    assert contents(project.root) == before


def test_git_leaves_tables_alone_and_ignores_what_is_not_a_record(project):
    project.register().commit()
    assert project.git("check-attr", "text", "records/s/tables/r.csv").endswith("unset")
    ignored = ["site/index.html", ".onrecord/records.lock", "records/s/seals/.h1.json.partial"]
    assert project.git("check-ignore", *ignored).split() == ignored


def test_the_workflow_is_written_only_when_asked_for_and_fetches_all_history(project):
    file = project.root / ".github/workflows/onrecord.yml"
    assert not file.exists()
    project.ok("init", "--workflow")
    assert yaml.safe_load(file.read_text())["jobs"]["records"]["steps"][0]["with"] == {"fetch-depth": 0}


@pytest.mark.parametrize(
    ("plugins", "expected"),
    [
        ("", "\nplugins:\n  - search\n  - onrecord\n"),
        ("plugins:\n- search  # Keep\n", "plugins:\n- onrecord\n- search  # Keep\n"),
        (
            "plugins:\n    - search:\n        lang: de\n",
            "plugins:\n    - onrecord\n    - search:\n        lang: de\n",
        ),
        ("plugins:\n  search: {}\n", "plugins:\n  onrecord: {}\n  search: {}\n"),
        ("plugins: [search]\n", "plugins: [onrecord, search]\n"),
        ("plugins: &all [search]\n", "plugins: &all [onrecord, search]\n"),
        ("plugins: []\n", "plugins: [onrecord]\n"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_existing_configuration_gains_the_plugin_and_keeps_all_else(tmp_path, plugins, expected, line_end):
    head = "# Café docs\nsite_name: !ENV [NAME, Docs]\n"
    (config := tmp_path / "mkdocs.yaml").write_text(head + plugins, "utf-8", newline=line_end)
    assert run("init", cwd=tmp_path).code == 0
    assert config.read_bytes().decode() == (head + expected).replace("\n", line_end)


def test_an_existing_site_builds_with_its_own_pages_and_theme(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/index.md").write_text("# Our handbook")
    (tmp_path / "mkdocs.yml").write_text("site_name: Docs\nnav: [index.md]\n")
    (tmp_path / ".gitignore").write_text("*.log")
    assert [run(command, cwd=tmp_path).code for command in ("init", "build")] == [0, 0]
    assert "Our handbook" in (tmp_path / "site/index.html").read_text("utf-8")
    assert (tmp_path / "site/data/index.json").is_file() and not (tmp_path / "site_src").exists()
    assert (tmp_path / ".gitignore").read_text().startswith("*.log\n/site/\n")


def test_plugins_that_are_inherited_are_left_for_the_author_to_list(tmp_path):
    (tmp_path / "mkdocs.yml").write_text("INHERIT: base.yml\n")
    before, result = contents(tmp_path), run("init", cwd=tmp_path)
    assert (result.code, "List `onrecord` under `plugins` by hand" in result.err) == (1, True)
    assert contents(tmp_path) == before
