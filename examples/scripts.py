"""A script sends invoices, loses its worker in the middle, and sends none of them twice.

    python examples/scripts.py

That plays the whole story in one process. It needs no API key, since a script has no model.
`onceward dev examples/scripts.py` serves the same tool from a real worker.
"""

from onceward import Context, Done, Fleet, NotDone, Script, ScriptError, tool
from onceward.testing import Harness

SOURCE = """
def main(ctx, inputs):
    ctx.checkpoint("begun", ctx.state or 0)
    for sent in range(ctx.state, len(inputs)):
        ctx.call("send_invoice", to=inputs[sent])
        ctx.checkpoint("sent", sent + 1)
    return f"{len(inputs)} invoices are out."
"""

outbox: dict[str, str] = {}


@tool
def send_invoice(ctx: Context, to: str) -> str:
    """Email an invoice."""
    outbox[ctx.effect_key] = to
    print(f"    [invoice to {to}]")
    return "Sent."


@send_invoice.reconciler
def find_invoice(ctx: Context) -> Done | NotDone:
    return Done("Sent.") if ctx.effect_key in outbox else NotDone()


fleet = Fleet([], script_tools=[send_invoice])


def main(harness: Harness) -> None:
    scripts = harness.client.scripts
    for restart, customers in (("checkpoint", ["ann", "bob"]), ("replay", ["cem", "dia"])):
        print(f"restart={restart!r}: the worker dies just after the first invoice.")
        harness.crash_at("after dispatch send_invoice")
        script = Script(
            SOURCE, inputs=customers, target="books", permissions=["send_invoice"], restart=restart
        )
        script_id = scripts.start(script, key=restart).script_id
        if error := scripts.wait(script_id, timeout=60).error:
            print(f"  It failed with {error.code}.")
            try:
                scripts.resume(script_id, key="resume")
            except ScriptError as refusal:
                print(f"  Resuming is {refusal.code}: action {refusal.action} is in the way.")
                print("  An operator finds one invoice sent, and gives that as the state.")
                scripts.resume(script_id, key="resume", state=1, by="operator")
            scripts.wait(script_id, timeout=60)
        print(f"  {scripts.result(script_id)}")
    print("Invoiced:", *outbox.values())


if __name__ == "__main__":
    with Harness(fleet) as harness:
        main(harness)
