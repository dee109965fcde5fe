"""What `codex exec --json` prints. `turn.completed` has the thread's totals, and no event has the model."""

from typing import NamedTuple

from onrecord.importers.agents.events import Event, events
from onrecord.importers.agents.usage import Log, Spend, call_of
from onrecord.importers.formats import InputFile


class Tokens(NamedTuple):
    input: int  # the next two included
    cached: int
    cache_write: int
    output: int  # reasoning included


def is_telling(event: Event) -> bool:
    return event.get("type") in ("thread.started", "turn.started", "turn.completed", "turn.failed")


def read(file: InputFile) -> Log:
    log, total = Log(file, is_totals=True), None
    for event in events(file):
        kind = event.get("type")
        if kind == "thread.started":
            if log.session:
                raise file.error("a second run starts here", "Give each run its own file", event.line)
            log.session = event.text("thread_id")
        elif kind == "turn.completed":
            total = tokens(event.inner("usage"))
        elif kind in ("turn.started", "turn.failed"):
            total = None  # a turn that does not complete never reports what it spent
    if total:
        log.add(file, Spend(call_of(None, *total)))
    return log


def tokens(usage: Event) -> Tokens | None:
    if not usage.fields:
        return None
    all_input, output = usage.count("input_tokens"), usage.count("output_tokens")
    if all_input is None or output is None:
        raise usage.damaged("input_tokens" if all_input is None else "output_tokens", "a count of tokens")
    cached, written = usage.count("cached_input_tokens"), usage.count("cache_write_input_tokens")
    return Tokens(all_input, cached or 0, written or 0, output)
