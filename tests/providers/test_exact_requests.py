"""A request rebuilt from the journal is the one that the provider received."""

import asyncio
import json
from dataclasses import replace
from datetime import timedelta

import pytest

from onceward import Agent, AsyncClient, Attachment, History, InvalidCommand, NotFound
from onceward.cli import run as onceward
from onceward.service.cleanup.retention import Collector
from tests.support.provider import ALL_MODELS, KEY, MODELS, Refusal, Reply
from tests.turns.parts import KIB, Act, agent_of, stored

PNG = b"\x89PNG\r\n\x1a\n...IEND"


def rebuilt(rig, **options):
    return [
        rig.client.request(run.id, int(made.effect), attempt=made.attempt, **options)
        for run in reversed(rig.client.runs())
        for made in rig.data(run.id, "model/request")
    ]


def answer(request):
    acts = request.prompt.endswith("act") and request.transcript[-1][0] == "user"
    return Reply(calls=[("act", {"n": 1})], thinking="Hm.") if acts else Reply("ok")


@pytest.mark.parametrize("protocol", ALL_MODELS)
def test_every_request_of_an_eventful_chat_is_rebuilt_exactly(sqlite_rig, provider, protocol):
    rig, results = sqlite_rig, iter(["small", PNG, "r" * 70 * KIB])
    agent = Agent(
        "a",
        model=ALL_MODELS[protocol],
        instructions=lambda ctx: f"You serve {ctx.owner}.",
        tools=[Act(lambda _: next(results)).tool],
        model_settings={"max_tokens": 2000},
        history=History(turns=4, summary=True),
    )
    provider.script(*[answer] * 40)
    provider.window, provider.banned = 4000, "BANNED"
    note = Attachment(data=b"A note.", media_type="text/plain")
    for n, text in enumerate(["act", "act", "BANNED", "act", "x" * 7000, "y" * 9000, "bye"]):
        run = rig.run(agent, text, session="s", attachments=[note] * (n == 0))
        assert run.status == ("failed" if text == "BANNED" else "completed"), run.error
    causes = {it.cause for run in rig.client.runs() for it in rig.data(run.id, "history/window")}
    assert causes == {"moved", "summary", "overflow", "refusal"}
    received, found = [request.body for request in provider.requests], rebuilt(rig)
    assert [it.gaps for it in found] == [[]] * len(received)
    assert [it.body for it in found] == received
    assert len(provider.requests) == len(received)


def test_a_request_is_rebuilt_as_it_was_after_a_deploy_changes_the_tools(rig, provider):
    old = Agent("a", model=MODELS["chat"], tools=[Act(description="Old.", approval=True).tool])
    provider.script(*[answer] * 3)
    run = rig.run(old, "act")
    rig.client.approve(run.id, run.waits[0].id, key="ok")
    rig.resume(replace(old, tools=[Act(description="New.").tool]), run.id)
    rig.run(old)
    assert [it.body for it in rebuilt(rig)] == [request.body for request in provider.requests]
    assert stored(rig).count("Old.") == 1


@pytest.mark.parametrize("wrapped", [False, True])
def test_each_try_of_a_pydantic_fallback_model_is_a_request_in_the_journal(
    sqlite_rig, provider, wrapped
):
    from pydantic_ai.models.fallback import FallbackModel
    from pydantic_ai.models.wrapper import WrapperModel

    model = FallbackModel(MODELS["chat"], MODELS["anthropic"])
    agent = Agent("a", model=WrapperModel(model) if wrapped else model)
    provider.script(Refusal(500, "Oops"), "hi")
    run = sqlite_rig.run(agent)
    assert (run.text, run.model, run.usage.cost > 0) == ("hi", MODELS["anthropic"], True)
    found = rebuilt(sqlite_rig, agent=agent)
    assert [it.body for it in found] == [request.body for request in provider.requests]
    assert "was an object" in sqlite_rig.client.request(run.id).gaps[0]


def test_what_is_never_stored_is_named_as_a_gap_unless_the_agent_is_given(sqlite_rig, provider):
    settings = {"stop_sequences": ["END"], "extra_headers": {"x-key": KEY}}
    agent = Agent(
        "a", model=MODELS["chat"], fallback_models=[MODELS["anthropic"]], model_settings=settings
    )
    provider.script(Refusal(529, "Overloaded"), "hi")
    run = sqlite_rig.run(agent)
    assert "stop_sequences, extra_headers" in sqlite_rig.client.request(run.id).gaps[0]
    exact = sqlite_rig.client.request(run.id, agent=agent)
    assert (exact.body, exact.gaps, exact.attempt) == (provider.requests[1].body, [], 2)
    assert KEY not in stored(sqlite_rig) + json.dumps(exact.body)


def test_turns_that_retention_removed_are_named_as_a_gap(sqlite_rig):
    rig, agent = sqlite_rig, agent_of("hi")
    rig.run(agent, session="s"), rig.advance(7200)
    run = rig.run(agent, session="s")
    Collector(rig.backend, timedelta(hours=1)).collect()
    assert "Retention" in rig.client.request(run.id, agent=agent).gaps[0]


def test_a_request_that_was_never_made_or_is_anothers_is_refused(sqlite_rig):
    client, run = sqlite_rig.client, sqlite_rig.run(agent_of("hi"))
    with pytest.raises(NotFound, match="last was attempt 1 at step 1"):
        client.request(run.id, 2)
    with pytest.raises(NotFound, match="no model request"):
        client.request(sqlite_rig.submit("a"))
    with pytest.raises(NotFound):
        client.for_owner("bob").request(run.id)
    with pytest.raises(InvalidCommand, match="step"):
        client.request(run.id, "1")


def test_the_async_client_and_the_commands_give_the_same(sqlite_rig, provider, capsys):
    provider.script("hi")
    run = sqlite_rig.run(Agent("a", model=MODELS["anthropic"]))
    urls = sqlite_rig.settings.model_dump(include={"database_url", "broker_url"})

    async def read():
        async with AsyncClient("alice", **urls) as client:
            return (await client.request(run.id, 1)).body

    where = ["--database-url", urls["database_url"], "--broker-url", urls["broker_url"]]
    assert onceward(["request", run.id, "--step", "1", *where]) == 0
    assert json.loads(capsys.readouterr().out) == asyncio.run(read()) == provider.requests[0].body
    assert onceward(["usage", "--owner", "alice", "--since", "2020-01-01", *where]) == 0
    assert f"${run.usage.cost:f}" in capsys.readouterr().out
    assert onceward(["usage", "--since", "yesterday", *where]) == 2
