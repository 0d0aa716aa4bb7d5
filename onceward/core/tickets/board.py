"""A session's tickets as one commit will leave them. It does no I/O of its own."""

from dataclasses import dataclass, replace
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import Protocol

from onceward.core.errors import Conflict, NotFound
from onceward.core.tickets.views import CLOSED, Principal, Ticket


@dataclass(frozen=True, slots=True)
class Links:
    parent_id: str | None
    depends_on: tuple[str, ...]


class Shelf(Protocol):
    """The session's stored tickets. Only those that a decision needs are read whole."""

    def find(self, ticket_id: str) -> Ticket | None: ...

    def links(self) -> dict[str, Links]: ...


@dataclass(frozen=True, slots=True)
class Changed:
    ticket: Ticket
    action: str
    reason: str | None


class Board:
    def __init__(self, shelf: Shelf, session: str, principal: Principal) -> None:
        self.session = session
        self.principal = principal
        self.log: list[Changed] = []
        self.changed: dict[str, Ticket] = {}
        self._shelf = shelf
        self._find = cache(shelf.find)  # Many tickets of a batch may depend on the same ones.
        self._links: dict[str, Links] | None = None

    @property
    def links(self) -> dict[str, Links]:
        if self._links is None:
            changed = {t.id: Links(t.parent_id, t.depends_on) for t in self.changed.values()}
            self._links = self._shelf.links() | changed
        return self._links

    def get(self, ticket_id: str) -> Ticket:
        ticket = self.changed.get(ticket_id) or self._find(ticket_id)
        if ticket is None:
            raise no_such_ticket(ticket_id)
        return ticket

    def children(self, ticket_id: str) -> list[Ticket]:
        return [self.get(id) for id, links in self.links.items() if links.parent_id == ticket_id]

    def put(self, ticket: Ticket, action: str, reason: str | None = None) -> Ticket:
        """Every change goes through here, and is the ticket's next revision."""
        at_work = ticket.assignment if ticket.status == "active" else None
        asked = (q for q in at_work.questions if q.answer is None) if at_work else iter(())
        ticket = replace(
            ticket,
            revision=ticket.revision + 1,
            closed_by=(ticket.closed_by or self.principal) if ticket.status in CLOSED else None,
            question=next(asked, None),
        )
        self.changed[ticket.id] = ticket
        if self._links is not None:
            self._links[ticket.id] = Links(ticket.parent_id, ticket.depends_on)
        self.log.append(Changed(ticket, action, reason))
        return ticket

    def check_links(self) -> None:
        """A ticket awaits its dependencies, and a parent its children. None may await itself."""
        graph: TopologicalSorter[str] = TopologicalSorter()
        known = self.links
        for ticket_id, links in known.items():
            if unknown := [other for other in links.depends_on if other not in known]:
                raise no_such_ticket(unknown[0])
            graph.add(ticket_id, *links.depends_on)
            if links.parent_id:
                graph.add(links.parent_id, ticket_id)
        try:
            graph.prepare()
        except CycleError as error:
            titles = " -> ".join(repr(self.get(id).contract.title) for id in error.args[1][:10])
            raise Conflict(
                f"These tickets would wait for each other: {titles}. Drop one dependency.",
                code="dependency_cycle",
            ) from None


def no_such_ticket(name: str) -> NotFound:
    return NotFound(
        f"There is no ticket {name[:64]!r} in this session. Give its id, or the ref of a ticket "
        "that this batch creates."
    )
