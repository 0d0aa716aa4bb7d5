"""Replayed code that is not async. It runs on a call's thread, and makes one ask at a time."""

import threading
from queue import SimpleQueue
from typing import NoReturn

from onceward.core import clock
from onceward.tasks.engine.application.call import Call
from onceward.tasks.engine.application.caller import Caller
from onceward.tasks.engine.replay.asks import Ask, Recorded
from onceward.tasks.engine.replay.program import Code, Ending, Program, Unwinding


class SyncProgram(Program):
    def __init__(self, code: Code, seconds: float, caller: Caller) -> None:
        super().__init__(code, seconds)
        self._caller = caller
        self._bell: SimpleQueue[None] = SimpleQueue()
        self._call: Call[None] | None = None

    def start(self) -> None:
        self._caller.start(self.code.label, self.seconds, self._run, lambda _: None)

    def ask(self, ask: Ask) -> Recorded:
        self.check_caller()
        with self.lock:
            if not self.closed:
                self._take(ask)
        while True:
            with self.lock:
                if self.closed:
                    break
                if self.matching.deliverable:
                    self._moved()
                    return self.matching.deliver()[1]
                self._rest()
            self._bell.get()
        return self.refuse(ask)

    def refuse(self, ask: Ask) -> NoReturn:
        if self._count_refusal(ask):
            threading.Event().wait()  # The watchdog names it.
        raise Unwinding

    def _run(self, call: Call[None]) -> None:
        self.started, self._call = call.started, call
        call.begin()
        try:
            self.end(Ending(self.code.function(self)))
        except BaseException as error:
            self.end(Ending(error=error))

    def _wake(self) -> None:
        self._bell.put(None)

    def _unwind(self) -> None:
        if self._call:
            self.started.deadline = clock.now() + self.seconds
        self._bell.put(None)
