"""Synthetic projects and result files of a given size, for the speed benchmarks."""

import contextlib
import io
import json
import subprocess
from pathlib import Path

import duckdb

from onrecord import clock
from onrecord.cli import main
from onrecord.ledger.layout import Layout
from onrecord.ledger.seals import heads, sealed
from onrecord.ledger.writer import compose
from onrecord.records.yaml_text import write_yaml

METRICS = {
    "cost_per_success": {"stat": "ratio", "of": "cost", "per": "accepted", "unit": "USD", "better": "lower"},
    "acceptance": {"stat": "rate", "of": "accepted", "better": "higher"},
    "latency": {"stat": "mean", "of": "seconds", "unit": "s", "better": "lower"},
}
# More tasks than this are registered by their number, as nobody would list them.
MOST_LISTED = 5000


def onrecord(project: Path, *arguments: object) -> None:
    with (
        contextlib.chdir(project),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        main([str(argument) for argument in arguments], standalone_mode=False)


def new_project(path: Path) -> Path:
    path.mkdir()
    onrecord(path, "init")
    return path


def results(path: Path, tasks: int, replicates: int) -> Path:
    """Two arms, in no order, the same on every call."""
    noise = "(hash(task, arm, replicate, {}) % 1000000 / 1e6)".format
    duckdb.execute(f"""
        COPY (
            SELECT 'task-' || task AS task, arm, replicate, ({noise(1)} < 0.8)::INTEGER AS accepted,
                round((0.1 + task % 7 / 10) * (0.5 + {noise(2)}) * if(arm = 'new', 0.7, 1), 6) AS cost,
                round(20 + 60 * {noise(3)}, 3) AS seconds
            FROM range({tasks}) t(task), (VALUES ('old'), ('new')) a(arm), range(1, {replicates + 1}) r(replicate)
            ORDER BY {noise(4)}, 1, 2, 3
        ) TO '{path}'
    """)
    return path


def draft_study(project: Path, study: str, tasks: int, replicates: int = 1, claims: int = 1) -> None:
    listed = [f"task-{number}" for number in range(tasks)] if tasks <= MOST_LISTED else tasks
    records = {
        "study": {"kind": "study", "title": f"The synthetic study {study}", "metrics": METRICS},
        "protocol": {
            "kind": "protocol",
            "arms": {"old": {}, "new": {}},
            "tasks": listed,
            "replicates": replicates,
        },
    }
    for number in range(claims):
        records[f"h{number}"] = {
            "kind": "hypothesis",
            "metric": ("cost_per_success", "latency")[number % 2],
            "arm": "new",
            "against": "old",
            "keep_at": f"{20 + number}%",
            "drop_below": "8%",
            "guards": [{"metric": "acceptance", "margin": "5pp", "mode": "observed"}],
        }
    (folder := project / "records" / study).mkdir()
    for name, record in records.items():
        (folder / f"{name}.yaml").write_text(write_yaml({"date": clock.today(), **record}))


def registered(path: Path, tasks: int, replicates: int) -> Path:
    """A project with the sealed study `s`, and no results."""
    draft_study(new_project(path), "s", tasks, replicates)
    onrecord(path, "seal")
    return path


def many_studies(path: Path, studies: int) -> Path:
    """Each has 20 claims over 30 tasks."""
    new_project(path)
    for number in range(studies):
        draft_study(path, f"s{number}", tasks=30, claims=20)
    onrecord(path, "seal")
    file = results(path / "results.csv", 30, 1)
    for number in range(studies):
        onrecord(path, "import", f"s{number}", file)
    return path


def many_commits(path: Path, commits: int) -> Path:
    """Each adds a sealed measurement. They are streamed into git, which is far quicker than `add` and `commit`."""
    registered(path, 30, 1)
    folder = Layout(path).folder("s")
    after, stream = heads(folder.ledger().ordered), []
    files = {
        file.relative_to(path): file.read_text()
        for file in path.rglob("*")
        if file.is_file() and ".onrecord" not in file.parts
    }
    for number in range(commits):
        measurement = {"accounts": {"value": number, "source": "A synthetic export"}}
        document = compose(
            folder,
            f"m{number}",
            {"kind": "baseline", "date": clock.today(), "measurements": measurement},
            "measurements",
        )
        seal = sealed("s", document, after, clock.stamp(clock.now())).seal
        files |= {
            Path(document.file): write_yaml(document.raw),
            Path(f"records/s/seals/m{number}.json"): json.dumps(seal.raw),
        }
        stream.append("commit refs/heads/main\ncommitter Synthetic <synthetic@example.org> now\ndata 0\n")
        stream += (
            f"M 644 inline {name}\ndata {len(text.encode())}\n{text}\n" for name, text in files.items()
        )
        after, files = [seal.digest], {}
    for command, text in (
        ("init -q -b main", ""),
        ("fast-import --quiet --date-format=now", "".join(stream)),
        ("reset -q --hard", ""),
    ):
        subprocess.run(["git", *command.split()], cwd=path, input=text.encode(), check=True)
    return path
