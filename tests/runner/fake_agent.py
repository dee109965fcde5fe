"""A synthetic agent. It notes each call in $CALLS, then does what $PLAN says for its task and arm."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

task, arm, replicate = (os.environ[f"ONRECORD_{name}"] for name in ("TASK", "ARM", "REPLICATE"))
plan = json.loads(Path(os.environ["PLAN"]).read_text()).get(f"{task} {arm}", {})


def git(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True, text=True).stdout.split()


call = {"attempt": [task, arm, int(replicate)], "argv": sys.argv[1:], "files": sorted(os.listdir())}  # noqa: PTH208
if Path(".git").exists():
    call |= {"remotes": git("remote"), "commits": git("rev-list", "--all", "HEAD")}
if plan.get("hang"):
    call |= {"child": subprocess.Popen(["sleep", "600"]).pid, "supervisor": os.getppid()}
with Path(os.environ["CALLS"]).open("a") as calls:
    calls.write(json.dumps(call) + "\n")

ballast = b"x" * plan.get("bytes", 0)
for name, text in plan.get("write", {"app/answer.txt": "fixed"}).items():
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
if plan.get("commit"):
    git("add", "-A")
    git("-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m", "Hide it")
if plan.get("hang"):
    time.sleep(600)
cost = float(os.environ.get("PRICE", 1)) * (1 + len(task + replicate) % 3 / 100) ** (arm == "map")
report = plan.get("report", json.dumps({"cost": cost}))
if report:
    Path(os.environ["ONRECORD_RESULT"]).write_text(report)
sys.exit(plan.get("exit", 0))
