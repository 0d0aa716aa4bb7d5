"""What holds for an adopted agent, whichever its framework."""

import asyncio
import json
import threading
from dataclasses import dataclass

import pytest
from pydantic import BaseModel

from onceward import (
    Agent,
    Attachment,
    ConfigurationError,
    Context,
    Done,
    History,
    InvalidCommand,
    Limits,
    NotDone,
    Policy,
    ToolError,
    adopt,
    current_context,
    tool,
    workflow,
)
from onceward.testing import Call, Harness, ScriptedModel
from tests.adopted.steps import sent
from tests.support.cluster import key
from tests.support.provider import Refusal, Reply
from tests.support.waiting import until

REFUND = Reply(calls=[("refund", {"order": "7"})])


class Bank:
    def __init__(self, fails=None):
        self.paid = paid = []

        def refund(order: str, cents: int = 5) -> str:
            paid.append((order, cents, current_context().effect_key))
            if fails:
                fails()
            return f"refunded {order}"

        self.refund = refund

    def find(self, ctx: Context, order, cents):
        return Done("found") if (order, cents, ctx.effect_key) in self.paid else NotDone()


def test_a_turn_has_its_text_usage_and_transcript_and_the_next_sees_it(any_kit, provider, serve):
    bank = Bank()
    harness = serve(any_kit.agent(bank.refund))
    provider.script(REFUND, Reply(["It is ", "done."]), "Yes.")
    run = harness.run("support", "Refund order 7", session="chat")
    assert (run.text, run.output, run.finish_reason) == ("It is done.", None, "stop"), run.error
    usage = run.usage
    assert (usage.requests, usage.tool_calls, usage.input_tokens, usage.cost > 0) == (
        2,
        1,
        22,
        True,
    )
    said = [(it.role, it.text) for it in harness.client.transcript("chat")]
    assert said == [
        ("user", "Refund order 7"),
        ("assistant", ""),
        ("tool", ""),
        ("assistant", run.text),
    ]

    assert harness.run("support", "Sure?", session="chat").text == "Yes."
    for part in ("Be brief.", "Refund order 7", "refunded 7", "It is done.", "Sure?"):
        assert sent(provider).count(part) == 1, part
    assert len(bank.paid) == 1
    with pytest.raises(InvalidCommand, match="cannot be rebuilt"):
        harness.client.request(run.id)


@pytest.mark.parametrize("point", ["before", "after"])
def test_a_crash_repeats_neither_the_effect_nor_a_recorded_request(kit, provider, serve, point):
    bank = Bank()
    harness = serve(kit.agent(bank.refund), tools={"refund": Policy(reconciler=bank.find)})
    provider.script(REFUND, "Done.")
    harness.crash_at(f"{point} dispatch refund")
    assert (harness.run("support", "go").text, harness.crashed) == ("Done.", True)
    assert (len(bank.paid), len(provider.requests)) == (1, 2)
    assert ("found" if point == "after" else "refunded 7") in sent(provider)


class Receipt(BaseModel):
    number: int


def hang_up():
    raise ConnectionError("The gateway hung up.")


def time_out():
    raise TimeoutError


@pytest.mark.parametrize("fails", [hang_up, time_out, lambda: Receipt(number="?")], ids=list("abc"))
def test_an_exception_is_an_unknown_outcome_and_the_model_is_not_told(kit, provider, serve, fails):
    bank = Bank(fails)
    harness = serve(kit.agent(bank.refund))
    provider.script(REFUND, "Done.")
    run = harness.run("support", "go")
    (held,) = run.held
    assert (held.tool, held.arguments, held.effect_key) == (
        "refund",
        {"order": "7"},
        bank.paid[0][2],
    )
    assert len(provider.requests) == 1
    harness.client.resolve(run.id, held.id, "done", result="by hand", key=key())
    assert (harness.client.wait(run.id).text, len(bank.paid)) == ("Done.", 1)
    assert "by hand" in sent(provider)


