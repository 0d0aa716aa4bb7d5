"""A user starts a ticket. Its worker plans, asks a question, and submits. The user accepts.

    python examples/tickets.py

It needs no API key: a scripted stand-in plays the model.
"""

from onceward import Agent, Client, Context, Contract, Create, Fleet, Ready, Start, tool
from onceward.testing import Call, Harness, ScriptedModel


@tool
def edit(ctx: Context, path: str, text: str) -> str:
    """Write to a file of the workspace."""
    print(f"    [edit {ctx.metadata['ticket']['workspace']}/{path}: {text}]")
    return "Saved."


@tool
def publish() -> str:
    """Publish the site."""
    print("    [publish]")
    return "Published."


def plan(status: str) -> dict:
    return {"steps": [{"id": "price", "title": "Change the price", "status": status}]}


def do_the_work(request):
    price = request.messages[-1].parts[0].content
    return [
        Call(edit, path="prices.md", text=price),
        Call(publish),  # Refused: the contract does not list it.
        Call("update_work_plan", **plan("completed")),
        Call("submit_work", summary=f"The price is {price}.", evidence=["prices.md was saved."]),
    ]


ask = Call("ask_question", question="What is the new price?", plan=plan("blocked"))
coder = Agent("coder", model=ScriptedModel([ask, do_the_work]), tools=[edit, publish])
fleet = Fleet([coder])


def main(client: Client) -> None:
    contract = Contract(
        "Update the price",
        "The price list shows the new price.",
        constraints=["Change no other page."],
        tools=["edit"],
        user_must_accept=True,
    )
    made = client.tickets.apply(
        [Create("w", contract), Ready("w"), Start("w", agent="coder", workspace="site")],
        session="website",
        key="start",
    )
    ticket_id, run_id = made.ids["w"], made.runs["w"]

    client.wait(run_id, timeout=60)
    question = client.tickets.get(ticket_id).question
    print(f"The worker asks: {question.text}")
    client.tickets.answer(ticket_id, question.id, "12 euros", key="answer")

    client.wait(run_id, timeout=60)
    submission = client.tickets.get(ticket_id).submission
    print(f"The worker submits: {submission.summary} Evidence: {submission.evidence[0]}")
    ticket = client.tickets.accept(ticket_id, submission=submission.id, key="accept")
    print(f"The ticket is {ticket.status}.")


if __name__ == "__main__":
    with Harness(fleet) as harness:
        main(harness.client)
