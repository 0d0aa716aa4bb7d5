"""What every part of a client shares: the connections, and whose behalf it acts on."""

from dataclasses import dataclass
from typing import TypeVar

from onceward.adapters.tracing import current_trace
from onceward.core.api.commands import Command, build
from onceward.service.backend import Backend

C = TypeVar("C", bound=Command)


@dataclass(frozen=True, slots=True)
class Scope:
    backend: Backend
    owner: str

    def command(self, kind: type[C], /, **fields: object) -> C:
        return build(kind, owner=self.owner, trace=current_trace(), **fields)
