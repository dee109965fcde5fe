"""What git knows about the seals, from one pass over the history of HEAD."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from onrecord.digests import load_json
from onrecord.errors import OnrecordError, Problem
from onrecord.records.fields import ID_PATTERN

if TYPE_CHECKING:
    from git import Git

State = Literal["full", "shallow", "none"]
# Every side of every merge is walked, and a merge shows what it did to the branch that it landed on.
_LOG_OPTIONS = (
    *("--full-history", "--date-order", "--reverse", "--parents", "--root", "--diff-merges=first-parent"),
    *("--raw", "--no-abbrev", "--no-renames", "--relative"),
    *("--no-show-signature", "--no-color", "--no-follow", "--format=commit %ct %H %P"),
)


@dataclass(frozen=True)
class Commit:
    id: str
    time: datetime
    parents: tuple[str, ...]


@dataclass
class _Versions:
    first: Commit
    blob: str
    # The commit that took the first version away, unless it has come back since.
    replaced_in: Commit | None = None


@dataclass
class History:
    root: Path
    state: State = "none"
    commits: list[Commit] = field(default_factory=list)
    _seals: dict[str, _Versions] = field(default_factory=dict)
    _followed_by: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    _bit: dict[str, int] = field(default_factory=dict)

    def first_commit(self, study: str, record_id: str) -> Commit | None:
        """In a shallow clone this says that the seal is committed, but not when it first was."""
        versions = self._seals.get(_seal_path(study, record_id))
        return versions.first if versions else None

    def is_ancestor(self, first: Commit, second: Commit) -> bool:
        if not self._bit:
            self._bit = {commit.id: index for index, commit in enumerate(self.commits)}
            for commit in reversed(self.commits):
                for parent in commit.parents:
                    self._followed_by[parent] |= self._followed_by[commit.id] | 1 << self._bit[commit.id]
        return bool(self._followed_by[first.id] >> self._bit[second.id] & 1)

    def rewrites(self) -> Iterator[Problem]:
        """Seals that are not now what they were when first committed."""
        for path, versions in self._seals.items():
            file = self.root / path
            if file.is_file() and self._is_same(file.read_bytes(), versions.blob):
                continue
            first = versions.first.id[:12]
            where = (
                f"in commit {versions.replaced_in.id[:12]}"
                if versions.replaced_in
                else "since the last commit"
            )
            cause = f"this seal was committed in {first}, and {'changed' if file.is_file() else 'removed'} {where}"
            remedy = f"Restore it and its record (`git checkout {first} -- {path}`), then add a revision"
            yield Problem(cause, remedy, path)

    def _is_same(self, data: bytes, blob: str) -> bool:
        data = data.replace(b"\r\n", b"\n")
        if (
            hashlib.new(
                "sha1" if len(blob) == 40 else "sha256", b"blob %d\0%b" % (len(data), data)
            ).hexdigest()
            == blob
        ):
            return True
        git = open_git(self.root)
        try:
            # A formatter may have laid the file out anew, which leaves its digest as it was.
            return git is not None and bool(load_json(data) == load_json(git.cat_file("blob", blob).encode()))
        except ValueError:
            return False


def read_history(root: Path) -> History:
    git = open_git(root)
    if git is None:
        return History(root)
    history = History(root, "shallow" if git.rev_parse("--is-shallow-repository") == "true" else "full")
    if git.rev_parse("--verify", "--quiet", "HEAD", with_exceptions=False):
        pattern = ":(glob)" + _seal_path("*", "*")
        status, log, error = git.log(
            *_LOG_OPTIONS, "HEAD", "--", pattern, with_exceptions=False, with_extended_output=True
        )
        if status:
            cause = f"git could not read the history: {error.partition(chr(10))[0]}"
            raise OnrecordError(Problem(cause, "Mend the repository (`git fsck`), or use git 2.31 or later"))
        _read_log(history, log.splitlines())
    return history


def open_git(root: Path) -> "Git | None":
    """None where git is not installed, or `root` is in no repository."""
    try:
        import git
    except ImportError:
        return None
    command = git.Git(root)
    return command if command.rev_parse("--is-inside-work-tree", with_exceptions=False) == "true" else None


def _read_log(history: History, lines: Iterable[str]) -> None:
    is_seal = re.compile(_seal_path(ID_PATTERN, ID_PATTERN)).fullmatch
    for line in lines:
        if line.startswith("commit "):
            _, time, commit_id, *parents = line.split()
            history.commits.append(Commit(commit_id, datetime.fromtimestamp(int(time), UTC), tuple(parents)))
        elif line.startswith(":") and is_seal(path := line.partition("\t")[2]):
            blob, commit = line.split()[3], history.commits[-1]
            versions = history._seals.setdefault(path, _Versions(commit, blob))
            versions.replaced_in = None if blob == versions.blob else versions.replaced_in or commit


def _seal_path(study: str, record_id: str) -> str:
    return f"records/{study}/seals/{record_id}.json"
