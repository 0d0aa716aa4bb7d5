"""`ask_user` and `ctx.progress`."""

import threading

import pytest

from onceward import Context, InvalidCommand, ask_user, tool, workflow
from onceward.tasks.engine.reports import BURST
from onceward.testing import Call, Harness
from tests.console.visiting import visit
from tests.support.cluster import key
from tests.turns.parts import agent_of


def asking(tool=ask_user, **arguments):
    return agent_of(Call("ask_user", question="Which?", **arguments), "done", tools=[tool])


def test_the_answer_must_be_a_choice_however_it_is_typed(any_rig):
    rig, agent = any_rig, asking(choices=["Red", "Dark <blue>"])
    run = rig.run(agent)
    assert run.needs_person
    assert 'value="Dark &lt;blue&gt;"' in visit(rig.backend).get("/").text
    with pytest.raises(InvalidCommand, match=r"one of.*Red"):
        rig.client.answer(run.id, run.waits[0].id, "green", key=key())
    rig.client.answer(run.id, run.waits[0].id, " dark  <BLUE>", key=key())
    assert rig.resume(agent, run.id).text == "done"
    assert rig.data(run.id, "tool/result")[0].content == "Dark <blue>"


@pytest.mark.parametrize(
    "agent", [asking(expires_in=60), asking(ask_user.within(60), expires_in=10**6)]
)
def test_the_model_is_told_when_nobody_answers(sqlite_rig, agent):
    run = sqlite_rig.resume(agent, sqlite_rig.run(agent).id, after=61)
    (result,) = sqlite_rig.data(run.id, "tool/result")
    assert (run.text, result.code) == ("done", "question_expired")


def test_a_workflow_asks():
    @workflow
    def survey(flow):
        return flow.call(ask_user, "How many?")

    with Harness(survey) as harness:
        run = harness.run(survey)
        harness.client.answer(run.id, run.waits[0].id, {"count": 3}, key=key())
        assert harness.client.wait(run.id).output == {"count": 3}


def test_progress_reaches_the_stream_while_the_tool_runs_and_is_thinned(any_rig):
    heard = threading.Event()

    @tool
    def export(ctx: Context) -> str:
        for number in range(10_000):
            ctx.progress(f"Row {number}")
        assert heard.wait(60)
        return "Exported."

    rig, agent, reports = any_rig, agent_of(Call(export), "done", tools=[export]), []
    run_id = rig.submit(agent)
    rig.in_background(rig.resume, agent, run_id)
    for item in rig.client.stream(run_id, timeout=60):
        if item.type == "tool/progress":
            reports.append(item.data.text)
            if item.data.text == "Row 9999":
                heard.set()
    assert (reports[0], reports[-1], len(reports) < BURST + 20) == ("Row 0", "Row 9999", True)
    assert "Row" not in str(agent.model.requests[-1].messages)