def test_an_abandoned_call_is_not_made_again(kit, provider, serve):
    bank = Bank(hang_up)
    harness = serve(kit.agent(bank.refund))
    provider.script(REFUND, REFUND, "Sorry.")
    run = harness.run("support", "go")
    harness.client.resolve(run.id, run.held[0].id, "abandon", key=key())
    assert (harness.client.wait(run.id).text, len(bank.paid)) == ("Sorry.", 1)


def decline():
    raise ToolError("No such order.")


@pytest.mark.parametrize(
    ("fails", "policy", "told"),
    [
        (decline, Policy(), "No such order."),
        (hang_up, Policy(fails_with=ConnectionError), "The gateway hung up."),
        (hang_up, Policy(recovery="read_only"), "The gateway hung up."),
    ],
)
def test_a_failure_that_did_nothing_is_told_to_the_model(kit, provider, serve, fails, policy, told):
    provider.script(REFUND, "It failed.")
    run = serve(kit.agent(Bank(fails).refund), tools={"refund": policy}).run("support", "go")
    assert (run.text, told in sent(provider)) == ("It failed.", True)


def test_a_policys_timeout_is_an_unknown_outcome(kit, provider, serve):
    async def refund(order: str) -> str:
        await asyncio.sleep(30)

    provider.script(REFUND)
    run = serve(kit.agent(refund), tools={"refund": Policy(timeout=0.1)}).run("support", "go")
    assert "timed out" in run.held[0].message


@pytest.mark.parametrize("decision", ["approve", "deny"])
@pytest.mark.parametrize("asker", ["framework", "policy"])
def test_the_frameworks_approval_and_a_policys_are_our_wait(kit, provider, serve, asker, decision):
    bank = Bank()
    if asker == "framework":
        harness = serve(kit.agent(bank.refund, gated=[bank.refund]))
    else:
        policy = Policy(approval=lambda cents: cents > 4)
        harness = serve(kit.agent(bank.refund), tools={"refund": policy})
    provider.script(REFUND, "Done.")
    run = harness.run("support", "go")
    (wait,) = run.waits
    assert (wait.data, bank.paid) == ({"tool": "refund", "arguments": {"order": "7"}}, [])
    getattr(harness.client, decision)(run.id, wait.id, key=key(), reason="Because.")
    assert harness.client.wait(run.id).text == "Done."
    assert (len(bank.paid), len(provider.requests)) == (decision == "approve", 2)
    assert ("Because." in sent(provider)) == (decision == "deny")


@dataclass
class Deps:
    user: str
    seat: str = "none"


def test_dependencies_reach_instructions_and_tools_and_assignments_survive_a_replay(
    kit, provider, serve
):
    def choose(deps, seat: str) -> str:
        deps.seat = seat
        return "chosen"

    def book(deps) -> str:
        return f"{deps.user} sits in {deps.seat}"

    agent = kit.agent(choose, book, instructions=lambda deps: f"Serve {deps.user}.")
    harness = serve(agent, deps=lambda ctx: Deps(ctx.owner), tools={"book": Policy(approval=True)})
    provider.script(Reply(calls=[("choose", {"seat": "3A"})]), Reply(calls=[("book", {})]), "Done.")
    run = harness.run("support", "go")
    harness.client.approve(run.id, run.waits[0].id, key=key())
    assert harness.client.wait(run.id).text == "Done."
    assert ("Serve tester." in sent(provider), "tester sits in 3A" in sent(provider)) == (
        True,
        True,
    )


def test_the_calls_of_one_reply_run_at_once_each_with_its_own_key(kit, provider, serve):
    together, keys = threading.Barrier(3, timeout=30), set()

    def meet(who: int) -> str:
        together.wait()
        keys.add(current_context().effect_key)
        return f"met {who}"

    provider.script(Reply(calls=[("meet", {"who": n}) for n in (1, 1, 2)]), "Done.")
    assert (serve(kit.agent(meet)).run("support", "go").text, len(keys)) == ("Done.", 3)


def test_a_call_that_is_invalid_or_of_no_tool_is_answered_and_kept_in_the_history(
    kit, provider, serve
):
    bank = Bank()
    harness = serve(kit.agent(bank.refund))
    provider.script(Reply(calls=[("refund", {"cents": "?"}), ("nothing", {})]), "Sorry.", "Yes.")
    assert harness.run("support", "go", session="s").text == "Sorry."
    assert (harness.run("support", "Well?", session="s").text, bank.paid) == ("Yes.", [])
    assert "No result was recorded" not in sent(provider)


