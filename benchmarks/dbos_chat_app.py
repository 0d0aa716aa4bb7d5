"""The real turn on DBOS with Pydantic AI. It takes the arguments of `dbos_app`."""

from typing import Any

import sqlalchemy as sa
from dbos import DBOS
from pydantic_ai import Agent, ModelMessagesTypeAdapter
from pydantic_ai.durable_exec.dbos import DBOSDurability
from pydantic_ai.models.wrapper import WrapperModel

from benchmarks import dbos_app, shop

_DATABASE = sa.create_engine(
    dbos_app.url.replace("postgresql:", "postgresql+psycopg:"), isolation_level="AUTOCOMMIT"
)
_TURNS = sa.Table(
    "turns",
    sa.MetaData(),
    sa.Column("session", sa.Text, primary_key=True),
    sa.Column("id", sa.Integer, sa.Identity(), primary_key=True),
    sa.Column("messages", sa.LargeBinary),
)


class Streaming(WrapperModel):
    """An `event_stream_handler` would stream too, but costs DBOS a step for each tool's event."""

    async def request(self, *arguments: Any) -> Any:
        async with self.wrapped.request_stream(*arguments) as stream:
            async for _ in stream:
                pass
        return stream.get()


@DBOS.step()
async def load(session: str) -> list[bytes]:
    query = sa.select(_TURNS.c.messages).where(_TURNS.c.session == session).order_by(_TURNS.c.id)
    with _DATABASE.connect() as connection:
        return list(connection.scalars(query))


@DBOS.step()
async def save(session: str, messages: bytes) -> None:
    with _DATABASE.connect() as connection:
        connection.execute(_TURNS.insert(), {"session": session, "messages": messages})
    shop.on_end(session)


def _register(name: str, model: str) -> None:
    agent = Agent(
        Streaming(model),
        name=name,
        instructions=shop.INSTRUCTIONS,
        tools=_TOOLS,
        capabilities=[DBOSDurability()],
    )

    @DBOS.workflow(name=name)
    async def turn(text: str, session: str) -> str:
        earlier = map(ModelMessagesTypeAdapter.validate_json, await load(session))
        result = await agent.run(text, message_history=[it for each in earlier for it in each])
        await save(session, result.new_messages_json())
        return result.output


_TOOLS = [DBOS.step()(function) for function in shop.TOOLS]
for _name, _model in shop.MODELS.items():
    _register(_name, _model)
_TURNS.create(_DATABASE, checkfirst=True)
dbos_app.serve()
