"""The table of guards. Each file in `table/` is a group, and each of its sections a guard."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True, kw_only=True)
class Guard:
    name: str
    group: str
    file: str
    source: str
    """Occurs exactly once in the file."""
    replacement: str
    test: str
    """The pytest id of one test, with its parameters."""
    symptom: str = "AssertionError"
    """The exception with which the test must fail, or "Timeout" if it then waits for ever.

    Any other may only show that the replacement is broken, or that the machine is slow.
    """

    def removed_from(self, root):
        """The text of its file, without the guard."""
        text = (root / self.file).read_text()
        if (count := text.count(self.source)) != 1:
            raise LookupError(
                f"The source of guard {self.name} occurs {count} times in {self.file}. "
                f"Bring tests/guards/table/{self.group}.toml up to date."
            )
        return text.replace(self.source, self.replacement)


def load():
    return [
        Guard(name=name, group=path.stem, **fields)
        for path in sorted(Path(__file__).with_name("table").glob("*.toml"))
        for name, fields in tomllib.loads(path.read_text()).items()
    ]
