"""The worker's observers: the log's, and whichever others are switched on."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager

from onceward.adapters import tracing
from onceward.core.engine import events as ev
from onceward.core.engine.runs import RunRecord
from onceward.tasks.engine.attempts import Attempt
from onceward.tasks.engine.observer import Executing, Observer
from onceward.tasks.engine.runtime import Runtime
from onceward.workers.monitoring.logs import naming_run

log = logging.getLogger("onceward.runs")


def observe(runtime: Runtime, *others: Observer) -> Callable[[], None]:
    """Call it after `on_start`, which may set up tracing. Call what it returns before exiting."""
    spans = []
    if tracer := tracing.tracer():
        from onceward.workers.monitoring.spans import Spans

        spans.append(Spans(tracer))
    runtime.observe(_Together([Logged(), *others, *spans]) if others or spans else Logged())
    return spans[0].flush if spans else lambda: None


class Logged(Observer):
    """Logs types and codes. An event's text may be a prompt, or an exception that quotes one."""

    def executing(self, execution: Executing) -> AbstractContextManager[object]:
        return naming_run(execution)

    def committed(self, run: RunRecord, events: Sequence[ev.EventData]) -> None:
        if events and log.isEnabledFor(logging.DEBUG):
            log.debug("Run %s: %s", run.id, " ".join(data.type for data in events))
        if run.status == "reconciling":
            for data in events:
                if isinstance(data, ev.RunHeld):
                    log.warning("Run %s is held at effect %s: %s", run.id, data.effect, data.reason)
        elif run.status == "failed":
            for data in events:
                if isinstance(data, ev.TurnEnd) and data.error:
                    log.warning("Run %s of %s failed: %s", run.id, run.agent, data.error.code)


class _Together(Observer):
    def __init__(self, observers: Sequence[Observer]) -> None:
        self._observers = observers

    @contextmanager
    def executing(self, execution: Executing) -> Iterator[None]:
        with ExitStack() as stack:
            for observer in self._observers:
                stack.enter_context(observer.executing(execution))
            yield

    @contextmanager
    def dispatching(self, execution: Executing, attempt: Attempt) -> Iterator[None]:
        with ExitStack() as stack:
            for observer in self._observers:
                stack.enter_context(observer.dispatching(execution, attempt))
            yield

    def committed(self, run: RunRecord, events: Sequence[ev.EventData]) -> None:
        for observer in self._observers:
            observer.committed(run, events)
