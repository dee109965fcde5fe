import csv
import json
import shutil
import sys
from pathlib import Path

import pytest

from support import Project

PYTHON = [sys.executable, "-S"]


class Bench:
    """A project whose arms call the synthetic agent, and a repository whose newest commit holds the fix."""

    def __init__(self, project, folder, monkeypatch):
        self.project, self._calls, self._plan = project, folder / "calls.jsonl", folder / "plan.json"
        monkeypatch.setenv("CALLS", str(self._calls))
        monkeypatch.setenv("PLAN", str(self._plan))
        self.plan()
        shutil.copy(Path(__file__).with_name("fake_agent.py"), project.root / "agent.py")

    def repository(self):
        app = Project(self.project.root.parent / "app")
        (app.root / "app").mkdir()
        (app.root / "app/answer.txt").write_text("broken")
        revision = app.commit()
        (app.root / "app/answer.txt").write_text("fixed")
        app.commit()
        check = ["grep", "-q", "fixed", "app/answer.txt"]
        return {"repo": "../app", "revision": revision, "check": check, "allowed_paths": ["app"]}

    def register(
        self, tasks=("a", "b"), prices=None, words=(), runner=(), metrics=None, claim=(), **protocol
    ):
        command = [*PYTHON, "agent.py", *words]
        prices = prices or {"old": 1, "new": 0.5}
        arms = {arm: {"command": command, "env": {"PRICE": str(price)}} for arm, price in prices.items()}
        runner = {"ceiling": {"cost": 1000}, "pins": ["agent.py"], **dict(runner)}
        protocol = {"arms": arms, "tasks": list(tasks), "runner": runner, **protocol}
        self.project.register(protocol=protocol, claim=claim, **({"metrics": metrics} if metrics else {}))

    def plan(self, **steps):
        self._plan.write_text(json.dumps({key.replace("_", " "): step for key, step in steps.items()}))

    def run(self, most=100, *options):
        return self.project.run("run", "s", "--max-runs", most, *options)

    @property
    def calls(self):
        return (
            [json.loads(line) for line in self._calls.read_text().splitlines()]
            if self._calls.exists()
            else []
        )

    @property
    def rows(self):
        tables = self.project.path("tables").glob("*.csv")
        found = [row for table in tables for row in csv.DictReader(table.read_text().splitlines())]
        return sorted(found, key=lambda row: int(row["position"]))

    def row(self, task, arm):
        (row,) = (row for row in self.rows if (row["task"], row["arm"]) == (task, arm))
        return row

    @property
    def run_ids(self):
        return [run["id"] for run in self.project.verdicts()["runs"]]


@pytest.fixture
def bench(project, tmp_path, monkeypatch):
    return Bench(project, tmp_path, monkeypatch)
