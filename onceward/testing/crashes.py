"""Running a scenario once for every point at which it can crash."""

import logging
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, cast
from uuid import uuid4

from onceward.client.client import Client
from onceward.core.api.views import Held, Run
from onceward.core.engine.results import describe_exception, encode_result
from onceward.core.errors import ConfigurationError, Conflict, OncewardError
from onceward.core.workflows.plain import Unstorable, as_plain
from onceward.core.workflows.runs import WORKFLOW
from onceward.models import simulation
from onceward.models.db.tx import Tx
from onceward.models.reads import runs as run_views
from onceward.service import artifacts
from onceward.tasks.engine.runtime import log
from onceward.testing.diagnosis import diagnose, explain_count, explain_hold
from onceward.testing.faults import Fault, Insisting, Point, faults_at
from onceward.testing.harness import Agents, Harness
from onceward.testing.promises import Record, broken_promises, read_records
from onceward.testing.report import CrashReport, Finding
from onceward.testing.witness import Witness

Scenario = Callable[[Harness], object]


def crash_test(
    agents: Agents,
    scenario: str | Mapping[str, Any] | Scenario,
    *,
    reset: Callable[[], object] | None = None,
    effects: Mapping[str, Callable[[], int]] | None = None,
    stop: bool = False,
    after: str | None = None,
    database_url: str | None = None,
) -> CrashReport:
    """Run the scenario with no fault, then once for each fault that could strike it.

    The tools really run, dozens of times, so point them at fakes or a sandbox. Onceward's own state
    starts empty each time, and every call has a new `ctx.effect_key`.

    Args:
        agents: An agent or a workflow, a list of them, or a fleet.
        scenario: A message for the first agent, or the arguments of the first workflow. Every
            approval is then granted, and events time out. Or a function that is given a `Harness`,
            and may assert what it likes. Either way, holds are reported and resolved truthfully.
        reset: Clears the tools' outside state before each run. It is needed unless that state is
            keyed by `ctx.effect_key`.
        effects: By tool name, a function that counts the tool's effects where they land.
        stop: Also record a Stop at each fault. What the scenario raises after that is ignored.
        after: A point such as "after dispatch refund". The worker dies there in every run, and
            the faults strike the recovery that follows.
        database_url: An empty scratch database to use instead of a temporary SQLite one.
    """
    given = [Fault(Point("worker", after))] if after else []
    found: dict[Finding, list[str]] = defaultdict(list)
    with Trials(agents, scenario, reset, effects or {}, database_url) as trials, trials.watching():
        baseline = trials.attempt(given)
        if baseline.error:
            raise baseline.error
        _check_baseline(baseline, after)
        if not callable(scenario):
            _check_turn(baseline)
        for finding in baseline.findings:
            found[finding].append(str(given[0]) if given else "there is no fault at all")
        tried = []
        for fault in (f for point in baseline.points for f in faults_at(point, stop=stop)):
            trial = trials.attempt([*given, fault])
            # Parallel calls may finish in another order, and so share a commit.
            name = str(fault) if trial.struck else "there is no fault at all"
            tried += [name] * trial.struck
            findings = [*trial.findings, *_differences(trial, baseline)]
            if not callable(scenario) and not trial.stopped:
                findings += _other_ending(trial, baseline)
            for finding in dict.fromkeys(findings):
                found[finding].append(name)
    grouped = (replace(finding, faults=tuple(faults)) for finding, faults in found.items())
    return CrashReport(tuple(tried), tuple(grouped))


@dataclass(frozen=True, slots=True)
class Trial:
    struck: bool
    stopped: bool
    points: list[Point]
    records: list[Record]
    runs: list[Run]
    counts: dict[str, int]
    findings: list[Finding]
    error: Exception | None

    @property
    def successes(self) -> Counter[str]:
        results = (result for record in self.records for result in record.results.values())
        return Counter(result.tool for result in results if result.status == "ok")


