"""The order of a protocol's attempts. It depends on the sealed protocol alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from onrecord.digests import digest_of
from onrecord.records.protocol import Protocol, Runner, Task


class Attempt(NamedTuple):
    task: str
    arm: str
    replicate: int

    def __str__(self) -> str:
        return f"{self.task}, replicate {self.replicate}, {self.arm}"


@dataclass(frozen=True)
class Block:
    """One task and replicate in every arm. In a repeated design, all the samples of one benchmark."""

    number: int
    attempts: list[Attempt]
    # The look that this block completes.
    look: int | None


def blocks(protocol: Protocol, tasks: list[Task]) -> Iterator[Block]:
    replicates = range(1, protocol.replicate_count + 1)
    if protocol.paired:
        groups = [[(index, replicate)] for replicate in replicates for index in range(len(tasks))]
    else:
        groups = [[(index, replicate) for replicate in replicates] for index in range(len(tasks))]
    looks = {size: look for look, size in enumerate(protocol.looks or [len(groups)], 1)}
    for number, group in enumerate(groups, 1):
        attempts = [
            Attempt(tasks[index].id, arm, replicate)
            for index, replicate in group
            for arm in _arms_in_order(protocol, tasks[index].id, index, replicate)
            if protocol.arm(arm).command
        ]
        yield Block(number, attempts, looks.get(number))


def _arms_in_order(protocol: Protocol, task: str, index: int, replicate: int) -> list[str]:
    runner, arms = protocol.runner or Runner(), sorted(protocol.arms)
    if runner.order == "random":
        # A hash, because Python promises nothing about `random.shuffle` from one release to the next.
        return sorted(arms, key=lambda arm: digest_of([runner.seed, task, replicate, arm]))
    first = (index + replicate - 1) % len(arms)
    return arms[first:] + arms[:first]
