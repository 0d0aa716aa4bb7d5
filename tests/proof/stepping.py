"""A real node whose execution moves only when told to, so that any interleaving can be chosen."""

import threading
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from queue import SimpleQueue

from onceward.tasks.handlers import TaskHandlers
from onceward.testing.faults import Crash, LostReply, Process

_current = threading.local()


def pause(point):
    """Freeze the calling worker here. Tools and reconcilers may call it too."""
    worker = getattr(_current, "worker", None)
    return worker.pause(point) if worker else None


class _Inline:
    """Runs tools on the execution's own thread, so that a frozen worker is wholly frozen."""

    def submit(self, function, *arguments):
        future = Future()
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)
        return future

    start = submit


class SteppedWorker:
    """It is frozen at `point`, which is None once it has returned."""

    def __init__(self, fleet, backend, name, run_id):
        self._process = Process(backend, "worker", self)
        self._orders, self._news = SimpleQueue(), SimpleQueue()
        self.runtime = (node := TaskHandlers(fleet, self._process.backend, name)).runtime
        self.runtime.caller.threads, self.runtime.pause_before_retry = _Inline(), lambda: None
        builtins = node.features.builtins
        # Called between reading a run and claiming it.
        node.features = replace(
            node.features, builtins=lambda *given: (pause("before claim"), builtins(*given))[1]
        )
        threading.Thread(target=self._run, args=(node, run_id), daemon=True).start()
        self._hear()

    def step(self, *, lose_reply=False):
        """Go on to the next point. The reply lost is that to the commit or call just made."""
        if self.point:
            self._orders.put(lose_reply)
            self._hear()

    def kill(self):
        self._process.dead = True
        self.step()

    def reach(self, actor, name):
        # Before a commit it may hold locks. Dying there is the same as dying a point earlier.
        if not name.startswith("before commit") and pause(name) and name.startswith("after commit"):
            raise LostReply("The database did not confirm the commit.")

    def pause(self, point):
        if not self._process.dead:
            self._news.put(point)
            lose_reply = self._orders.get()
        if self._process.dead:
            raise Crash
        return lose_reply

    def _hear(self):
        news = self._news.get(timeout=60)
        self.point = news if isinstance(news, str) else None
        if isinstance(news, Exception):
            raise news

    def _run(self, node, run_id):
        _current.worker, failure = self, None
        try:
            with suppress(Crash):
                node.execute(run_id)
        except Exception as error:
            failure = error
        self._news.put(failure)
