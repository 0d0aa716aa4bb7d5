"""A thread that does one thing at an interval, whatever goes wrong."""

import logging
import random
import threading
from collections.abc import Callable
from math import inf

from onceward.core.outages import Outage

log = logging.getLogger("onceward.workers")


class Periodic:
    def __init__(
        self,
        name: str,
        seconds: float,
        work: Callable[[], object],
        *,
        jitter: float = 0,
        sooner: Callable[[], float] = lambda: inf,
    ) -> None:
        """`work` returns True to be called again without the full pause.

        Each pause is longer or shorter by up to the share `jitter`. `sooner` gives the seconds
        until the work is needed again, if that is known.
        """
        self._seconds, self._jitter, self._sooner = seconds, jitter, sooner
        self._work = work
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"onceward-{name}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join(timeout=2)

    def _pause(self, wanted: float) -> float:
        usual = self._seconds * random.uniform(1 - self._jitter, 1 + self._jitter)
        return min(max(wanted, self._seconds / 20), usual)

    def _run(self) -> None:
        outage, more = Outage(log, self._thread.name), True
        while not self._stopped.wait(self._pause(0 if more else self._sooner())):
            try:
                more = self._work() is True
            except Exception as error:
                outage.failed(error)
                more = False
            else:
                outage.succeeded()
