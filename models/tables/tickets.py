"""The tables of tickets."""

import sqlalchemy as sa

from onceward.models.db.columns import ID, Table, column, table_of


class TicketRow(Table, table=True):
    """`data` is the whole ticket. The other columns repeat what is searched without reading it."""

    __tablename__ = "onceward_tickets"
    __table_args__ = (sa.UniqueConstraint("session_id", "number"), sa.Index(None, "owner"))

    id: str = column(ID, primary_key=True)
    owner: str = column()
    session_id: str = column(ID)
    number: int = column(sa.Integer)
    status: str = column()
    links: str = column()
    data: str = column()


class TicketChangeRow(Table, table=True):
    __tablename__ = "onceward_ticket_changes"
    __table_args__ = (sa.Index(None, "session_id"),)

    ticket_id: str = column(ID, primary_key=True)
    revision: int = column(sa.Integer, primary_key=True)
    session_id: str = column(ID)
    data: str = column()


TICKETS = table_of(TicketRow)
TICKET_CHANGES = table_of(TicketChangeRow)
