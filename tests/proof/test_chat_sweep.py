"""Every crash point of a chat's turn that is regenerated, and then edited."""

import pytest

from onceward import Agent
from onceward.testing import Call, ScriptedModel
from tests.chat.replacing import replace_last
from tests.proof.shop import Shop
from tests.proof.sweep import sweep

pytestmark = [pytest.mark.long, pytest.mark.timeout(600)]


def test_a_regenerated_and_edited_turn_makes_its_effect_once(module_database_url):
    shop = Shop()
    pay = shop.tool("reconciled", "pay")

    def unless_told(request):
        return "done before" if "pay({}) done" in request.messages[-1].text else Call(pay)

    agent = Agent("a", model=ScriptedModel([unless_told, "done"]), tools=[pay])

    def scenario(harness):
        client, run = harness.client, harness.run("a", "go", session="s")
        run = client.wait(replace_last(client._scope.backend, run))
        assert run.text == "done"
        assert client.wait(replace_last(client._scope.backend, run, "go on")).text == "done before"

    sweep([agent], scenario, module_database_url, effects=shop.effects(pay))
