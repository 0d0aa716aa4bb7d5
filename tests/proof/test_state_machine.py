"""Competing workers, expiry, Stops and operators in any order, on the real transactions."""

import os
from collections import Counter
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from onceward import (
    Client,
    Conflict,
    Context,
    Done,
    Fleet,
    IdempotencyConflict,
    NotDone,
    NotFound,
    tool,
)
from onceward.core import clock
from onceward.core.engine.runs import derived_id
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.core.limits import INLINE_RESULT_BYTES
from onceward.models import simulation
from onceward.tasks.handlers import TaskHandlers
from onceward.testing.local_broker import LocalBroker
from onceward.testing.promises import broken_promises, read_records
from onceward.workers.heartbeat import Heartbeat
from onceward.workers.sweeper import Sweeper
from tests.proof.blind import retry_blindly
from tests.proof.shop import agent_calling
from tests.proof.stepping import SteppedWorker, pause

HISTORIES = int(os.environ.get("PROOF_EXAMPLES", 500))

# So long that the real time that a test takes counts for nothing.
LEASE, TIMEOUT = 1000, 3000
PAST_LEASE, PAST_QUIET = LEASE + 100, TIMEOUT + 2 * LEASE
LARGE = "é" * INLINE_RESULT_BYTES
OTHER = {"alice": "bob", "bob": "alice"}

agents = st.sampled_from(["reconciled", "unreconciled", "idempotent", "spilling"])
keys = st.sampled_from("abcd")
picks = st.integers(0, 5)


class Outside:
    """A request is in flight until it lands, which is by its timeout at the latest."""

    def __init__(self):
        self.now = 0
        self.clear()

    def clear(self):
        self.requests, self.effects, self.in_flight = Counter(), Counter(), []

    def land(self, wanted):
        for request in [request for request in self.in_flight if wanted(request)]:
            self.in_flight.remove(request)
            key, _, deduplicate = request
            self.effects[key] = 1 if deduplicate else self.effects[key] + 1

    def agent(self, name, result="done", recovery="reconcile", reconciled=True):
        @tool(recovery=recovery, timeout=TIMEOUT)
        def act(ctx: Context) -> str:
            request = (ctx.effect_key, self.now + TIMEOUT, recovery == "idempotent")
            self.requests[ctx.effect_key] += 1
            self.in_flight.append(request)
            if pause("in the tool"):
                raise ConnectionError
            self.land(lambda other: other is request)
            return result

        def look_up(ctx: Context):
            landed = self.effects[ctx.effect_key]
            pause("in the reconciler")
            return Done(result) if landed else NotDone()

        if reconciled:
            act.reconciler(look_up)
        return agent_calling(act, name=name)