@pytest.mark.parametrize("arguments", [{"order": "7"}, '{"order": "7'], ids=["whole", "broken"])
def test_a_call_that_was_cut_off_is_not_made(any_kit, provider, serve, arguments):
    bank = Bank()
    provider.script(Reply(calls=[("refund", arguments)], finish="length"), "Sorry.")
    run = serve(any_kit.agent(bank.refund)).run("support", "go")
    assert (run.text, bank.paid) == ("Sorry.", []), run.error


def test_a_stream_that_just_stops_is_asked_for_again(any_kit, provider, serve):
    provider.script(Reply(["Half", " of it"], cut="close"), "All of it.")
    run = serve(any_kit.agent()).run("support", "go")
    assert (run.text, run.usage.lost_requests) == ("All of it.", 1)


def test_a_busy_provider_is_waited_for_and_a_refusal_fails_the_run(any_kit, provider, serve):
    harness = serve(any_kit.agent())
    provider.script(
        Refusal(429, "Slow down", headers={"Retry-After": "40"}), "Done.", Refusal(401, "Bad key")
    )
    run = harness.run("support", "go")
    waits = [it.data.seconds for it in harness.client.events(run.id) if it.type == "wait/start"]
    assert (run.text, waits, len(provider.requests)) == ("Done.", [40], 2)
    assert harness.run("support", "go").error.code == "provider_refused"


def test_a_history_that_overflows_is_shortened(kit, provider, serve):
    harness = serve(kit.agent())
    provider.script(*["Noted."] * 5)
    for number in range(4):
        harness.run("support", f"note-{number} " + "x" * 4000, session="s")
    provider.window = 3000
    assert harness.run("support", "last", session="s").text == "Noted."
    assert "note-0" not in sent(provider)


def test_old_turns_are_summed_up_first(kit, provider, serve):
    # A process keeps one client for a model's name, and each test has a server of its own.
    history = History(turns=2, summary=True, summary_model=f"openai-chat:{key()}")
    harness = serve(kit.agent(), history=history)
    provider.script(*["The gist."] * 12)
    runs = [harness.run("support", f"note-{number}", session="s") for number in range(5)]
    assert {run.text for run in runs} == {"The gist."}
    assert sum(run.usage.requests for run in runs) > 5


def test_an_attachment_reaches_the_model(any_kit, provider, serve):
    files = [
        Attachment(data=b"\x89PNG\r\n\x1a\n", media_type="image/png"),
        Attachment(data=b"a note", media_type="text/plain"),
    ]
    provider.script("Seen.")
    assert serve(any_kit.agent()).run("support", "Look", attachments=files).text == "Seen."
    assert ("iVBORw0KGgo" in sent(provider), "a note" in sent(provider)) == (True, True)


def test_a_large_result_spills_and_the_model_can_read_it(kit, provider, serve):
    def export() -> str:
        return "a" * 100_000 + "THE END"

    harness = serve(kit.agent(export), tools={"export": Policy()}, extra_tools=[pause])
    provider.script(Reply(calls=[("export", {})]), Reply(calls=[("pause", {})]))
    run = harness.run("support", "go")
    assert run.status == "waiting", run.error
    assert ("read_artifact" in sent(provider, 0), len(sent(provider)) < 10_000) == (False, True)
    read = {"artifact_id": run.artifacts[0].id, "offset": 100_000}
    provider.script(Reply(calls=[("read_artifact", read)]), "Read.")
    harness.client.approve(run.id, run.waits[0].id, key=key())
    assert (harness.client.wait(run.id).text, "THE END" in sent(provider)) == ("Read.", True)


@tool(approval=True)
def pause() -> str:
    return "Go on."


def test_limits_are_ours(kit, provider, serve):
    bank = Bank()
    provider.script(*[REFUND] * 60)
    run = serve(kit.agent(bank.refund)).run("support", "go", limits=Limits(steps=55))
    assert (run.error.code, len(bank.paid)) == ("step_limit", 55)


