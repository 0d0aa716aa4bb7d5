"""Noticing that the application's code, or its `.env`, has been saved."""

from collections.abc import Generator, Sequence
from importlib.util import find_spec
from pathlib import Path

import watchfiles

from onceward.core.errors import ConfigurationError
from onceward.workers.loading import locate

_OTHERS_CODE = {"__pycache__", "node_modules", "site-packages"}


def source_folder(app: str) -> Path | None:
    """The folder that holds APP's code, found without running it. None if there is no such code."""
    target = app.strip().partition(":")[0]
    if target.endswith(".py"):
        path = Path(target).expanduser().resolve()
        return locate(path)[0] if path.is_file() else None
    name = target.partition(".")[0]
    if not name:
        return None
    if Path(name).is_dir() or Path(f"{name}.py").is_file():
        return Path.cwd()
    if (spec := find_spec(name)) is None:
        return None
    if spec.submodule_search_locations:
        return Path(next(iter(spec.submodule_search_locations))).resolve()
    return Path(spec.origin).resolve().parent if spec.origin else None


class SourceWatch:
    """Watches from the moment it is made: `env_file`, and the patterns below the folders."""

    def __init__(self, folders: Sequence[Path], env_file: Path, patterns: Sequence[str]) -> None:
        self._folders = [it for it in folders if _OTHERS_CODE.isdisjoint(it.parts)] or [Path.cwd()]
        self._env_file, self._patterns = env_file, ["*.py", *patterns]
        self._env_version = self._version_of_env_file()
        # No filter here: with one, the database's ceaseless writes would keep it from yielding.
        self._batches: Generator[set[tuple[watchfiles.Change, str]]] = watchfiles.watch(
            *self._folders,
            watch_filter=None,
            debounce=400,
            rust_timeout=100,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        self.changes()

    def changes(self) -> list[Path]:
        """What has changed since the last call. It waits for about a tenth of a second."""
        try:
            batch = next(self._batches)
        except (OSError, RuntimeError) as error:
            raise ConfigurationError(
                f"Cannot watch for changes: {error}. "
                "Set WATCHFILES_FORCE_POLLING=true, or pass --no-reload."
            ) from None
        changed = {Path(name) for change, name in batch if self._matters(change, Path(name))}
        # Asked, not watched, since it is often a link to a file in some other folder.
        if (version := self._version_of_env_file()) != self._env_version:
            self._env_version = version
            changed.add(self._env_file)
        return sorted(changed)

    def close(self) -> None:
        self._batches.close()

    def _version_of_env_file(self) -> tuple[int, int] | None:
        try:
            status = self._env_file.stat()
            return (status.st_mtime_ns, status.st_size) if self._env_file.is_file() else None
        except OSError:
            return None

    def _matters(self, change: watchfiles.Change, path: Path) -> bool:
        try:
            if not any(_is_own(path, folder) for folder in self._folders):
                return False
            # The files of a folder that was moved in have no events of their own.
            if change == watchfiles.Change.added and path.is_dir():
                return any(path.glob("*.py"))
        except OSError:
            return False
        return any(map(path.match, self._patterns))


def _is_own(path: Path, folder: Path) -> bool:
    """Whether it is below the folder, and neither hidden nor part of what was installed there."""
    if not path.is_relative_to(folder):
        return False
    inner = path.relative_to(folder)
    if any(part.startswith(".") or part in _OTHERS_CODE for part in inner.parts):
        return False
    return not any(
        (folder / above / mark).exists()
        for above in [inner, *inner.parents][:-1]
        for mark in ("pyvenv.cfg", "conda-meta")
    )
