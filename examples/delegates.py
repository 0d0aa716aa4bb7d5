"""A lead hands two questions to researchers, which run at once, and combines their answers.

    python examples/delegates.py

That plays the whole story in one process, and a worker dies on the way. On a real worker:

    onceward dev examples/delegates.py
    onceward submit lead "Where should we meet?" --wait

It needs no API key: scripted stand-ins play the models.
"""

from onceward import Agent, Fleet, Limits, tool
from onceward.testing import Call, Harness, ScriptedModel

FORECASTS = {"Oslo": "snow", "Lisbon": "sun"}


@tool(recovery="read_only")
def forecast(city: str) -> str:
    """Tomorrow's weather in a city."""
    return f"{city}: {FORECASTS[city]}"


@tool
def book_flight(city: str) -> str:
    """Buy a ticket. The lead does not grant this."""
    return f"Booked for {city}."


def look_up(request):
    return Call(forecast, city=request.messages[0].text)


def report(request):
    return ", ".join(result.content for result in request.messages[-1].parts)


researcher = Agent(
    "researcher", model=ScriptedModel([look_up, report]), tools=[forecast, book_flight]
)
lead = Agent(
    "lead",
    model=ScriptedModel([[Call("researcher", task=city) for city in FORECASTS], report]),
    tools=[researcher.as_delegate(tools=[forecast], limits=Limits(steps=4), deadline=60)],
    parallel_tools=True,
)
fleet = Fleet([lead])


def main() -> None:
    with Harness(fleet) as harness:
        harness.crash_at("after dispatch forecast")
        run, delegates = harness.run(lead, "Where should we meet?"), harness.client.delegates
        print(f"A worker died: {harness.crashed}. The lead is {run.status}: {run.text}")
        for child in delegates.list(run.id):
            task, result = delegates.seed(child.id), delegates.result(child.id)
            print(f"  {task!r} -> {result.text!r} ({child.verdict.outcome})")
        print(f"Model requests by its children: {run.usage.descendants.requests}")


if __name__ == "__main__":
    main()
