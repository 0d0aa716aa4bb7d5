"""Scripts under both policies that resume, competing for a few targets."""

from onceward import Script
from tests.chaos.tools import email, look, refund, ship, wire

WEIGHT = 1
AGENTS = ()
SCRIPT_TOOLS = (email, look, refund, ship, wire)
MAY_FAIL_WITH = ("runtime_lost",)
TARGETS = 16

SOURCE = """
def main(ctx, inputs):
    ctx.checkpoint("begun", ctx.state or 0)
    for done in range(ctx.state, len(inputs)):
        ctx.call(inputs[done])
        if done % 2:
            ctx.checkpoint("pair", done + 1)
    return "All done."
"""


def play(turn):
    scripts, steps = turn.client.scripts, [it.name for it in turn.chance.sample(SCRIPT_TOOLS, 3)]
    script = Script(
        SOURCE,
        inputs=steps,
        permissions=steps,
        target=f"device-{turn.chance.randrange(TARGETS)}",
        restart=turn.chance.choice(["checkpoint", "replay"]),
    )
    receipt = scripts.start(script, key=turn.key)
    run_id = receipt.run_id
    while turn.finish(run_id).status != "completed":
        status = scripts.status(receipt.script_id)
        if status.run_id != run_id:
            run_id = status.runs[status.runs.index(run_id) + 1]
        elif status.checkpoint is None:
            assert status.action == 0, status
            return
        else:
            state = None if status.resumable else len(_done(turn, status))
            run_id = scripts.resume(status.script_id, key=f"resume-{run_id}", state=state).run_id
    # Each run has effect keys of its own, so a repeat across runs shows only here.
    assert _done(turn, scripts.status(receipt.script_id)) == steps
    assert scripts.result(receipt.script_id) == "All done."


def _done(turn, status):
    events = [event for run_id in status.runs for event in turn.client.events(run_id)]
    results = [event.data for event in events if event.type == "tool/result"]
    return [it.tool for it in results if it.status == "ok" and it.effect != "0.0"]
