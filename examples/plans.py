"""A planner proposes, a person approves, and a builder carries the plan out under a grant.

    python examples/plans.py

That plays the whole story in one process. To take the person's part yourself, on a real worker:

    onceward dev examples/plans.py
    onceward submit planner "Prepare release 2.0" --session release --wait
    onceward plans pending

It needs no API key: scripted stand-ins play the models.
"""

from onceward import Agent, Client, Fleet, Grant, Limits, Plan, tool
from onceward.testing import Call, Harness, ScriptedModel


@tool
def edit(path: str, text: str) -> str:
    """Write to a file of the project."""
    print(f"    [edit {path}: {text}]")
    return "Saved."


@tool
def publish(version: str) -> str:
    """Publish a release for all to see."""
    print(f"    [publish {version}]")
    return "Published."


def report(step: int, status: str, note: str | None = None) -> Call:
    return Call("report_step", step=step, status=status, note=note)


def plan_release(request):
    notes = "CHANGELOG" if "CHANGELOG" in request.messages[-1].text else "README"
    steps = ["Set the version to 2.0", f"Announce it in {notes}", "Publish the release"]
    return ["Here is a plan.", Call("propose_plan", title="Release 2.0", steps=steps)]


def build_release(request):
    briefing = request.messages[-1].text
    if "Step 2: done" in briefing:
        return [Call(publish, version="2.0"), report(3, "done")]
    return [
        Call(edit, path="VERSION", text="2.0"),
        report(1, "done"),
        Call(edit, path="CHANGELOG" if "CHANGELOG" in briefing else "README", text="2.0 is out"),
        report(2, "done"),
        Call(publish, version="2.0"),  # Refused, unless the grant names it.
    ]


planner = Agent("planner", model=ScriptedModel([plan_release]), planning=True)
builder = Agent(
    "builder", model=ScriptedModel([build_release, "I did what I could."]), tools=[edit, publish]
)
fleet = Fleet([planner, builder])


def outcome(client: Client, run_id: str) -> Plan:
    """Wait for the run, and show how it leaves the plan."""
    client.wait(run_id, timeout=60)
    plan = client.plans.get("planner", session="release")
    state = plan.execution or plan.proposal
    print(f"Revision {plan.revision}: {plan.proposal.title} is {state.status}.")
    if plan.execution is None:
        print(*(f"  - {text}" for text in plan.proposal.steps), sep="\n")
    else:
        print(*(f"  - {step.text}: {step.status}" for step in plan.execution.steps), sep="\n")
    return plan


def main(client: Client) -> None:
    asked = client.submit("planner", "Prepare release 2.0", session="release", key="ask")
    plan = outcome(client, asked.run_id)

    print("\nSend it back.")
    plan = client.plans.revise(
        plan.proposal.id, "Announce it in CHANGELOG.", revision=plan.revision, key="revise"
    )
    plan = outcome(client, plan.run_id)

    print("\nApprove it, but grant only edit.")
    grant = Grant(agent="builder", tools=["edit"], limits=Limits(steps=10))
    plan = client.plans.approve(plan.proposal.id, revision=plan.revision, key="ok", grant=grant)
    plan = outcome(client, plan.run_id)

    print("\nResume it, and grant publish.")
    grant = Grant(agent="builder", tools=["publish"])
    plan = client.plans.resume(plan.execution.id, revision=plan.revision, key="go", grant=grant)
    outcome(client, plan.run_id)


if __name__ == "__main__":
    with Harness(fleet) as harness:
        main(harness.client)