class Promises(RuleBasedStateMachine):
    def __init__(self, client, outside):
        super().__init__()
        self.client, self.outside, self.backend = client, outside, client._scope.backend
        self.fleet = Fleet(
            [
                outside.agent("reconciled"),
                outside.agent("unreconciled", reconciled=False),
                outside.agent("idempotent", recovery="idempotent", reconciled=False),
                outside.agent("spilling", LARGE),
            ]
        )
        self.node = TaskHandlers(self.fleet, self.backend, "chores")
        self.backend.commit("wipe", simulation.wipe)
        self.wakeups = self.backend.broker.wakeups
        self.wakeups.clear()
        outside.clear()
        self.workers, self.numbers = [], count()
        self.owners = {}
        self.commands = {}
        """By owner and key, the content and the receipt."""
        self.admitted_at_stop = {}
        self.journals = {}
        self.sound = False

    @initialize(agent=agents, steps=st.sampled_from([6, 5, 4, 0, 7, 2]))
    def begin(self, agent, steps):
        """Most histories start with a worker somewhere around its tool."""
        self.submit("alice", "a", agent, "queue")
        self.deliver(0, steps)

    @rule(
        owner=st.sampled_from(list(OTHER)),
        key=keys,
        agent=agents,
        if_busy=st.sampled_from(["queue", "reject", "interrupt"]),
    )
    def submit(self, owner, key, agent, if_busy):
        def send(client):
            return client.submit(agent, "go", key=key, session="s", if_busy=if_busy)

        if receipt := self._command(owner, key, (agent, if_busy), send):
            self.owners[receipt.run_id] = owner

    @rule(pick=picks, key=keys)
    def stop(self, pick, key):
        run_id = self._run(pick)
        if self._command(self.owners[run_id], key, run_id, lambda c: c.stop(run_id, key=key)):
            self.admitted_at_stop.setdefault(run_id, len(self._records()[run_id].admissions))

    @rule(pick=picks, steps=st.integers(0, 6))
    def deliver(self, pick, steps):
        """A wake-up for any run at any time: a duplicate, an early one or the real one."""
        self._start(self._run(pick))
        self.step(-1, steps, False)

    @rule(pick=picks, steps=st.integers(0, 4), seconds=st.sampled_from([PAST_LEASE, PAST_QUIET]))
    def take_over(self, pick, steps, seconds):
        self.pass_time(seconds)
        self.deliver(pick, steps + 1)

    @rule(pick=picks, steps=st.integers(1, 4), lose_reply=st.booleans())
    def step(self, pick, steps, lose_reply):
        if worker := self._worker(pick):
            for number in range(steps):
                worker.step(lose_reply=lose_reply and number == 0)

    @rule(pick=picks)
    def finish(self, pick):
        if worker := self._worker(pick):
            self._finish(worker)

    @rule(pick=picks)
    def kill(self, pick):
        if worker := self._worker(pick):
            worker.kill()

    @rule(pick=picks)
    def beat(self, pick):
        if worker := self._worker(pick):
            Heartbeat(worker.runtime, None).beat()

    @rule(seconds=st.sampled_from([LEASE * 0.6, PAST_LEASE, PAST_QUIET]))
    def pass_time(self, seconds):
        self.backend.commit("advance", lambda tx: simulation.advance(tx, seconds))
        self.outside.now += seconds
        self.outside.land(lambda request: request[1] <= self.outside.now)

    @rule()
    def land(self):
        self.outside.land(lambda request: True)

    @rule()
    def do_chores(self):
        chores = [wakeup for wakeup in self.wakeups if not isinstance(wakeup, TurnWakeUp)]
        self.wakeups.clear()
        for chore in chores:
            self.node.do_chore(chore)

    @rule(give_up=st.booleans())
    def operate(self, give_up):
        """The operator reports what the books show now, however early that is."""
        for owner in OTHER:
            client = self.client.for_owner(owner)
            for run in client.runs(status="reconciling"):
                for held in run.held:
                    unseen = "abandon" if give_up else "not_done"
                    decision = "done" if self.outside.effects[held.effect_key] else unseen
                    try:
                        client.resolve(run.id, held.id, decision, key=f"r{next(self.numbers)}")
                    except Conflict as refusal:
                        assert (decision, refusal.code) == ("not_done", "not_quiet_yet")

    @invariant()
    def the_promises_hold(self):
        self.sound = False
        records = self._records()
        assert records.keys() == self.owners.keys(), "an accepted run is lost, or one too many"
        assert max(self.outside.effects.values(), default=0) <= 1, "an effect was repeated"
        assert broken_promises(list(records.values())) == []
        for run_id, record in records.items():
            journal, before = [event.data for event in record.events], self.journals.get(run_id, [])
            assert journal[: len(before)] == before, "the journal was rewritten"
            self.journals[run_id] = journal
            admitted = len(record.admissions)
            assert admitted == self.admitted_at_stop.get(run_id, admitted), "admitted after Stop"
            self._check_calls(record)
            if journal != before:
                self._check_owners(record)
        self.sound = True

    def teardown(self):
        """With every worker dead and every message lost, the sweeper still ends every run."""
        for worker in self.workers:
            worker.kill()
        if not self.sound:
            return
        sweeper = Sweeper(self.node.runtime, self.node.agents)
        for _ in range(30):
            if all(record.run.ended for record in self._records().values()):
                return
            self.wakeups.clear()
            self.pass_time(PAST_QUIET)
            self.operate(give_up=False)
            sweeper.sweep()
            while self.wakeups:
                if isinstance(wakeup := self.wakeups.popleft(), TurnWakeUp):
                    self._finish(self._start(wakeup.run_id))
                else:
                    self.node.do_chore(wakeup)
            self.the_promises_hold()
        raise AssertionError("a run never ended")

    def _check_calls(self, record):
        for effect in record.calls:
            key, result = derived_id(record.run.id, effect), record.results.get(effect)
            admissions = sum(admission.effect == effect for admission in record.admissions)
            assert self.outside.requests[key] <= admissions, "dispatched with no admission"
            if result and result.status != "abandoned":
                coming = any(request[0] == key for request in self.outside.in_flight)
                happened = bool(self.outside.effects[key] or coming)
                assert happened == (result.status == "ok"), "the model was misinformed"

    def _check_owners(self, record):
        run = record.run
        owner, stranger = (self.client.for_owner(name) for name in (run.owner, OTHER[run.owner]))
        intrusions = [
            lambda: stranger.get(run.id),
            lambda: stranger.events(run.id),
            lambda: stranger.stop(run.id, key="unused"),
            lambda: stranger.resolve(run.id, "1.0@1", "done", key="unused"),
        ]
        for artifact_id in filter(None, (it.artifact_id for it in record.results.values())):
            assert owner.read_artifact(artifact_id) == LARGE.encode()
            intrusions.append(lambda artifact_id=artifact_id: stranger.read_artifact(artifact_id))
        for intrude in intrusions:
            with pytest.raises(NotFound):
                intrude()

    def _command(self, owner, key, content, send):
        client = self.client.for_owner(owner)
        if (first := self.commands.get((owner, key))) is None:
            try:
                self.commands[owner, key] = content, send(client)
            except Conflict as refusal:
                assert refusal.code in ("session_busy", "run_ended")
                return None
        elif first[0] == content:
            assert send(client) == first[1]
        else:
            with pytest.raises(IdempotencyConflict):
                send(client)
            return None
        return self.commands[owner, key][1]

    def _records(self):
        return {record.run.id: record for record in self.backend.read(read_records)}

    def _run(self, pick):
        """An unfinished one if there is any."""
        last = {run_id: journal[-1].type for run_id, journal in self.journals.items()}
        runs = [run_id for run_id in self.owners if last.get(run_id) != "turn/end"]
        return _choose(runs or list(self.owners), pick)

    def _worker(self, pick):
        self.workers = [worker for worker in self.workers if worker.point]
        return _choose(self.workers, pick) if self.workers else None

    def _start(self, run_id):
        worker = SteppedWorker(self.fleet, self.backend, f"w{next(self.numbers)}", run_id)
        self.workers.append(worker)
        return worker

    def _finish(self, worker):
        for _ in range(200):
            worker.step()
        assert not worker.point, "an execution never returns"


