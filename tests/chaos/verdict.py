"""Comparing the journals with the outside world's books."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from onceward.core.engine import events as ev
from onceward.core.scripts.records import EffectKeys
from onceward.testing.promises import broken_promises

REPEATS = "effects repeated"
_CHECKS = (
    REPEATS,
    "effects misreported to the model",
    "dispatches with no admission",
    "runs lost, doubled or stuck",
    "runs that neither completed nor were stopped",
    "journal faults (admission after Stop, blind retry, no approval, not one result per call)",
    "errors in workers or callers",
)


@dataclass(frozen=True)
class Verdict:
    facts: dict[str, dict[str, int]]
    problems: dict[str, list[str]]

    @property
    def passed(self):
        return not any(self.problems.values())

    def __str__(self):
        sections = {**self.facts, "Checks": {k: len(v) for k, v in self.problems.items()}}
        lines = []
        for title, counts in sections.items():
            lines += [title, *(f"{count:>9,}  {name}" for name, count in counts.items())]
        lines += [f"! {line}" for found in self.problems.values() for line in found[:5]]
        return "\n".join([*lines, "PASSED" if self.passed else "FAILED"])


def judge(records, books, desk, *, may_fail_with, errors, acting, gated):
    """By check, what is wrong. `acting` and `gated` name tools."""
    repeats, misreported, unadmitted, lost, unfinished, journal, _ = _CHECKS
    found = defaultdict(list)
    requests, effects = Counter(books["requests"]), Counter(books["effects"])
    for key, uses in _calls_by_key(records).items():
        record, call = uses[-1]
        where = f"{call.tool} at {call.effect} of run {record.run.id}"
        admitted = sum(it.effect == c.effect for r, c in uses for it in r.admissions)
        results = [r.results[c.effect].status for r, c in uses if c.effect in r.results]
        succeeded = results.count("ok")
        if requests.pop(key, 0) > admitted:
            found[unadmitted].append(f"{where} was sent more often than admitted")
        if effects[key] > 1:
            found[repeats].append(f"{where} took effect {effects[key]} times")
        elif call.tool in acting and len(results) == len(uses) and effects[key] != succeeded:
            found[misreported].append(f"{where} is {results}, with {effects[key]} effects")
    for record in records:
        run = record.run
        error = record.events[-1].data.error if run.status == "failed" else None
        if not run.ended:
            found[lost].append(f"run {run.id} is still {run.status}")
        elif run.id in desk.stopped and run.status != "cancelled":
            found[journal].append(f"run {run.id} is {run.status} after a Stop's receipt")
        elif error and error.code not in may_fail_with:
            found[unfinished].append(f"run {run.id} failed: {error.code}: {error.message}")
    found[unadmitted] += [f"no journal has the effect key {key}" for key in requests]
    found[lost] += [f"run {id} is gone" for id in desk.accepted - {r.run.id for r in records}]
    firsts = [r.run for r in records if not (r.run.parent_id or r.is_copy)]
    turns = Counter(run.spec.metadata.get("turn") for run in firsts)
    found[lost] += [f"{key} has {n} runs" for key, n in turns.items() if key and n > 1]
    if not any(record.run.status == "completed" for record in records):
        found[unfinished].append("no run completed")
    found[journal] += broken_promises(
        records,
        {
            (r.run.id, it.effect, it.epoch)
            for r in records
            for it in r.admissions
            if it.name in gated
        },
    )
    found[_CHECKS[-1]] = errors
    return {check: found[check] for check in _CHECKS}


def _calls_by_key(records):
    """The runs of one script, or a run and its retries, may each have a call with the same key."""
    uses = defaultdict(list)
    for record in records:
        key_of = EffectKeys(record.run.origin, record.events)
        for effect, call in record.own_calls.items():
            uses[key_of(effect)].append((record, call))
    return uses


def recoveries(records):
    """How much recovering there was to do. A run that needed none would prove nothing."""
    counts = Counter()
    for record in records:
        for event in record.events:
            match event.data:
                case ev.RunTakenOver():
                    counts["takeovers"] += 1
                case ev.EffectUnknown(cause=cause):
                    counts[f"attempts of unknown outcome: {cause.replace('_', ' ')}"] += 1
                case ev.ToolResulted(source="reconciler" | "operator" as source):
                    counts[f"found done by the {source}"] += 1
                case ev.EffectNotDone(source="reconciler" | "operator" as source):
                    counts[f"found not done by the {source}"] += 1
    return dict(sorted(counts.items()))
