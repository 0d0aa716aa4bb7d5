"""Delegates and tickets on real worker processes."""

import pytest

from onceward.core.tickets.commands import Create, Ready, Start
from tests.support.cluster import Cluster, key
from tests.support.waiting import until
from tests.tickets.desk import contract

pytestmark = pytest.mark.first_on("postgresql")

APP = "tests.delegates.app:fleet"


@pytest.fixture(scope="module")
def one_slot(module_database_url, module_redis_url, tmp_path_factory):
    with Cluster(
        module_database_url, module_redis_url, tmp_path_factory.mktemp("fleet")
    ) as cluster:
        cluster.worker(APP, "--concurrency", 1)
        yield cluster


def check_trip(cluster, run_id, trip, children):
    run = cluster.client.wait(run_id, timeout=240)
    places = [str(number) for number in range(children)]
    assert run.text.splitlines() == [f"seen {place}" for place in places]
    assert sorted(cluster.world.entries(trip)) == sorted(places)
    verdicts = [child.verdict.outcome for child in cluster.client.delegates.list(run.id)]
    assert (verdicts, run.usage.descendants.tool_calls) == (["committed"] * children, children)


def test_one_slot_finishes_a_parent_with_several_children(one_slot):
    check_trip(one_slot, one_slot.submit("lead", "3", metadata={"trip": "short"}), "short", 3)


def test_the_deadline_holds_while_the_child_has_the_only_slot(one_slot):
    assert one_slot.run("hasty").text.startswith("child_deadline_exceeded")


def test_a_worker_in_another_process_plans_asks_and_submits(one_slot):
    client = one_slot.client
    batch = [Create("w", contract(tools=["visit"])), Ready("w"), Start("w", agent="coder")]
    made = client.tickets.apply(batch, session="s", key=key(), metadata={"trip": "errand"})
    question = until(lambda: client.tickets.get(made.ids["w"]).question)
    client.tickets.answer(made.ids["w"], question.id, "Oslo", key=key())
    one_slot.ended(made.runs["w"])
    ticket = client.tickets.get(made.ids["w"])
    assert (ticket.status, ticket.assignment.plan.revision) == ("submitted", 1)
    assert one_slot.world.entries("errand") == ["Oslo"]


@pytest.mark.timeout(300)
@pytest.mark.long
def test_a_parent_with_100_children_completes_on_two_workers(one_slot):
    second = one_slot.worker(APP, "--concurrency", 4)
    run_id = one_slot.submit("lead", "100", metadata={"trip": "wide"})
    until(lambda: len(set(one_slot.world.entries("workers wide"))) == 2)
    one_slot.world.open("both workers")
    check_trip(one_slot, run_id, "wide", 100)
    second.kill()
