"""Who gets a free slot. The test hands wake-ups to dealers, in the order that they were sent."""

from collections import Counter
from dataclasses import replace

import pytest

from onceward import InvalidCommand, workflow
from onceward.workers import dealer as dealing
from onceward.workers.dealer import Dealer
from onceward.workers.sweeper import Sweeper
from tests.support.cluster import key
from tests.support.waiting import until
from tests.turns.parts import LEASE, Act, acting, agent_of


class Shop:
    def __init__(self, rig):
        self.rig, self.served, self.wakeups = rig, [], []
        self.agent = agent_of(self._serve)
        self.node = rig.node(self.agent, replace(self.agent, name="b"))
        self.dealer = self.new_dealer()

    def _serve(self, request):
        self.served.append(request.messages[-1].text)
        return "done"

    def new_dealer(self):
        return Dealer(self.rig.backend, self.node.agents, self.node.execute)

    def send(self, owner, count=1, agent="a", **options):
        client = self.rig.client.for_owner(owner)
        for n in range(count):
            self.wakeups.append(client.submit(agent, f"{owner} {n}", key=key(), **options).run_id)

    def work(self, count=None):
        for _ in range(count or len(self.wakeups)):
            self.dealer.serve(self.wakeups.pop(0), False)
        return [text.split()[0] for text in self.served]


@pytest.fixture(autouse=True)
def always_looking(monkeypatch):
    monkeypatch.setattr(dealing, "LOOK_SECONDS", 0)


@pytest.fixture(params=["one at a time", "in hands"])
def shop(any_rig, monkeypatch, request):
    monkeypatch.setattr(dealing, "_HAND_SECONDS", 60 * (request.param == "in hands"))
    return Shop(any_rig)


def test_owners_take_turns_and_each_ones_runs_start_in_order(shop):
    shop.send("hog", 20)
    assert shop.work(2) == ["hog"] * 2
    shop.send("ann", 3)
    shop.send("zed", 3)
    assert Counter(shop.work(9)[2:]) == {"ann": 3, "hog": 3, "zed": 3}
    shop.work()
    assert [it for it in shop.served if "hog" in it] == [f"hog {n}" for n in range(20)]


def test_many_owners_are_each_served_before_any_is_served_twice(shop):
    for number in range(12):
        shop.send(f"owner{number}", 2)
    served = shop.work()
    assert len(set(served[:12])) == len(set(served[12:])) == 12


def test_one_owner_alone_is_not_dealt_to(sqlite_rig):
    shop, commits = Shop(sqlite_rig), []
    sqlite_rig.backend.database.probe = commits.append
    shop.send("hog", 5)
    assert (len(shop.work()), commits) == (5, [])


@pytest.mark.parametrize("bulk_agent", ["a", "b"])
def test_higher_priorities_go_first_and_none_is_starved(shop, bulk_agent):
    shop.send("low", 4, bulk_agent, priority="low")
    shop.send("normal", 8)
    shop.send("high", 20, priority=" High ")
    served = shop.work(20)
    assert served[:4] == ["high"] * 4
    assert Counter(served) == {"high": 15, "normal": 3, "low": 2}


def test_a_priority_never_changes_a_sessions_order(shop):
    shop.send("ann", session="chat", priority="low")
    shop.send("other", 2)
    second = shop.rig.client.for_owner("ann").submit(
        "a", "second", session="chat", priority="high", key=key()
    )
    shop.wakeups.append(second.run_id)
    assert [it for it in shop.work() if it != "other"] == ["ann", "second"]


def test_a_run_that_wakes_does_not_wait_behind_another_owners(any_rig):
    rig, woken = any_rig, []

    @workflow
    def nap(flow, who: str):
        flow.sleep(60)
        flow.step(woken.append, who)

    node, ids = rig.node(workflows=[nap]), []
    for who in ["hog"] * 8 + ["ann"]:
        ids.append(rig.client.for_owner(who).workflows.start("nap", {"who": who}, key=key()).run_id)
        node.execute(ids[-1])
    rig.advance(61)
    Sweeper(node.runtime, node.agents).sweep()
    dealer = Dealer(rig.backend, node.agents, node.execute)
    for run_id in ids[:2]:
        dealer.serve(run_id, True)
    assert sorted(woken) == ["ann", "hog"]


def test_woken_runs_join_the_line_even_while_their_queue_is_too_long_to_add_to(any_rig):
    rig, act = any_rig, Act(approval=True)
    node = rig.node(acting(act))
    node.runtime.backend.broker.depth = lambda *_, **__: 10_000
    ids = {}
    for who in ("hog", "hog", "hog", "ann"):
        client = rig.client.for_owner(who)
        node.execute(run_id := client.submit("a", "go", key=key()).run_id)
        client.approve(run_id, client.get(run_id).waits[0].id, key=key())
        ids[run_id] = who
    rig.advance(1)
    Sweeper(node.runtime, node.agents).sweep()
    Dealer(rig.backend, node.agents, node.execute).serve(next(iter(ids)), True)
    assert [it.owner for it in act.contexts] == ["ann"]


def test_a_takeover_is_not_traded_for_another_run(shop):
    lost = shop.rig.crash(shop.agent, "before dispatch")
    shop.send("ann", 2)
    shop.send("hog", 2)
    shop.rig.advance(LEASE)
    assert (shop.dealer.serve(lost, True), shop.served) == ("completed", ["go"])


def test_two_workers_are_dealt_different_runs_and_an_unused_hand_is_passed_on(rig, monkeypatch):
    monkeypatch.setattr(dealing, "_HAND_SECONDS", 60)
    monkeypatch.setattr(dealing, "_UNUSED_SECONDS", 0)
    shop = Shop(rig)
    shop.send("ann", 6)
    shop.send("hog", 6)
    shop.work(5)
    first, shop.dealer = shop.dealer, shop.new_dealer()
    shop.work(4)
    assert (len(set(shop.served)), shop.dealer._next()) == (9, None)
    first.pass_on_unused()
    assert rig.backend.broker.depth("a", urgent=True) == 3


def test_an_unknown_priority_is_refused(sqlite_rig):
    with pytest.raises(InvalidCommand, match=r"priority.*'high', 'normal' or 'low'"):
        sqlite_rig.submit("a", priority="urgent")


def test_workflows_and_schedules_have_priorities(sqlite_rig):
    client = sqlite_rig.client
    client.workflows.start("w", priority="high", key=key())
    client.schedules.put("daily", "@daily", agent="a", text="go", priority="low", key=key())
    client.schedules.trigger("daily", key=key())
    assert [it.runs for it in client.tenants.backlog()] == [1, 0, 1]


@pytest.mark.parametrize("limit", [{}, {"ONCEWARD_RUNS_PER_OWNER": "2"}])
def test_on_real_workers_a_newcomer_overtakes_a_backlog(cluster, limit):
    for _ in range(60):
        cluster.submit("napping")
    for _ in range(2):
        cluster.worker("tests.tenants.app:fleet", "--concurrency", "2", env=limit)
    ann = cluster.client.for_owner("ann")
    ann.wait(ann.submit("napping", "go", key=key()).run_id, timeout=60)
    assert cluster.client.runs(status="queued")
    cluster.world.record("hurry")
    until(lambda: len(cluster.client.runs(status="completed")) == 60)
    assert cluster.world.count("naps") == 61
