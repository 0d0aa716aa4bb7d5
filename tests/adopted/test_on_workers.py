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


def test_a_worker_imports_before_its_first_turn_what_would_block_the_loop(
    postgres_url, redis_url, tmp_path
):
    (app := tmp_path / "app.py").write_text(_COUNTING_IMPORTS)
    with Cluster(postgres_url, redis_url, tmp_path) as cluster:
        cluster.worker(str(app))
        run = cluster.ended(cluster.client.submit("support", "go", key=key()).run_id)
        (result,) = cluster.data(run.id, "tool/result")
        assert int(result.content) < 50


_COUNTING_IMPORTS = """
import sys, threading
from onceward import Fleet, adopt
from tests.adopted.scripted import pydantic_ai

threads = []
sys.addaudithook(
    lambda event, _: event == "import" and threads.append(threading.current_thread().name)
)

def count() -> str:
    return str(threads.count("onceward-tools"))

fleet = Fleet([adopt(pydantic_ai("support", {"count": count}, [["count"]]))])
"""
