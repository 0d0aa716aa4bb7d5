"""Children and supervisors whose models are named, through the real SDKs."""

import pytest

from onceward import Agent
from tests.delegates.family import Family
from tests.support.provider import MODELS, Refusal, Reply
from tests.tickets.desk import SUBMIT, starting


def test_a_child_inherits_a_named_model_and_reports_the_providers_refusal(sqlite_rig, provider):
    delegate = Agent("helper", model=MODELS["anthropic"]).as_delegate(inherit_model=True)
    provider.script(
        Reply(calls=[("helper", {"task": "read it all"})]),
        Refusal(400, "Too many tokens.", code="context_length_exceeded"),
        "It was too long.",
    )
    family = Family(sqlite_rig, Agent("lead", model=MODELS["chat"], tools=[delegate])).finish()
    assert family.child.launch.directive.route.name == MODELS["chat"]
    assert [request.protocol for request in provider.requests] == ["chat"] * 3
    assert family.told.code == "provider_context_budget_exhausted"


@pytest.mark.parametrize("name", MODELS.values())
def test_the_ticket_tools_pass_through_each_sdk(sqlite_rig, provider, name):
    provider.script(Reply(calls=[(SUBMIT.tool, SUBMIT.arguments)]), when='"contract"')
    provider.script(
        Reply(calls=[(starting().tool, starting().arguments)]), "Started.", when="begin"
    )
    boss = Agent("boss", model=name, supervises=[Agent("coder", model=name)])
    family = Family(sqlite_rig, boss, text="begin", session="s").finish()
    assert sqlite_rig.client.tickets.list("s")[0].status == "submitted"
    assert family.child.package.usage.input_tokens == 11
