"""`around_tool` and `on_event`."""

import threading
from contextlib import contextmanager, suppress

import pytest

from onceward import ConfigurationError, Done, Fleet
from onceward.testing import Call
from tests.support.cluster import key
from tests.turns.parts import Act, agent_of, results


def execute(rig, act, **hooks):
    agent = agent_of(Call("act"), "done", tools=[act.tool])
    node, run_id = rig.node(agent, **hooks), rig.submit(agent)
    node.execute(run_id)
    return node, rig.client.get(run_id)


def test_around_tool_wraps_the_tool_and_its_reconciler_on_their_own_threads(any_rig):
    local, seen = threading.local(), []

    @contextmanager
    def around(ctx):
        local.owner = ctx.owner
        try:
            yield
        finally:
            seen.append(vars(local).pop("owner"))

    act = Act(lambda _: seen.append(local.owner) or 1 / 0)
    act.tool.reconciler(lambda: Done(local.owner))
    _, run = execute(any_rig, act, around_tool=around)
    assert (results(any_rig, run.id)[0].content, seen) == ("alice", ["alice"] * 3)


def test_around_tool_cannot_turn_an_unknown_outcome_into_a_known_one(any_rig):
    _, run = execute(any_rig, Act(OSError()), around_tool=lambda _: suppress(OSError))
    assert run.status == "reconciling"


def test_a_hook_that_raises_before_the_tool_fails_it_and_one_that_raises_after_holds(any_rig):
    @contextmanager
    def commit_fails(_):
        yield
        raise OSError

    act = Act()
    _, run = execute(any_rig, act, around_tool=lambda _: 1 / 0)
    assert (results(any_rig, run.id)[0].code, act.calls) == ("tool_not_run", [])
    _, run = execute(any_rig, act, around_tool=commit_fails)
    assert (run.status, act.calls) == ("reconciling", [0])


def test_on_event_hears_of_each_wait_hold_and_ending(rig):
    heard = []
    node, run = execute(rig, Act(OSError(), approval=True), on_event=heard.append)
    rig.client.approve(run.id, run.waits[0].id, key=key())
    node.execute(run.id)
    rig.client.resolve(run.id, "1.0@1", "abandon", key=key())
    node.execute(run.id)
    stopped = rig.submit("a")
    rig.stop(stopped)
    for _ in range(3):
        rig.do_chores(node)
    assert [(event.run_id, event.type) for event in heard] == [
        (run.id, "wait/start"),
        (run.id, "run/held"),
        (run.id, "turn/end"),
        (stopped, "turn/end"),
    ]


def test_an_event_whose_hook_raises_is_delivered_again_and_the_run_is_unharmed(rig):
    heard = []

    def flaky(event):
        heard.append(event)
        if len(heard) == 1:
            raise OSError

    node, run = execute(rig, Act(), on_event=flaky)
    with pytest.raises(OSError):
        rig.do_chores(node)
    rig.do_chores(node)
    assert (run.status, heard, rig.do_chores(node)) == ("completed", [heard[0]] * 2, [])


@pytest.mark.parametrize("hook", ["on_start", "on_event", "around_tool"])
def test_a_hook_that_could_never_run_is_refused_by_name(hook):
    with pytest.raises(ConfigurationError, match=hook):
        Fleet([], **{hook: "text"})
