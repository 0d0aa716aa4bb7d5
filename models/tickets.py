"""Storing and reading tickets. Lock order: sessions and runs, then the board."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.engine.runs import session_id
from onceward.core.tickets.board import Board, Links
from onceward.core.tickets.views import Principal, Ticket, TicketChange, TicketStatus, TicketsWait
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.engine import waits
from onceward.models.tables.engine import RUNS, SESSIONS, WAITS
from onceward.models.tables.tickets import TICKET_CHANGES, TICKETS


@dataclass(frozen=True, slots=True)
class Owned:
    owner: str
    ticket: Ticket


@dataclass(frozen=True, slots=True)
class StoredShelf:
    tx: Tx
    session_id: str

    def find(self, ticket_id: str) -> Ticket | None:
        query = sa.select(TICKETS.c.data).where(
            TICKETS.c.id == ticket_id, TICKETS.c.session_id == self.session_id
        )
        text = self.tx.execute(query).scalar()
        return codec.decode(Ticket, text) if text else None

    def links(self) -> dict[str, Links]:
        query = sa.select(TICKETS.c.id, TICKETS.c.links).order_by(TICKETS.c.number)
        rows = self.tx.execute(query.where(TICKETS.c.session_id == self.session_id))
        return {ticket_id: codec.decode(Links, text) for ticket_id, text in rows}


def lock_board(tx: Tx, owner: str, session: str, principal: Principal) -> Board:
    """One transaction at a time changes a session's tickets, whichever process it is in."""
    shelf = StoredShelf(tx, session_id(owner, session))
    tx.lock_name(f"tickets:{shelf.session_id}")
    return Board(shelf, session, principal)


def save(tx: Tx, owner: str, board: Board, by: str | None = None) -> None:
    session, at = session_id(owner, board.session), clock(tx)
    for ticket in board.changed.values():
        values = {
            "status": ticket.status,
            "links": codec.encode(Links(ticket.parent_id, ticket.depends_on)),
            "data": codec.encode(ticket),
        }
        insert = tx.insert(TICKETS).values(
            id=ticket.id, owner=owner, session_id=session, number=ticket.number, **values
        )
        tx.execute(insert.on_conflict_do_update(index_elements=["id"], set_=values))
    for entry in board.log:
        ticket = entry.ticket
        change = TicketChange(
            revision=ticket.revision,
            at=at,
            action=entry.action,
            status=ticket.status,
            principal=board.principal,
            by=by,
            reason=entry.reason,
            run_id=ticket.assignment.run_id if ticket.assignment else None,
        )
        key = {"ticket_id": ticket.id, "revision": ticket.revision, "session_id": session}
        tx.execute(TICKET_CHANGES.insert().values(**key, data=codec.encode(change)))


def find(tx: Tx, ticket_id: str) -> Owned | None:
    query = sa.select(TICKETS.c.owner, TICKETS.c.data).where(TICKETS.c.id == ticket_id)
    row = tx.execute(query).first()
    return Owned(row.owner, codec.decode(Ticket, row.data)) if row else None


def of_session(tx: Tx, session: str, *statuses: TicketStatus) -> list[Ticket]:
    """Those with one of these statuses, or all."""
    query = sa.select(TICKETS.c.data).where(TICKETS.c.session_id == session)
    if statuses:
        query = query.where(TICKETS.c.status.in_(statuses))
    texts = tx.execute(query.order_by(TICKETS.c.number)).scalars()
    return [codec.decode(Ticket, text) for text in texts]


def history(tx: Tx, ticket_id: str) -> list[TicketChange]:
    query = sa.select(TICKET_CHANGES.c.data).where(TICKET_CHANGES.c.ticket_id == ticket_id)
    texts = tx.execute(query.order_by(TICKET_CHANGES.c.revision)).scalars()
    return [codec.decode(TicketChange, text) for text in texts]


def waiting_supervisors(tx: Tx, session: str) -> list[tuple[str, str]]:
    """The run and wait ids of whatever in the session awaits news of its tickets."""
    head = sa.select(SESSIONS.c.head).where(SESSIONS.c.id == session).scalar_subquery()
    query = sa.select(WAITS.c.run_id, WAITS.c.id).join(RUNS, RUNS.c.id == WAITS.c.run_id)
    query = query.where(RUNS.c.session_id == session, RUNS.c.position == head)
    rows = tx.execute(query.where(WAITS.c.kind == TicketsWait.kind, waits.OPEN))
    return [(run_id, wait_id) for run_id, wait_id in rows]


def clock(tx: Tx) -> datetime:
    at: datetime = tx.execute(sa.select(now())).scalar_one()
    return at
