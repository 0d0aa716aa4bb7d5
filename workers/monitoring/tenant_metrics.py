"""The metrics of priorities, gates and budgets. No tenant is a label."""

from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily

from onceward.models.db.tx import Tx
from onceward.models.reads import fleet_counts, gates

_OF_PRIORITIES = {
    "priority_backlog_runs": ("runs", "Runs that could start."),
    "priority_backlog_age_seconds": ("age", "How long the oldest of them has waited."),
}
_OF_GATES = {
    "gate_waiting": ("waiting", "Calls and requests that wait at the gate."),
    "gate_wait_age_seconds": ("age", "How long the oldest of them has waited."),
    "gate_used": ("used", "Places taken, or calls or tokens in the window."),
}
_OF_BUDGETS = {
    "budget_spent_usd": ("usd", "Dollars spent in the current period."),
    "budget_spent_tokens": ("tokens", "Tokens used in the current period."),
    "budget_unpriced_requests": ("unpriced_requests", "Its replies that had no known price."),
    "budget_exhausted_keys": ("exhausted_keys", "Keys that have reached their limit."),
}


def read_gauges(tx: Tx) -> list[GaugeMetricFamily]:
    return [
        *_gauges(_OF_PRIORITIES, ["priority"], [*fleet_counts.backlog_by_priority(tx)]),
        *_gauges(_OF_GATES, ["gate", "kind"], [*gates.gate_totals(tx)]),
        *_gauges(_OF_BUDGETS, ["budget"], [*gates.budget_totals(tx)]),
    ]


def _gauges(
    metrics: dict[str, tuple[str, str]], labels: list[str], totals: list[object]
) -> Iterator[GaugeMetricFamily]:
    for name, (field, meaning) in metrics.items():
        gauge = GaugeMetricFamily(f"onceward_{name}", meaning, labels=labels)
        for total in totals:
            gauge.add_metric([getattr(total, it) for it in labels], float(getattr(total, field)))
        yield gauge
