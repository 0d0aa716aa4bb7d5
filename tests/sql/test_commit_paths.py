"""The shortcuts store exactly what the general transactions do, and take only what they know."""

import random
import re
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from uuid import UUID

import pytest
import sqlalchemy as sa

from onceward import Agent, Conflict, Done, ToolError, tool
from onceward.core.conversation.inference import ModelBusy, ModelReply
from onceward.core.conversation.messages import Message, Text
from onceward.core.engine import events as ev
from onceward.models.engine import commits, runs, shortcuts
from onceward.models.schema import metadata
from onceward.testing import Call, ScriptedModel
from onceward.testing.faults import Crash
from tests.support.rig import Rig
from tests.turns.parts import QUIET, agent_of

# Random, or measured. Only whether they are set is compared, as with times.
INCIDENTAL = {"claim", "active_seconds"}


@tool(recovery="read_only")
def look(size: int = 1):
    return 'a "quoted"\nline, NUL \0, a \\n and 😀' * size


@tool
def decline():
    raise ToolError("No.")


@tool
def lose():
    raise ConnectionError


@tool
def find():
    raise ConnectionError


@tool(approval=True)
def gated():
    return {"ok": True}


find.reconciler(lambda: Done("found"))
CALLS = [Call(look)] * 6 + [
    *map(Call, (decline, lose, find, gated, "no_such_tool")),
    Call(look, size=3000),
    Call("helper", task="Help."),
]


def reply_to(request):
    """Decided by the turn's text and the step alone, so that both databases hear the same."""
    asked = next(it.text for it in reversed(request.messages) if it.role == "user")
    chance = random.Random(f"{asked} {request.step}")
    if request.step < 4 and chance.random() < 0.7:
        return chance.choices(CALLS, k=chance.choice([1, 1, 2]))
    if chance.random() < 0.1:
        raise ModelBusy("Busy.", retry_after=10_000)
    answer = Message("assistant", (Text(f"Done with {asked}"),))
    return ModelReply(message=answer, input_tokens=chance.choice([None, 7]), output_tokens=3)


HELPER = Agent("helper", model=ScriptedModel(["Helped."]))
TOOLS = [look, decline, lose, find, gated, HELPER.as_delegate()]
AGENT = Agent("a", model=ScriptedModel([reply_to] * 4), tools=TOOLS)


class Side:
    """One database, and the commits that have gone through `run_statement` on it."""

    def __init__(self, rig, *, quick, on_event):
        self.rig, self.statements = rig, 0
        self.node = rig.node(AGENT, on_event=on_event)
        for backend in (self.node.runtime.backend, rig.client._scope.backend):
            backend.database.run_statement = self._counted(backend.database.run_statement, quick)

    def _counted(self, run_statement, quick):
        def run(statement, values):
            rows = run_statement(statement, values) if quick else []
            self.statements += statement in (shortcuts.WRITE, shortcuts.WRITE_MORE) and bool(rows)
            return rows

        return run

    def play(self, number, chance):
        rig, client = self.rig, self.rig.client
        run_id, key = str(UUID(int=chance.getrandbits(128))), f"key {number}"
        waiting = sorted((it for it in client.runs() if not it.ended), key=lambda it: it.id)
        move = chance.choices(["submit", "execute", "crash", "stop"], [4, 7, 1, 1])[0]
        if move == "submit" or not waiting:
            session = f"s{chance.randrange(4)}"
            client.submit("a", run_id, key=key, session=session, run_id=run_id)
            return
        run = chance.choice(waiting)
        rig.advance(QUIET)
        with suppress(Conflict):
            if move == "stop":
                client.stop(run.id, key=key)
            elif run.held:
                client.resolve(run.id, run.held[0].id, chance.choice(["done", "abandon"]), key=key)
            elif approvals := [it for it in run.waits if it.answers]:
                chance.choice([client.approve, client.deny])(run.id, approvals[0].id, key=key)
        commits_left = chance.randrange(1, 5) if move == "crash" else 10**6

        def probe(point):
            nonlocal commits_left
            commits_left -= point.startswith("before dispatch")
            if commits_left == 0:
                raise Crash

        runtime = self.node.runtime
        runtime.backend.database.probe, runtime.leave = probe, lambda *_: None
        with suppress(Crash):
            self.node.execute(run.id)

    def tables(self):
        def plain(row):
            values = row._mapping.items()
            return [(k, v is not None if k in INCIDENTAL else _timeless(v)) for k, v in values]

        return {
            name: sorted(repr(plain(row)) for row in self.rig.rows(sa.select(table)))
            for name, table in metadata.tables.items()
        }


def _timeless(value):
    """Receipts, tracebacks and launches quote times and nonces in their text."""
    if isinstance(value, str):
        return _UNREPEATABLE.sub("*", value)
    return hasattr(value, "tzinfo") or value


_UNREPEATABLE = re.compile(
    r"\d{4}-\d\d-\d\dT[\d:.]+Z?|(?<=nonce\":\")\w+|(?<=directive_sha256\":\")\w+"
)


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.long) for n in range(2, 12))]
)
def test_both_ways_leave_every_table_alike(databases, redis_url, caplog, seed):
    with ExitStack() as stack:
        quick, general = (
            Side(
                stack.enter_context(
                    Rig(stack.enter_context(databases.borrow("postgresql")), redis_url)
                ),
                quick=quick,
                on_event=(lambda event: None) if seed % 2 else None,
            )
            for quick in (True, False)
        )
        for number in range(40):
            for side in (quick, general):
                side.play(number, random.Random(f"{seed} {number}"))
            if number % 4 == 3:
                assert quick.tables() == general.tables()
    assert quick.statements > 10 and general.statements == 0
    assert "SQLSTATE" not in caplog.text


@dataclass(frozen=True, slots=True)
class Novel(ev.EventData):
    type = "test/novel"


@pytest.mark.parametrize("novelty", [None, "event", "change", "column"])
def test_what_a_shortcut_does_not_know_goes_the_general_way(
    postgres_url, redis_url, monkeypatch, novelty
):
    with Rig(postgres_url, redis_url) as rig:
        runtime, run_id = rig.node(agent_of()).runtime, rig.submit("a")
        draft = rig.backend.read(lambda tx: runs.load(tx, run_id))
        if novelty == "event":
            draft.add(Novel())
        elif novelty == "change":
            draft.changes = replace(draft.changes, wake_in=0)
        elif novelty == "column":
            values = commits.run_values
            monkeypatch.setattr(commits, "run_values", lambda *it: values(*it) | {"novel": 1})
        draft.add(ev.TurnEnd("completed"))
        draft.changes.release = True
        assert (runtime.shortcuts.write("end", draft) is None) == bool(novelty)
        assert rig.client.get(run_id).ended != bool(novelty)


def test_a_shortcut_that_the_server_refuses_is_logged_and_the_run_goes_on(
    postgres_url, redis_url, monkeypatch, caplog
):
    monkeypatch.setattr(shortcuts, "WRITE", shortcuts.WRITE.replace("coalesce", "coalesque"))
    with Rig(postgres_url, redis_url) as rig:
        assert rig.run(agent_of("hello")).text == "hello"
    assert caplog.text.count("SQLSTATE 42883") == 1
