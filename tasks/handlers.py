"""What the Celery tasks do in a worker."""

from dataclasses import replace

from onceward.core.definitions.agents import Fleet
from onceward.core.engine.wakeups import ChoreWakeUp
from onceward.core.errors import OncewardError
from onceward.service import broker_commands
from onceward.service.access import known_id
from onceward.service.backend import Backend
from onceward.tasks.engine import chores, runner
from onceward.tasks.engine.runtime import DEFAULT_SLOTS, Runtime
from onceward.tasks.kinds import FEATURES


class TaskHandlers:
    def __init__(
        self, fleet: Fleet, backend: Backend, name: str, slots: int = DEFAULT_SLOTS
    ) -> None:
        self.runtime = Runtime(fleet, backend, name, slots)
        self.features = FEATURES
        self.agents = list(FEATURES.queues(fleet))

    def execute(self, run_id: str, token: str | None = None) -> str:
        return runner.execute(self.runtime, self.features, known_id("run", run_id), token)

    def do_chore(self, wakeup: ChoreWakeUp) -> str:
        return chores.do_chore(
            self.runtime, self.features, replace(wakeup, run_id=known_id("run", wakeup.run_id))
        )

    def record(self, action: str, command: object) -> str:
        return f"accepted for run {broker_commands.take_in(self.runtime.backend, action, command)}"

    def refuse(self, task: str, command: object, error: OncewardError) -> None:
        broker_commands.refuse(self.runtime.backend, task.removeprefix("onceward."), command, error)

    def drain(self) -> None:
        self.runtime.draining.set()
        for execution in list(self.runtime.executions.values()):
            execution.ring()
