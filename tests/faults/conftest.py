import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def at_once(tmp_path_factory):
    """Starts each command in a process of its own, all together, and returns how each ended.

    `fault` (`kill` or `full`) strikes `at` that write to the project, and a full disk stays full.
    `caps` are the process's resource limits, and `limits` replace the product's own.
    """
    scratch = str(tmp_path_factory.mktemp("scratch"))
    program = [sys.executable, "-m", "faults.fault_server"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(program, cwd=Path(__file__).parents[1], **pipes) as server:

        def run(project, *commands, **faults):
            place = {"cwd": str(project.root.resolve()), "scratch": scratch}
            jobs = [{"args": list(map(str, command)), **place, **faults} for command in commands]
            print(json.dumps(jobs), file=server.stdin, flush=True)
            return [SimpleNamespace(**result) for result in json.loads(server.stdout.readline())]

        yield run


@pytest.fixture
def alone(at_once):
    return lambda project, *command, **faults: at_once(project, command, **faults)[0]


@pytest.fixture
def project(project):
    """With a theme of one file, so that a build makes few enough writes to strike at each."""
    (project.root / "theme").mkdir()
    (project.root / "theme/main.html").write_text("{{ page.content }}")
    config = (
        "site_name: Faults\ndocs_dir: site_src\ntheme: {name: null, custom_dir: theme}\nplugins: [onrecord]\n"
    )
    (project.root / "mkdocs.yml").write_text(config)
    return project


@pytest.fixture
def contents():
    """The bytes of the files in a folder, hidden ones aside."""
    return lambda folder: {
        file.relative_to(folder).as_posix(): file.read_bytes()
        for file in folder.rglob("[!.]*")
        if file.is_file()
    }
