"""Gates that are often closed, a budget, priorities, and tools that a function gives."""

import time
from collections import defaultdict

import sqlalchemy as sa

from onceward import Agent, Budget, Concurrency, Context, Rate, tool
from onceward.models.db.columns import now
from onceward.models.tables.gates import PASSES, QUEUE, SPEND
from onceward.testing import Call, ScriptedModel
from tests.chaos.outside import TOOL_SECONDS, ask
from tests.chaos.tools import act, find
from tests.tenants.parts import costing, owner

WEIGHT = 6
PLACES, RATE, PER = 4, 2, 2
STAMP_SECONDS = 0.25
"""An admission is stamped some statements after its gate read the clock, later under load."""


@tool(
    timeout=TOOL_SECONDS,
    gates=[Concurrency("erp", PLACES), Rate("bookings", RATE, per=PER, key=owner)],
)
def book(ctx: Context) -> str:
    began = time.time()
    try:
        return act(ctx, "book")
    finally:
        # Past its deadline, as on a frozen worker, a call no longer has its place.
        ask("note", "book", [began, min(time.time(), ctx.deadline.timestamp())])


book.reconciler(find)

ACTING = [book]
AGENTS = [
    Agent(
        "tenant",
        model=ScriptedModel([[Call(book), Call(book)], costing()]),
        tools=lambda ctx: [book],
        parallel_tools=True,
        gates=[Budget("yearly", usd=10**6, per="year", key=owner), Concurrency("model", 1000)],
    )
]


def play(turn):
    options = {"key": turn.key, "priority": turn.chance.choice(["high", "normal", "low"])}
    run = turn.finish(turn.client.submit("tenant", "go", **options).run_id)
    assert (run.text, run.usage.tool_calls) == ("done", 2), run


def audit(records, books, read):
    """A place is counted outside. A rate is counted by the journals, since it bounds admissions."""
    spans = books["notes"].get("book", [])
    for began, _ in spans:
        if (inside := sum(start <= began < end for start, end in spans)) > PLACES:
            yield f"{inside} calls were inside a gate of {PLACES}"
    times, tokens, unknown = defaultdict(list), 0, 0
    for record in (it for it in records if it.run.agent == "tenant"):
        times[record.run.owner] += [it.dispatch_by for it in record.admissions if it.name == "book"]
        tokens += sum(getattr(it.data, "input_tokens", 0) or 0 for it in record.events)
        unknown += sum(it.type == "effect/unknown" for it in record.events)
    for name, each in times.items():
        each.sort()
        for first, last in zip(each, each[RATE:], strict=False):
            if (last - first).total_seconds() < PER - STAMP_SECONDS:
                yield f"{name} had {RATE + 1} calls admitted between {first} and {last}"
    places = sa.select(sa.func.count()).where(PASSES.c.is_place, PASSES.c.until > now())
    queries = (
        places,
        sa.select(sa.func.count(QUEUE.c.run_id)),
        sa.select(sa.func.sum(SPEND.c.tokens)),
    )
    held, queued, spent = (read(lambda tx, it=it: tx.execute(it).scalar()) or 0 for it in queries)
    if held > unknown or queued:
        yield f"{held} places are taken after {unknown} unknown attempts, and {queued} calls queue"
    if spent != tokens:
        yield f"the budget counted {spent} tokens, and the journals {tokens}"
