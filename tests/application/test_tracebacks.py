"""A developer can find their own bug. The model and a browser user learn nothing of the code."""

import asyncio
import logging

import pytest

from onceward import tool
from onceward.models.engine import notes
from onceward.models.tables.engine import RUNS
from onceward.testing import Call
from tests.console.visiting import visit
from tests.turns.parts import Act, acting, agent_of, count


def innermost():
    raise ValueError("<b>" + "terces"[::-1] + " at https://pay.example/v1?api_key=" + "cba"[::-1])


def helper(*_):
    return innermost()


def noted(rig, run_id):
    return rig.backend.read(lambda tx: notes.of_run(tx, run_id))


def with_reconciler():
    act = Act(OSError())
    act.tool.reconciler(lambda: helper())
    return acting(act)


AGENTS = {
    "tool act": lambda: acting(Act(helper)),
    "tool read": lambda: agent_of(
        Call("read"), "done", tools=[Act(helper, name="read", recovery="read_only").tool]
    ),
    "reconciler of tool act": with_reconciler,
    "approval predicate of tool act": lambda: acting(Act(approval=lambda: helper())),
    "instructions function of agent 'a'": lambda: agent_of("done", instructions=helper),
}


@pytest.mark.parametrize("subject", AGENTS)
def test_the_frames_are_in_the_log_and_the_console_and_not_in_the_journal(any_rig, caplog, subject):
    rig = any_rig
    with caplog.at_level(logging.DEBUG, "onceward"):
        run = rig.run(AGENTS[subject]())
    note = noted(rig, run.id)[-1]
    assert note.subject == subject and "onceward/tasks" not in note.text
    page = visit(rig.backend).get(f"/runs/{run.id}").text
    assert all("in innermost" in text and "in helper" in text for text in (page, caplog.text))
    assert "&lt;b&gt;secret" in page and "secret" not in caplog.text and "api_key=abc" not in page
    assert "innermost" not in repr((run, rig.client.events(run.id)))


def test_a_timeout_says_where_the_tool_was(any_rig, gate):
    @tool(timeout=0.3)
    def waits():
        gate.wait(60)

    @tool(timeout=0.3)
    async def sleeps():
        await asyncio.sleep(60)

    for each, line in ((waits, "gate.wait(60)"), (sleeps, "await asyncio.sleep(60)")):
        run = any_rig.run(agent_of(Call(each), tools=[each]))
        assert line in noted(any_rig, run.id)[0].text


def test_notes_go_with_their_run_whoever_deletes_it(rig):
    rig.run(AGENTS["tool read"]())
    assert count(rig, notes.NOTES) == 1
    rig.write(RUNS.delete())
    assert count(rig, notes.NOTES) == 0
