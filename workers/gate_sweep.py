"""The part of a sweep that calls the runs at gates which time has opened."""

from math import inf

from onceward.core import clock
from onceward.models.engine.gates import sweeping
from onceward.tasks.engine.runtime import Runtime


class GateSweep:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.next_at = inf
        """A rate per second would lose a third of its pace to sweeps at the usual interval."""

    def sweep(self) -> None:
        backend, self.next_at = self._runtime.backend, inf
        outlook = backend.read(sweeping.survey)
        if outlook.next_in is not None and outlook.next_in <= 0:
            backend.commit("open gates", sweeping.call_due)
            outlook = backend.read(sweeping.survey)
        self._runtime.learn_paced(outlook.paced)
        if outlook.next_in is not None:
            self.next_at = clock.now() + outlook.next_in
