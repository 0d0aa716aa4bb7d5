"""Every crash point of a turn that fails between two effects, its retry, and a fork of it."""

import pytest

from onceward import Agent, Limits
from onceward.testing import Call, ScriptedModel
from tests.proof.shop import Shop
from tests.proof.sweep import sweep

pytestmark = [pytest.mark.long, pytest.mark.timeout(600)]


def test_a_retried_and_forked_turn_makes_each_effect_once(module_database_url):
    shop = Shop()
    pay, mail = shop.tool("reconciled", "pay"), shop.tool("reconciled", "mail")
    agent = Agent("a", model=ScriptedModel([[Call(pay), Call(mail)], "done"]), tools=[pay, mail])

    def scenario(harness):
        client = harness.client
        failed = harness.run("a", "go", session="s", limits=Limits(tool_calls=1))
        assert failed.error.code == "tool_call_limit"
        assert client.wait(client.retry(failed.id, key="again").run_id).text == "done"
        assert client.fork("s", session="t", key="fork").turns == 1

    sweep([agent], scenario, module_database_url, effects=shop.effects(pay, mail))
