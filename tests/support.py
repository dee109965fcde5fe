"""Runs the command line in this process."""

import contextlib
from dataclasses import dataclass

from click.testing import CliRunner

from onrecord.cli import main


@dataclass
class Result:
    code: int
    out: str
    err: str


def run(*args, cwd=None):
    with contextlib.chdir(cwd or "."):
        result = CliRunner().invoke(
            main, [str(arg) for arg in args], prog_name="onrecord", catch_exceptions=False
        )
    return Result(result.exit_code, result.stdout, result.stderr)
