"""How the fleet is, for the top of a page. Each look is shared by all pages for a few seconds."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from threading import Lock
from time import monotonic
from typing import Generic, TypeVar

from onceward.core.errors import Unavailable
from onceward.models.reads import fleet_counts
from onceward.service import health
from onceward.service.backend import Backend

T = TypeVar("T")

FRESH_SECONDS = 3.0
MOST_FAILURES = 1000


@dataclass(frozen=True, slots=True)
class Condition:
    findings: list[health.Said]
    failed_in_an_hour: int

    @property
    def worst(self) -> health.Verdict:
        found = {verdict for verdict, _ in self.findings}
        return "failed" if "failed" in found else "warning" if "warning" in found else "ok"


class Recent(Generic[T]):
    def __init__(self, look: Callable[[], T]) -> None:
        self._look, self._lock, self._at = look, Lock(), -inf
        self._found: T

    def __call__(self) -> T:
        with self._lock:
            if monotonic() - self._at >= FRESH_SECONDS:
                self._found, self._at = self._look(), monotonic()
            return self._found


def of_fleet(backend: Backend) -> Condition:
    database = backend.database
    findings = [*health.check_workers(database), *health.check_runs(database, where="below")]
    failed = backend.read(lambda tx: fleet_counts.failed_lately(tx, 3600, MOST_FAILURES))
    return Condition(findings, failed)


def broker_outage(backend: Backend) -> str | None:
    try:
        backend.broker.ping()
    except Unavailable as error:
        return error.message
    return None
