"""The examples, on real workers that are killed inside a tool."""

import pytest

from tests.adopted.steps import calling, sent
from tests.support.cluster import Cluster, key
from tests.support.waiting import until


@pytest.mark.long
@pytest.mark.parametrize("name", ["pydantic_ai", "openai_agents", "langchain"])
def test_the_example_survives_a_kill(name, provider, postgres_url, redis_url, tmp_path):
    ledger, example = tmp_path / "ledger", f"examples/adopted/with_{name}.py"
    env = {**provider.env, "SHOP_LEDGER": str(ledger)}
    provider.script(calling("refund", order="7"), "Done.", "Yes.")
    with Cluster(postgres_url, redis_url, tmp_path, lease=2, env=env) as cluster:

        def say(text):
            return cluster.client.submit("support", text, session="chat", key=key()).run_id

        worker, run_id = cluster.worker(example), say("Refund order 7")
        until(lambda: ledger.exists() and ledger.read_text())
        worker.kill()
        cluster.worker(example)
        assert (cluster.ended(run_id).text, ledger.read_text()) == ("Done.", "7\n")
        assert (len(cluster.data(run_id, "run/takeover")), len(provider.requests)) == (1, 2)
        assert cluster.ended(say("Sure?")).text == "Yes."
        assert "Refunded order 7." in sent(provider)