def _choose(items, pick):
    return items[pick % len(items)]


@pytest.fixture
def explore(tmp_path, monkeypatch):
    outside, real = Outside(), clock.now
    monkeypatch.setattr(clock, "now", lambda: real() + outside.now)
    monkeypatch.setenv("ONCEWARD_LEASE_SECONDS", str(LEASE))

    def explore(database_url, **options):
        broker_url = f"filesystem://{tmp_path}/broker"
        chosen = settings(
            **options,
            stateful_step_count=25,
            derandomize=True,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
        with Client("alice", database_url=database_url, broker_url=broker_url) as client:
            client._scope.backend.broker = LocalBroker(broker_url)
            run_state_machine_as_test(lambda: Promises(client, outside), settings=chosen)

    return explore


@pytest.mark.timeout(120 + 10 * HISTORIES)
@pytest.mark.parametrize("histories", [10, pytest.param(HISTORIES, marks=pytest.mark.long)])
def test_the_promises_hold_after_every_step_of_any_history(explore, database_url, histories):
    explore(database_url, max_examples=histories)


def test_with_a_blind_retry_some_history_breaks_them(explore, sqlite_url, monkeypatch):
    retry_blindly(monkeypatch.setattr)
    with pytest.raises(AssertionError, match=r"repeated|while its outcome was unknown"):
        explore(sqlite_url, max_examples=100, phases=[Phase.generate], report_multiple_bugs=False)
