"""What a tool returns instead of doing is run to its end within the attempt."""

import asyncio
import functools
import itertools
import json
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from types import MappingProxyType, SimpleNamespace
from typing import Any

import pytest
import tenacity
from asgiref.sync import sync_to_async
from pydantic import BaseModel

from onceward import Done, tool
from onceward.tasks.engine.application import lazy
from onceward.testing import Call
from tests.support.waiting import until
from tests.turns.parts import Act, acting, agent_of, results


class Mail:
    def __init__(self, fails_at=None):
        self.sent, self._fails_at = [], fails_at

    def send(self, n):
        if n == self._fails_at:
            raise ConnectionError("reset")
        self.sent.append(n)
        return n

    async def send_async(self, n):
        await asyncio.sleep(0)
        return self.send(n)

    async def send_all(self):
        return [await self.send_async(n) for n in range(3)]

    async def stream(self):
        for n in range(3):
            yield await self.send_async(n)


class Query:
    def __init__(self, mail):
        self._mail = mail

    def __await__(self):
        return self._mail.send_all().__await__()


class Pages:
    def __init__(self, mail):
        self._mail = mail

    def __aiter__(self):
        return self._mail.stream()


@dataclass(frozen=True)
class Receipt:
    sent: Any


class Report(BaseModel):
    sent: Any


async def returning(value):
    return value


async def in_a_task(mail):
    return asyncio.create_task(mail.send_all())


LAZY = {
    "coroutine": Mail.send_all,
    "coroutine from a coroutine": lambda mail: returning(mail.send_all()),
    "awaitable": Query,
    "task": in_a_task,
    "async generator": Mail.stream,
    "async iterable": Pages,
    "deque": lambda mail: deque(map(mail.send_async, range(3))),
    "a dict's values": lambda mail: {n: mail.send_async(n) for n in range(3)}.values(),
    "in a mapping": lambda mail: MappingProxyType({"sent": mail.send_all()}),
    "in a namespace": lambda mail: SimpleNamespace(sent=mail.send_all()),
    "generator": lambda mail: (mail.send(n) for n in range(3)),
    "map": lambda mail: map(mail.send, range(3)),
    "generator of coroutines": lambda mail: (mail.send_async(n) for n in range(3)),
    "future": lambda mail: ThreadPoolExecutor(1).submit(lambda: [mail.send(n) for n in range(3)]),
    "in a dict": lambda mail: {"sent": (mail.send(n) for n in range(3))},
    "in a dataclass": lambda mail: Receipt(mail.send_all()),
    "in a model": lambda mail: Report(sent=mail.stream()),
}


@pytest.mark.parametrize("kind", LAZY)
def test_the_work_is_done_and_an_exception_in_it_is_the_tools(any_rig, kind):
    rig, whole, broken = any_rig, Mail(), Mail(fails_at=1)
    run = rig.run(acting(Act(lambda _: LAZY[kind](whole))))
    content = json.loads(results(rig, run.id)[0].content)
    assert whole.sent == [0, 1, 2] == (content["sent"] if "in a" in kind else content)
    run = rig.run(acting(Act(lambda _: LAZY[kind](broken))))
    assert (run.status, broken.sent) == ("reconciling", [0])
    assert rig.data(run.id, "effect/unknown")[0].detail == "ConnectionError: reset"


def test_an_iterator_that_never_ends_is_cut_short_by_name(any_rig, monkeypatch):
    monkeypatch.setattr(lazy, "MOST_ITEMS", 100)
    run = any_rig.run(acting(Act(lambda _: itertools.count(), recovery="read_only")))
    assert "had not ended at 100 items" in results(any_rig, run.id)[0].content


def test_a_result_that_holds_itself_is_still_recorded(any_rig):
    cycle = []
    cycle.append(cycle)
    run = any_rig.run(acting(Act(lambda _: cycle)))
    assert results(any_rig, run.id)[0].status == "ok"


def test_a_reconcilers_finding_may_be_lazy_too(any_rig):
    act = Act(OSError())
    act.tool.reconciler(lambda: returning(Done(n for n in range(2))))
    run = any_rig.run(acting(act))
    assert results(any_rig, run.id)[0].content == "[0,1]"


def plainly(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


@pytest.mark.parametrize("decorate", [plainly, tenacity.retry(stop=tenacity.stop_after_attempt(1))])
def test_a_decorated_async_tool_shares_the_loop_and_is_cancelled_at_its_timeout(any_rig, decorate):
    loops, cancelled = [], []

    @tool(timeout=0.3)
    @decorate
    async def act(hang: bool):
        loops.append(asyncio.get_running_loop())
        try:
            await asyncio.sleep(60 * hang)
        except asyncio.CancelledError:
            cancelled.append(hang)
            raise

    calls = Call("act", hang=False), Call("act", hang=False), Call("act", hang=True)
    agent = agent_of(*calls, "done", tools=[act])
    node = any_rig.node(agent)
    assert node.execute(any_rig.submit(agent)) == "reconciling"
    until(lambda: not node.runtime.stragglers)
    assert (len(loops), len(set(loops)), cancelled) == (3, 1, [True])


def test_a_function_behind_sync_to_async_runs(any_rig):
    @tool
    @sync_to_async
    def act():
        return "acted"

    run = any_rig.run(agent_of(Call("act"), "done", tools=[act]))
    assert results(any_rig, run.id)[0].content == "acted"