def test_text_streams_and_a_stop_keeps_what_there_is_of_it(kit, provider, sqlite_rig):
    rig, agent = sqlite_rig, adopt(kit.agent())
    provider.script(Reply(["So far"], hang=True))
    run_id, node = rig.submit(agent), rig.node(agent)
    running = rig.in_background(node.execute, run_id)
    deltas = (it for it in rig.client.stream(run_id, timeout=60) if it.type == "text/delta")
    assert next(deltas).data.text == "So far"
    rig.stop(run_id)
    node.runtime.request_reload(run_id)
    assert (running.result(), rig.client.get(run_id).text) == ("cancelled", "So far")


def test_a_stop_lets_a_running_tool_finish_and_admits_no_more(kit, provider, sqlite_rig):
    rig, stopped = sqlite_rig, threading.Event()
    bank = Bank(lambda: stopped.wait(30))
    agent = adopt(kit.agent(bank.refund))
    provider.script(REFUND)
    run_id, node = rig.submit(agent), rig.node(agent)
    running = rig.in_background(node.execute, run_id)
    until(lambda: bank.paid)
    rig.stop(run_id)
    node.runtime.request_reload(run_id)
    until(lambda: all(it.stopping.is_set() for it in node.runtime.executions.values()))
    stopped.set()
    assert running.result() == "cancelled"
    assert ([it.status for it in rig.data(run_id, "tool/result")], len(provider.requests)) == (
        ["ok"],
        1,
    )


def test_it_is_a_delegate_and_a_workflows_child_with_its_typed_output(kit, provider):
    support = adopt(kit.agent(output=Receipt))
    script = [Call("support", task="go"), lambda asked: asked.messages[-1].parts[0].content]
    lead = Agent("lead", model=ScriptedModel(script), tools=[support.as_delegate()])

    @workflow
    def parent(flow):
        return flow.child(support, "go")

    provider.script(*['{"number": 4}'] * 3)
    with Harness([lead, parent]) as harness:
        assert harness.run(support, "go").output == {"number": 4}
        assert json.loads(harness.run(lead, "go").text) == {"number": 4}
        assert harness.run(parent).output == {"number": 4}


def test_the_agent_still_runs_by_itself(kit, provider, serve):
    def refund(order: str) -> str:
        with pytest.raises(ConfigurationError):
            current_context()
        return "alone"

    agent = kit.agent(refund)
    serve(agent, tools={"refund": Policy(approval=True)})
    provider.script(REFUND, "Done.")
    assert (asyncio.run(kit.alone(agent, "go")), "alone" in sent(provider)) == ("Done.", True)


def test_a_run_is_left_by_a_worker_whose_agent_has_another_loop(kit, provider, sqlite_rig):
    bank = Bank()
    adopted = adopt(kit.agent(bank.refund, gated=[bank.refund]))
    provider.script(REFUND, "Done.")
    run = sqlite_rig.run(adopted)
    sqlite_rig.client.approve(run.id, run.waits[0].id, key=key())
    left = sqlite_rig.resume(Agent("support", model=ScriptedModel(["Wrong."])), run.id)
    assert "of the framework that began it" in left.waits[0].summary
    assert sqlite_rig.resume(adopted, run.id).text == "Done."


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (
            {"tools": {"refnd": Policy()}},
            "policy for 'refnd', but no such tool. Did you mean 'refund'",
        ),
        ({"tools": {"refund": Policy(reconciler=lambda amount: None)}}, "'amount' is not among"),
        ({"tools": {"refund": Policy(recovery="retry")}}, "policy of tool 'refund': recovery must"),
        ({"tools": {"refund": "read_only"}}, "maps each name to a Policy"),
        ({"tools": [Policy()]}, "policies by name"),
        ({"history": History(summary=True)}, "summary_model"),
    ],
)
def test_a_policy_that_cannot_work_is_refused_at_once(kit, options, said):
    with pytest.raises(ConfigurationError, match=said):
        adopt(kit.agent(Bank().refund), **options)


def test_what_is_no_agent_is_refused():
    with pytest.raises(ConfigurationError, match="not an object of type str"):
        adopt("gpt-4o")
