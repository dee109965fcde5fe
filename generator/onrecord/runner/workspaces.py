"""A fresh folder for each attempt, and what the attempt changed in it."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from onrecord.errors import OnrecordError, Problem

# Set inside a git hook, where they would turn every git command to the project's own repository.
_REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
)
_SETTINGS = (f"core.hooksPath={os.devnull}", f"core.excludesFile={os.devnull}", "core.autocrlf=false")


@dataclass(frozen=True)
class Source:
    """A commit in a local repository, and its files."""

    repository: Path
    commit: str
    files: frozenset[str]


@dataclass(frozen=True)
class Workspace:
    path: Path
    source: Source | None

    def edits_outside(self, allowed: list[str]) -> list[str]:
        patterns = [PurePosixPath(pattern).as_posix() for pattern in allowed]
        return sorted(
            path
            for path in self._edits()
            if not any(
                fnmatchcase(part, pattern) or part == pattern
                for part in (path, *map(str, PurePosixPath(path).parents))
                for pattern in patterns
            )
        )

    def _edits(self) -> set[str]:
        if self.source is None:
            files = (path for path in self.path.rglob("*") if path.is_symlink() or not path.is_dir())
            return {path.relative_to(self.path).as_posix() for path in files}
        if not self.path.is_dir():
            return set(self.source.files)
        # The attempt may have committed, or changed its own .git, so a copy from before it is asked.
        before = (f"--git-dir={self.path.parent / 'before.git'}", "--work-tree=.")
        changed = _git(self.path, *before, "diff", "--name-only", "--no-renames", "-z", self.source.commit)
        added = _git(
            self.path, *before, "ls-files", "--others", "--exclude-standard", "-x", "!.gitignore", "-z"
        )
        folders = {folder for file in self.source.files for folder in PurePosixPath(file).parents}
        # A new folder that ignores itself is a tool's cache. A new .gitignore in an old one could hide an edit.
        return {
            path
            for path in filter(None, f"{changed}\0{added}".split("\0"))
            if PurePosixPath(path).name != ".gitignore" or PurePosixPath(path).parent in folders
        }


def find_source(repository: Path, revision: str) -> Source | None:
    """None unless `revision` is the id of a commit there. The name of a branch or a tag can move."""
    try:
        commit = _git(
            repository, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        ).strip()
    except OnrecordError:
        return None
    if not commit.startswith(revision.lower()):
        return None
    files = _git(repository, "ls-tree", "-r", "--full-tree", "--name-only", "-z", commit).split("\0")
    home = _git(repository, "rev-parse", "--absolute-git-dir").strip()
    return Source(Path(home), commit, frozenset(filter(None, files)))


@contextmanager
def fresh_workspace(source: Source | None) -> Iterator[Workspace]:
    """Holds the one commit and no remote, so that an attempt can neither push nor read a later fix."""
    with tempfile.TemporaryDirectory(prefix="onrecord-", ignore_cleanup_errors=True) as scratch:
        path = Path(scratch, "workspace")
        path.mkdir()
        if source:
            hashing = "sha1" if len(source.commit) == 40 else "sha256"
            _git(path, "init", "-q", "--template=", f"--object-format={hashing}")
            fetch = ("fetch", "-q", "--depth=1", "--no-tags", "--no-write-fetch-head", "--no-auto-gc")
            _git(path, *fetch, source.repository.as_uri(), source.commit)
            _git(path, "checkout", "-q", "--detach", source.commit)
            shutil.copytree(path / ".git", Path(scratch, "before.git"))
        yield Workspace(path, source)


def outer_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def _git(folder: Path, *arguments: str) -> str:
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    done = subprocess.run(
        ["git", *settings, *arguments],
        cwd=folder,
        env=outer_environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise OnrecordError(
            Problem(f"git failed: {done.stderr.strip()}", "Mend that, then run again", str(folder))
        )
    return done.stdout
