"""What a tool returns when its job finishes later."""

from dataclasses import dataclass
from datetime import timedelta

from onceward.core.limits import wait_seconds

FROM_JOB = "job"
"""In a result's `opaque`: it came from `complete`, and so was never of the tool's own type."""


@dataclass(frozen=True, slots=True)
class Pending:
    """The job has begun. The run waits until `client.complete` gives its result.

    Past `timeout`, in seconds or as a timedelta, the outcome is unknown.
    """

    timeout: float | timedelta = 86400

    def __post_init__(self) -> None:
        wait_seconds("The timeout of Pending", self.timeout)

    @property
    def seconds(self) -> float:
        return wait_seconds("The timeout of Pending", self.timeout)
