"""Pydantic AI's own suite for durable engines, with no cell excused."""

import asyncio

import pytest
from pydantic_ai.durable_exec.conformance import DurableEngineSuite, EngineRun

from onceward import adopt
from onceward.adapters.frameworks.pydantic_agents.durability import Durability
from onceward.models.tables.engine import EVENTS, RUNS

UNITS = ("assistant/message", "tool/result")


class Engine:
    name = "Onceward"

    def __init__(self, rig):
        self._rig, self._agents = rig, {}

    def durability(self):
        return Durability()

    async def run(self, agent, prompt):
        adopted = adopt(agent)
        return await self._finish(adopted, self._rig.submit(adopted, prompt))

    async def recover(self, run, *, after=None):
        """A new run is given the start of this one's journal, and a new worker takes it over."""
        rig, agent = self._rig, self._agents[run.id]
        rows = rig.rows(EVENTS.select().where(EVENTS.c.run_id == run.id).order_by(EVENTS.c.seq))
        last = [row.seq for row in rows if row.type in UNITS][:after][-1]
        copy = rig.submit(agent)
        (config,) = rig.rows(RUNS.select().where(RUNS.c.id == run.id))
        rig.write(EVENTS.delete().where(EVENTS.c.run_id == copy))
        kept = [{**row._mapping, "run_id": copy} for row in rows if row.seq <= last]
        rig.write(EVENTS.insert().values(kept))
        begun = {"config": config.config, "seq": last, "epoch": config.epoch}
        rig.write(RUNS.update().where(RUNS.c.id == copy).values(begun))
        return await self._finish(agent, copy)

    async def _finish(self, agent, run_id):
        self._agents[run_id] = agent
        run = await asyncio.to_thread(self._rig.resume, agent, run_id)
        events = [it for it in self._rig.client.events(run_id) if it.type in UNITS]
        units = [getattr(it.data, "tool", "model") for it in events]
        failure = RuntimeError(run.error or run.held or run.waits)
        return EngineRun(run_id, run.text if run.status == "completed" else failure, units)


class TestOnceward(DurableEngineSuite):
    @pytest.fixture
    def anyio_backend(self):
        return "asyncio"

    @pytest.fixture
    def engine(self, sqlite_rig, monkeypatch):
        monkeypatch.setenv("PYDANTIC_AI_REQUIRE_CONFORMANCE_EXTRAS", "1")
        return Engine(sqlite_rig)
