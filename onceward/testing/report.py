"""What a crash test found, in words that say what to change."""

from dataclasses import dataclass
from textwrap import fill
from typing import Literal

Kind = Literal["repeat", "lost", "broken", "hold", "unchecked"]

_HEADINGS: dict[Kind, str] = {
    "repeat": "would repeat",
    "lost": "would be skipped",
    "broken": "went wrong",
    "hold": "would hold the run",
    "unchecked": "was not checked",
}
_FAULTS_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Kind
    tool: str | None
    message: str
    faults: tuple[str, ...] = ()
    """Each fault that led to it."""

    def __str__(self) -> str:
        lines = [f"{self.tool or 'The run'} {_HEADINGS[self.kind]}."]
        lines.append(fill(self.message, 96, initial_indent="  ", subsequent_indent="  "))
        lines += [f"  - when {fault}" for fault in self.faults[:_FAULTS_SHOWN]]
        if len(self.faults) > _FAULTS_SHOWN:
            lines.append(f"  - and in {len(self.faults) - _FAULTS_SHOWN} more cases")
        return "\n".join(lines)


@dataclass(frozen=True, slots=True, repr=False)
class CrashReport:
    """Use it as `assert report.ok, report`."""

    faults: tuple[str, ...]
    """Every fault that was tried."""
    findings: tuple[Finding, ...]

    @property
    def ok(self) -> bool:
        """Whether every run recovered by itself, with each effect made once."""
        return not self.findings

    @property
    def safe(self) -> bool:
        """Like `ok`, but a run may need a person."""
        return all(finding.kind == "hold" for finding in self.findings)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        verdict = "" if self.findings else " No tool would repeat, be skipped or hold the run."
        ordered = sorted(self.findings, key=lambda finding: list(_HEADINGS).index(finding.kind))
        return "\n\n".join([f"Tried {len(self.faults)} faults.{verdict}", *map(str, ordered)])
