"""What one worker has done since it started, and how it is now, for Prometheus."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from time import monotonic

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from onceward.core.engine import events as ev
from onceward.core.engine.runs import ENDED, RunRecord
from onceward.tasks.engine.attempts import Attempt
from onceward.tasks.engine.observer import Executing, Observer

_SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300)


class WorkerMetrics(Observer):
    """The registry is its own, so an application's metrics neither show here nor collide."""

    def __init__(self, agents: Sequence[str]) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._ended = self._counter("runs_ended", "Runs that ended.", "status")
        self._takeovers = self._counter("takeovers", "Runs taken over from a lost worker.")
        self._replays = self._counter("replays", "Attempts after an effect's first.", "kind")
        self._unknown = self._counter("unknown_effects", "Attempts of unknown outcome.", "cause")
        self._refused = self._counter("provider_refusals", "Requests turned away.", "model")
        self._tokens = self._counter("tokens", "Tokens reported by providers.", "model", "type")
        self._stops = self._histogram("stop_latency", "From a Stop to its run's end.", "agent")
        self._attempts = self._histogram("attempt", "From dispatch to outcome.", "kind", "name")
        # Prometheus sees no increase in a series that first appears at 1.
        for agent in agents:
            self._takeovers.labels(agent)
            self._stops.labels(agent)
            for kind in ("model", "tool"):
                self._replays.labels(agent, kind)
            for status in ENDED:
                self._ended.labels(agent, status)

    def gauge(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        Gauge(f"onceward_worker_{name}", meaning, registry=self.registry).set_function(read)

    @contextmanager
    def dispatching(self, execution: Executing, attempt: Attempt) -> Iterator[None]:
        kind = "tool" if execution.draft.progress.effects[attempt.effect].call else "model"
        if attempt.number > 1:
            self._replays.labels(execution.draft.run.agent, kind).inc()
        seconds, started = self._attempts.labels(kind, attempt.name), monotonic()
        attempt.future.add_done_callback(lambda _: seconds.observe(monotonic() - started))
        yield

    def committed(self, run: RunRecord, events: Sequence[ev.EventData]) -> None:
        for data in events:
            match data:
                case ev.AssistantMessage() | ev.HistorySummary():
                    used = {"input": data.input_tokens, "output": data.output_tokens}
                    for kind, tokens in used.items():
                        if tokens and tokens > 0:
                            self._tokens.labels(run.agent, data.model, kind).inc(tokens)
                case ev.TurnEnd():
                    self._ended.labels(run.agent, run.status).inc()
                    if run.stop_requested_at:
                        latency = run.now - run.stop_requested_at
                        self._stops.labels(run.agent).observe(latency.total_seconds())
                case ev.RunTakenOver():
                    self._takeovers.labels(run.agent).inc()
                case ev.EffectUnknown():
                    self._unknown.labels(run.agent, data.cause).inc()
                case ev.ModelTurnedAway() if run.config:
                    self._refused.labels(run.agent, run.config.model).inc()

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"onceward_{name}", meaning, ["agent", *labels], registry=self.registry)

    def _histogram(self, name: str, meaning: str, *labels: str) -> Histogram:
        return Histogram(
            f"onceward_{name}_seconds", meaning, labels, buckets=_SECONDS, registry=self.registry
        )


class StuckCalls(Collector):
    """A series for each tool or hook that is stuck now."""

    def __init__(self, read: Callable[[], Mapping[str, int]]) -> None:
        self._read = read

    def collect(self) -> Iterator[Metric]:
        meaning = "Calls that live on past their deadlines, or block the event loop."
        family = GaugeMetricFamily("onceward_worker_stuck_calls", meaning, labels=["code"])
        for label, count in self._read().items():
            family.add_metric([label], count)
        yield family
