"""`import` and `observe`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from onrecord.cli.common import PATH, allow_option, here, note, say, show_claim
from onrecord.cli.table import describe, progress_on_stderr, table_options
from onrecord.importers.request import Options
from onrecord.limits import LARGE_TABLE_BYTES, MEGABYTE

if TYPE_CHECKING:
    from onrecord.intake.runs import Added


def _confounders(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = {name.strip(): value.strip() for name, _, value in (item.partition("=") for item in values)}
    if len(pairs) < len(values) or not all([*pairs, *pairs.values()]):
        raise click.BadParameter("give each one once, as NAME=VALUE.")
    return pairs


def _record_id(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    from onrecord.records.fields import ID_PATTERN, ID_REMEDY

    if value is not None and not re.fullmatch(ID_PATTERN, value):
        raise click.BadParameter(f"{ID_REMEDY}.")
    return value


protocol_option = click.option("--protocol", metavar="ID", help="Which protocol, if the study has several.")
confounder_option = click.option(
    "--confounder",
    "confounders",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_confounders,
    help="State one of the protocol's confounders. The rest are unknown.",
)
retrospective_option = click.option(
    "--retrospective", is_flag=True, help="Go on although a claim about these arms is still a draft."
)


@click.command("import")
@click.argument("study")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
@click.option("--id", "run_id", metavar="ID", callback=_record_id, help="The run's id. Default: one made up.")
@protocol_option
@confounder_option
@retrospective_option
@allow_option
@table_options
def import_(
    study: str,
    files: tuple[Path, ...],
    options: Options,
    run_id: str | None,
    protocol: str | None,
    confounders: dict[str, str],
    retrospective: bool,
    allowed: tuple[str, ...],
) -> None:
    """Add and seal a run, then print the verdicts that it changed."""
    from onrecord.intake.runs import Request, import_run

    request = Request(files, options, protocol, run_id, confounders, retrospective, allowed)
    added = import_run(here(), study, request, progress_on_stderr)
    for line in describe(added.imported):
        say(line)
    report_run(study, added)


def report_run(study: str, added: "Added") -> None:
    say(f"Sealed {study}/{added.document.id}, measured at {added.document.get('measured_at')}.")
    if added.table_bytes > LARGE_TABLE_BYTES:
        size = f"{added.table_bytes // MEGABYTE} MB"
        note(
            f"Warning: its table is {size}, and GitHub refuses a file over 100 MB. Split such results over several runs."
        )
    for claim in added.changed:
        show_claim(study, claim)
    if not added.changed:
        say("No verdict changed.")
