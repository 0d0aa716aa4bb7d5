"""Workflows that are killed, reordered and edited at random repeat no effect.

A program is a list of nodes. Each call has a label of its own, so the books show any repeat.
"""

import asyncio
import itertools
import random
import time
from collections import Counter
from contextlib import suppress
from copy import deepcopy

import pytest

from onceward import Context, Done, Fleet, NotDone, RunEnded, ToolError, tool, workflow
from onceward.tasks.workflows.dry_run import check_runs
from onceward.testing.faults import Crash
from onceward.testing.promises import broken_promises, read_records
from tests.support.cluster import key
from tests.support.waiting import until
from tests.workflows.support import send, start

pytestmark = pytest.mark.timeout(300)

BLOCKS = ("together", "race", "swallow")


class Story:
    def __init__(self, rig, seed):
        self.rig, self.chance, self.labels = rig, random.Random(seed), itertools.count()
        self.books, self.keys, self.seen = Counter(), set(), Counter()
        self.tools = {"reconciled": self._tool(True), "unreconciled": self._tool(False)}

    def _tool(self, reconciled):
        @tool(name=f"act{int(reconciled)}")
        def act(ctx: Context, label: int) -> int:
            time.sleep(random.random() / 200)  # So that branches finish in any order.
            if label % 7 == 6:
                raise ToolError("Declined.")
            self.books[label] += 1
            self.keys.add(ctx.effect_key)
            return label

        def find(ctx: Context, label: int):
            return Done(label) if ctx.effect_key in self.keys else NotDone()

        if reconciled:
            act.reconciler(find)
        return act

    def nodes(self, depth=2):
        return [self.node(depth) for _ in range(self.chance.randint(1, 3))]

    def node(self, depth):
        kinds = ["reconciled", "reconciled", "unreconciled", "step", "sleep", "event"]
        kind = self.chance.choice(kinds + list(BLOCKS) * depth)
        if kind in BLOCKS:
            return [kind, [self.nodes(depth - 1) for _ in range(1 if kind == "swallow" else 2)]]
        return [kind, next(self.labels)]

    def edited(self, program):
        program = deepcopy(program)
        lists = list(_lists(program))
        chosen = self.chance.choice(lists)
        at = self.chance.randrange(len(chosen) + 1)
        match self.chance.choice(["insert", "delete", "shuffle", "branches", "move"]):
            case "insert":
                chosen.insert(at, self.node(1))
            case "delete":
                del chosen[at : at + 1]
            case "shuffle":
                self.chance.shuffle(chosen)
            case "branches":
                for kind, branches in chosen:
                    if kind in BLOCKS:
                        branches.reverse()
            case "move" if chosen:
                program.insert(self.chance.randrange(len(program) + 1), chosen.pop())
        return program

    def workflow(self, program):
        async def run(flow, nodes):
            for kind, detail in nodes:
                if kind in self.tools:
                    with suppress(ToolError):
                        assert await flow.call(self.tools[kind], label=detail) in (detail, "Done.")
                elif kind == "step":
                    assert await flow.step(abs, detail) == detail
                elif kind == "sleep":
                    await flow.sleep(detail + 1)
                elif kind == "event":
                    await flow.event("go", timeout=100 + detail)
                elif kind == "together":
                    await asyncio.gather(*(run(flow, branch) for branch in detail))
                elif kind == "swallow":
                    with suppress(BaseException):
                        await run(flow, detail[0])
                else:
                    tasks = [asyncio.create_task(run(flow, branch)) for branch in detail]
                    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                    for task in tasks:
                        task.cancel()
                    await asyncio.wait(tasks)

        @workflow(name="job")
        async def job(flow):
            await run(flow, program)

        return job

    def execute(self, run_id, job, probes):
        """On a new worker, which dies at that probe if it gets so far."""
        node, left = self.rig.node(workflows=[job]), itertools.count(probes, -1)
        stragglers = []

        def probe(_):
            if next(left) <= 0:
                node.runtime.leave = lambda _, attempt: stragglers.append(attempt)
                raise Crash

        node.runtime.backend.database.probe = probe
        try:
            node.execute(run_id)
        except Crash:
            self.seen["kills"] += 1
        until(lambda: not any(attempt.alive for attempt in stragglers))
        node.runtime.backend.close()

    def admissions(self, run_id):
        return len(self.rig.data(run_id, "tool/admitted"))

    def play(self):
        rig, chance, program = self.rig, self.chance, self.nodes() + self.nodes()
        run_id = start(rig, "job")
        for turn in range(200):
            calm, run = turn > 12, rig.client.get(run_id)
            if run.ended:
                return run, program
            for held in (it for it in run.held if it.reason == "no_reconciler"):
                decision = "done" if held.effect_key in self.keys else "not_done"
                rig.client.resolve(run_id, held.id, decision, key=key())
            if chance.random() < 0.3:
                with suppress(RunEnded):
                    send(rig.client, run_id, "go")
            candidate = program if calm or chance.random() < 0.4 else self.edited(program)
            job, before = self.workflow(candidate), self.admissions(run_id)
            fits = check_runs(Fleet(workflows=[job]), rig.backend, [run_id]).ok
            assert fits or candidate is not program
            # A run that is killed five times with no progress rightly gives up.
            is_killed = not calm and turn % 3 and chance.random() < 0.7
            self.execute(run_id, job, chance.randint(1, 12) if is_killed else 10**9)
            if fits:
                self.seen["edits that fit"] += candidate != program
                program = candidate
            else:
                self.seen["edits that diverge"] += 1
                assert self.admissions(run_id) == before
            rig.advance(400)
        raise AssertionError(f"The run never ended: {run}")


def _lists(nodes):
    yield nodes
    for kind, detail in nodes:
        for branch in detail if kind in BLOCKS else ():
            yield from _lists(branch)


def _certain(nodes):
    """The labels of the calls that take effect whichever branch wins a race."""
    for kind, detail in nodes:
        if kind.endswith("reconciled") and detail % 7 != 6:
            yield detail
        for branch in detail if kind in ("together", "swallow") else ():
            yield from _certain(branch)


@pytest.mark.parametrize(
    "seeds", [range(15), pytest.param(range(15, 90), marks=pytest.mark.long)], ids=str
)
@pytest.mark.first_on("sqlite")
def test_no_kill_reordering_or_edit_repeats_an_effect(rig, seeds):
    seen = Counter()
    for seed in seeds:
        story = Story(rig, seed)
        run, program = story.play()
        assert run.status == "completed", (seed, run.error)
        assert max(story.books.values(), default=1) == 1, seed
        assert set(_certain(program)) <= set(story.books), seed
        seen += story.seen
    assert broken_promises(rig.backend.read(read_records)) == []
    assert min(seen[it] for it in ("kills", "edits that fit", "edits that diverge")) >= 5, seen
