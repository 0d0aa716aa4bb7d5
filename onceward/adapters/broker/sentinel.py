"""Asking Redis Sentinel where the master is.

redis-py asks one Sentinel after another on the caller's time, believes the first, and asks only
when it connects. So each frozen Sentinel adds a timeout, and a master that was replaced while it
was cut off is never left. Here all are asked at once, in the background, for as long as the
answer is in use, and the latest configuration wins.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from time import monotonic
from typing import Any

import redis

from onceward.adapters.broker.redis_faults import FAULTS, describe
from onceward.adapters.broker.urls import Endpoint, Sentinels

_ASK_SECONDS = 0.5
# After a pause this long, a caller waits for new answers before it goes by the old ones.
_STALE_SECONDS = 5.0
# An answer this much older than the newest no longer counts, in case the set was built anew.
_FORGET_SECONDS = 30.0


@dataclass(frozen=True, slots=True)
class _Answer:
    epoch: int
    master: Endpoint
    asked_at: float


@dataclass(slots=True)
class _Sentinel:
    connection: Any
    answer: _Answer | None = None
    fault: str = ""
    asking: bool = False


class MasterFinder:
    """Thread-safe. No call takes longer than `timeout`."""

    def __init__(
        self, sentinels: Sentinels, connection: Callable[[Endpoint], Any], timeout: float
    ) -> None:
        self._name, self._timeout = sentinels.master_name, timeout
        self._sentinels = {it: _Sentinel(connection(it)) for it in sentinels.endpoints}
        self._changed = threading.Condition(threading.Lock())
        self._asked_at = self._resumed_at = -inf
        self._closed = False

    def master(self) -> Endpoint:
        """While no Sentinel answers, it is the one last named."""
        with self._changed:
            now = monotonic()
            if now - self._asked_at > _STALE_SECONDS:
                self._resumed_at = now
            if now - self._asked_at > _ASK_SECONDS:
                self._ask_all()
            self._changed.wait_for(
                lambda: self._heard_since(self._resumed_at) or not self._asking(),
                self._resumed_at + self._timeout - now,
            )
            return self._latest()

    def confirm(self, master: Endpoint) -> bool:
        """Whether a Sentinel that is asked now names this master, and none knows a later one."""
        with self._changed:
            began = monotonic()
            working = [it for it in self._sentinels.values() if not it.fault]
            while pending := [it for it in working if not (it.fault or _since(it, began))]:
                for sentinel in pending:
                    self._ask(sentinel)
                if not self._changed.wait(began + self._timeout - monotonic()):
                    break
            return self._heard_since(began) and self._latest() == master

    def faults(self) -> dict[Endpoint, str]:
        """Ask every Sentinel, and say what is wrong with those that name no master."""
        with self._changed:
            self._ask_all()
            self._changed.wait_for(lambda: not self._asking(), self._timeout)
            return self._faults()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for sentinel in self._sentinels.values():
                if not sentinel.asking:
                    sentinel.connection.disconnect()

    def _faults(self) -> dict[Endpoint, str]:
        return {
            endpoint: it.fault or "no answer"
            for endpoint, it in self._sentinels.items()
            if it.fault or not it.answer
        }

    def _latest(self) -> Endpoint:
        answers = [it.answer for it in self._sentinels.values() if it.answer]
        if not answers:
            faults = "; ".join(f"{where}: {fault}" for where, fault in self._faults().items())
            raise redis.ConnectionError(f"No Sentinel names a master ({faults})")
        oldest = max(it.asked_at for it in answers) - _FORGET_SECONDS
        return max((it for it in answers if it.asked_at >= oldest), key=lambda it: it.epoch).master

    def _heard_since(self, moment: float) -> bool:
        return any(_since(it, moment) for it in self._sentinels.values())

    def _asking(self) -> bool:
        return any(it.asking for it in self._sentinels.values())

    def _ask_all(self) -> None:
        self._asked_at = monotonic()
        for sentinel in self._sentinels.values():
            self._ask(sentinel)

    def _ask(self, sentinel: _Sentinel) -> None:
        if not sentinel.asking:
            threading.Thread(
                target=self._hear, args=(sentinel,), name="onceward-sentinel", daemon=True
            ).start()
            sentinel.asking = True

    def _hear(self, sentinel: _Sentinel) -> None:
        answer, fault = sentinel.answer, ""
        try:
            answer = self._query(sentinel.connection)
        except Exception as error:  # Whatever answers on that port may be no Sentinel.
            fault = describe(error) if isinstance(error, FAULTS) else "not a Sentinel's answer"
        with self._changed:
            if fault or self._closed:
                sentinel.connection.disconnect()
            sentinel.answer, sentinel.fault, sentinel.asking = answer, fault, False
            self._changed.notify_all()

    def _query(self, connection: Any) -> _Answer:
        asked_at = monotonic()
        if connection.is_connected:
            with suppress(redis.ConnectionError):  # The Sentinel may have closed an idle one.
                return self._exchange(connection, asked_at)
            connection.disconnect()
        return self._exchange(connection, asked_at)

    def _exchange(self, connection: Any, asked_at: float) -> _Answer:
        # During a failover the first has the new epoch and still the old address.
        connection.send_command("SENTINEL", "MASTER", self._name)
        connection.send_command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self._name)
        state, (host, port) = connection.read_response(), connection.read_response()
        epoch = state[state.index(b"config-epoch") + 1]
        return _Answer(int(epoch), Endpoint(host.decode(), int(port)), asked_at)


def _since(sentinel: _Sentinel, moment: float) -> bool:
    return sentinel.answer is not None and sentinel.answer.asked_at >= moment
