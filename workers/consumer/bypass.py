"""The way into a worker's lanes that needs no broker, for when that is down, frozen or full."""

from collections.abc import Callable
from dataclasses import dataclass

from onceward.adapters.broker.queues import letter_for
from onceward.core.engine.wakeups import WakeUp
from onceward.workers.consumer.lanes import Lane


@dataclass(frozen=True, slots=True)
class Bypass:
    """Thread-safe. A wake-up takes a slot, and is run, just as one that was fetched."""

    turns: Lane
    stops: Lane
    chores: Lane
    needed: Callable[[], bool]
    """Whether the broker is failing this worker."""

    def take(self, wakeup: WakeUp) -> bool:
        """False if its lane is full or draining, or this worker does not serve its agent."""
        letter = letter_for(wakeup)
        lanes = (self.turns, self.stops, self.chores)
        return any(lane.serves(letter) and lane.offer(letter) for lane in lanes)
