"""Keeping what Flower shows true of Onceward's workers."""

import re
import time
from pathlib import Path
from typing import Any

from celery import states
from tornado import template

LOST = "LOST"
"""The state of a task whose end nobody reported. Its run is taken over, or has already ended."""
_REPORT_SECONDS = 5.0
_NOT_OURS = (
    r'<li class="nav-item"[^>]*><a [^>]*id="worker-tab-limits".*?</li>',
    r'<div class="tab-pane fade" id="tab-limits".*?<!-- end limits tab -->',
    r"<tr>\s*<td>Prefetch Count</td>.*?</tr>",
    r"<table[^>]*>\s*<caption>(?:Scheduled|Reserved|Revoked) tasks</caption>.*?</table>",
)


class Templates(template.Loader):
    """Leaves out rate and time limits, prefetching, countdowns and revokes. Workers obey none."""

    def _create_template(self, name: str) -> template.Template:
        source = Path(self.root, name).read_text(encoding="utf-8")
        if name == "worker.html":
            source = re.sub("|".join(_NOT_OURS), "", source, flags=re.DOTALL)
        return template.Template(source, name=name, loader=self)


class Bookkeeper:
    """A killed worker says no goodbye, and events are dropped while the broker is away."""

    def __init__(self, state: Any, inspected: dict[str, dict[str, Any]]) -> None:
        self._state, self._inspected = state, inspected
        self._silent: dict[str, list[Any]] = {}
        """By worker, the tasks that it had when it fell silent."""

    def check(self) -> None:
        running: dict[str, list[Any]] = {}
        for task in list(self._state.tasks.data.values()):
            if task.state == states.STARTED and task.worker:
                running.setdefault(task.worker.hostname, []).append(task)
        for name, worker in list(self._state.workers.items()):
            tasks = running.get(name, [])
            if not worker.alive:
                self._silent.setdefault(name, []).extend(tasks)
                self._mark(tasks, LOST)
                self._take_offline(worker)
            elif back := self._silent.pop(name, None):
                self._mark([it for it in back if it.state == LOST], states.STARTED)
            elif worker.active == 0:
                before = (worker.timestamp or 0) - _REPORT_SECONDS
                self._mark([it for it in tasks if it.started < before], LOST)
        self._silent = {k: v for k, v in self._silent.items() if v and k in self._state.workers}

    def show_dealt(self, event: dict[str, Any]) -> None:
        if task := self._state.tasks.get(event["uuid"]):
            task.kwargs = event["kwargs"]
            self._state.search_engine.upsert(task)

    def _mark(self, tasks: list[Any], state: str) -> None:
        for task in tasks:
            task.state = state
            self._state.search_engine.upsert(task)

    def _take_offline(self, worker: Any) -> None:
        if "active" in self._inspected.get(worker.hostname, ()):
            self._inspected[worker.hostname]["active"] = []
        if worker.heartbeats:
            now = time.time()
            times = {"timestamp": now, "local_received": now, "clock": 0}
            event = {"hostname": worker.hostname, "active": 0, **times}
            for kind in ("worker-heartbeat", "worker-offline"):  # The first resets its metrics.
                self._state.event({"type": kind, **event})