class Trials(Harness):
    """A harness that starts afresh for each trial, and in which an operator knows the truth."""

    def __init__(
        self,
        agents: Agents,
        scenario: str | Mapping[str, Any] | Scenario,
        reset: Callable[[], object] | None,
        effects: Mapping[str, Callable[[], int]],
        database_url: str | None,
    ) -> None:
        super().__init__(agents, database_url=database_url)
        self._cleanup.callback(self._backend.commit, "wipe", simulation.wipe)
        self.client = cast(Client, Insisting(self.client, self._plan))
        self._scenario, self._reset, self._effects = scenario, reset, effects
        self._witness = Witness()
        self._holds: list[Finding] = []
        self._stopped = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        def is_news(entry: logging.LogRecord) -> bool:
            return entry.levelno > logging.WARNING  # Every takeover here is expected.

        log.addFilter(is_news)
        try:
            with self._witness.watching():
                yield
        finally:
            log.removeFilter(is_news)

    def attempt(self, faults: Sequence[Fault]) -> Trial:
        self._backend.commit("wipe", simulation.wipe)
        self._broker.wakeups.clear()
        self._witness.dispatches.clear()
        self._witness.gated.clear()
        self._handlers.runtime.cooldowns.clear()
        self._holds, self._stopped, self._lives, error = [], False, 1, None
        if self._reset:
            self._reset()
        before = {tool: count() for tool, count in self._effects.items()}
        self._plan.reset(*faults)
        try:
            self._play()
        except Exception as raised:
            error = None if self._stopped else raised
        try:
            self.settle()
        except Exception as raised:
            error = error or raised
        struck, points = not self._plan.faults, self._plan.points
        self._plan.reset()
        records, runs = self._backend.read(lambda tx: (read_records(tx), _runs(tx)))
        counts = {tool: count() - before[tool] for tool, count in self._effects.items()}
        findings = [*self._holds, *self._examine(records, runs)]
        return Trial(struck, self._stopped, points, records, runs, counts, findings, error)

    def _play(self) -> None:
        if callable(self._scenario):
            self._scenario(self)
            return
        is_text = isinstance(self._scenario, str)
        if not (names := list(self._fleet.agents if is_text else self._fleet.workflows)):
            raise ConfigurationError("Give an agent a message, and a workflow a dict of arguments.")
        self._on_watch(self.run(names[0], self._scenario).id)

    def _examine(self, records: list[Record], runs: list[Run]) -> Iterator[Finding]:
        for record in records:
            yield from diagnose(record, self._witness, set(self._effects))
        problems = broken_promises(records, self._witness.gated)
        paused = {(run.owner, run.session) for run in runs if run.waits or run.held}
        for run in runs:
            if not run.ended and (run.stop_requested_at or (run.owner, run.session) not in paused):
                problems.append(f"Run {run.id} is stuck as {run.status}.")
            for artifact in run.artifacts:
                try:
                    artifacts.read(self._backend, None, artifact.id)
                except OncewardError as error:
                    problems.append(error.message)
        for problem in problems:
            for number, run in enumerate(runs, 1):  # So that the same problem reads the same.
                problem = problem.replace(run.id, str(number))
            yield Finding("broken", None, problem)

    def _when_idle(self) -> bool:
        for run in self._backend.read(_runs):
            client = self.client.for_owner(run.owner)
            approvals = [wait for wait in run.waits if "approved" in wait.answers]
            diverged = [explain_hold(it) for it in run.held if it.reason == "diverged"]
            self._holds += [it for it in diverged if it not in self._holds]
            try:
                if holds := [it for it in run.held if it.reason != "diverged"]:
                    self._resolve(run, holds[0])
                elif approvals and not callable(self._scenario):
                    client.approve(run.id, approvals[0].id, key=uuid4().hex)
                else:
                    continue
            except Conflict:
                if not self._stopped:  # Else the fault's Stop overtook the decision.
                    raise
            return True
        return False

    def _resolve(self, run: Run, held: Held) -> None:
        self._holds.append(explain_hold(held))
        client, key = self.client.for_owner(run.owner), uuid4().hex
        if made := self._witness.returned(held.effect_key):
            result = encode_result(made[0].value).data.decode(errors="replace")
            if run.kind == WORKFLOW:  # Its code is given the value, where a model reads text.
                with suppress(Unstorable):
                    result = as_plain(made[0].value)
            client.resolve(run.id, held.id, "done", result=result, key=key)
        elif self._witness.may_have_happened(held.effect_key):
            client.resolve(run.id, held.id, "abandon", key=key)
        elif (early := (held.quiet_at - self._backend.read(simulation.clock)).total_seconds()) > 0:
            self._skip(early + 0.01)
        else:
            client.resolve(run.id, held.id, "not_done", key=key)

    def _stop_all(self) -> None:
        for run in self._backend.read(_runs):
            if run.parent_id is None and not run.ended:
                self._stopped = True
                self.client.for_owner(run.owner).stop(run.id, key=uuid4().hex)


def _runs(tx: Tx) -> list[Run]:
    return [run for run_id in simulation.run_ids(tx) if (run := run_views.find(tx, run_id))]


def _check_baseline(baseline: Trial, after: str | None) -> None:
    """A test that exercises nothing must not pass."""
    if not baseline.runs:
        raise ConfigurationError("The scenario started no run, so there is nothing to crash.")
    if not baseline.struck:
        names = ", ".join(dict.fromkeys(p.name for p in baseline.points if p.actor == "worker"))
        raise ConfigurationError(f"The worker never gets to {after!r}. It gets to: {names}.")
    called = {call.tool for record in baseline.records for call in record.calls.values()}
    if idle := [tool for tool in baseline.counts if tool not in called]:
        raise ConfigurationError(f"effects= names {idle[0]!r}, which the scenario never calls.")


def _check_turn(baseline: Trial) -> None:
    if error := baseline.runs[0].error:
        raise ConfigurationError(f"The turn fails even with no fault: {error.message}")
    if not any(r.calls.keys() & {it.effect for it in r.admissions} for r in baseline.records):
        results = [it for record in baseline.records for it in record.results.values()]
        why = f" {results[0].tool}: {results[0].content[:300]}" if results else ""
        raise ConfigurationError(f"The turn runs no tool, so there is nothing to check.{why}")


def _other_ending(trial: Trial, baseline: Trial) -> Iterator[Finding]:
    usual = baseline.runs[0].status
    if not trial.runs:
        yield Finding("broken", None, "It was lost.")
    elif (run := trial.runs[0]).status != usual:
        why = run.error.message if run.error else ""
        yield Finding("broken", None, f"It is {run.status}, and with no fault {usual}. {why}")


def _differences(trial: Trial, baseline: Trial) -> Iterator[Finding]:
    explained = {finding.tool for finding in trial.findings if finding.kind in ("repeat", "lost")}
    for tool, count in trial.counts.items():
        expected = baseline.counts[tool]
        as_often = trial.successes[tool] >= baseline.successes[tool]
        if tool not in explained and (count > expected or (count < expected and as_often)):
            yield explain_count(tool, count, expected)
    if trial.error:
        frame = traceback.extract_tb(trial.error.__traceback__)[-1]
        where = f"{frame.filename}, line {frame.lineno}"
        yield Finding("broken", None, f"{describe_exception(trial.error)} ({where})")
