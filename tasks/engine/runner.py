"""Taking a run on a wake-up, and seeing its execution through stale drafts and outages."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf

from onceward.core.engine import events as ev
from onceward.core.engine import needs
from onceward.core.engine.draft import Draft
from onceward.core.engine.recovery import plan_stop
from onceward.core.engine.runs import RunRecord
from onceward.core.errors import Failure, NotMigrated, OncewardError, Unavailable
from onceward.core.limits import GIVE_UP_AT_TAKEOVER, ISOLATE_AT_TAKEOVER
from onceward.models.db.tx import Tx
from onceward.models.engine import fairness, notes, runs, waits, workers
from onceward.models.engine.commits import Stale
from onceward.tasks.engine.application.caller import note_failure
from onceward.tasks.engine.driver import Driver, EndHook, Lacking
from onceward.tasks.engine.execution import Execution
from onceward.tasks.engine.feature import Feature
from onceward.tasks.engine.hooks import HandingBack
from onceward.tasks.engine.loop import drive, hand_back
from onceward.tasks.engine.reconcile import give_up
from onceward.tasks.engine.runtime import Runtime, log


def execute(runtime: Runtime, features: Feature, run_id: str, token: str | None = None) -> str:
    """Execute the run if it can be claimed, and say how it was left.

    With a `token`, go on under the claim of the parent process that isolated the run.
    """
    outcome = _execute_once(runtime, features, run_id, token)
    # An answer that came as the run was pausing sent its wake-up too early to be of use.
    while outcome == "waiting" and runtime.backend.read(lambda tx: waits.any_due(tx, run_id)):
        if token or runtime.draining.is_set():
            break
        outcome = _execute_once(runtime, features, run_id, None)
    return outcome


def _execute_once(runtime: Runtime, features: Feature, run_id: str, token: str | None) -> str:
    def read(tx: Tx) -> Draft | None:
        run = runs.find(tx, run_id)
        is_ours = run and (token or _claimable(runtime, tx, run))
        return runtime.warm.load(tx, run) if run and is_ours else None

    while draft := runtime.shortcuts.read_new(run_id) or runtime.backend.read(read):
        held_under = draft.run.lease_until and draft.run.claim
        if token and token != held_under:
            break
        if lacking := features.lacking(draft):
            return _leave(runtime, draft.run, lacking)
        if outcome := _Runner(runtime, features, draft, token).run():
            return outcome
    return "skipped"


def _leave(runtime: Runtime, run: RunRecord, lacking: Sequence[str]) -> str:
    if lacking:
        runtime.backend.commit("lacking", lambda tx: runs.note_lacking(tx, run, lacking))
    return "left to other workers"


def _claimable(runtime: Runtime, tx: Tx, run: RunRecord) -> bool:
    if run.ended or run.leased:
        return False
    if run.lease_until is not None:
        # An outage expires every lease at once. Their holders get one lease's time to renew.
        return runtime.may_take_over() or workers.was_seen_to_die(tx, run.worker)
    return run.wake_at is not None or waits.any_due(tx, run.id)


class _Runner:
    def __init__(
        self, runtime: Runtime, features: Feature, draft: Draft, parent_token: str | None
    ) -> None:
        self._runtime, self._features = runtime, features
        self._kind = features.driver_for(runtime.fleet, draft.run)
        hooks = features.hooks_for(runtime.fleet, self._kind.on_end)
        self._execution = execution = Execution(runtime, draft, hooks, parent_token)
        self._isolated = parent_token is not None
        self._driver: Driver | None = None
        self._read_version = execution.draft.run.version
        self._failure: Failure | None = None

    def run(self) -> str | None:
        """None means that the claim did not commit, so the run may be worth another try."""
        execution, runtime = self._execution, self._runtime
        owner = execution.draft.run.owner
        runtime.executions[execution.token] = execution
        try:
            with runtime.observer.executing(execution):
                outcome = self._see_through()
            if outcome and runtime.settings.runs_per_owner:
                runtime.backend.commit("unpark", lambda tx: fairness.unpark(tx, owner, 1))
            return outcome
        except _OwnerAtLimit:
            runtime.backend.commit("park", lambda tx: fairness.park(tx, owner))
            return "parked"
        except _Isolated:
            return "isolated"
        except Lacking as lacking:
            return _leave(runtime, execution.draft.run, lacking.args)
        except Exception as error:
            self._fault(error)
            raise
        finally:
            del runtime.executions[execution.token]
            execution.close()
            if self._driver:
                self._driver.close()

    def _fault(self, error: Exception) -> None:
        """Keep the traceback, and leave the run under a lease that will expire.

        Unclaimed, it would meet the same error for ever. This way its takeovers are counted.
        """
        execution, version = self._execution, self._read_version
        if isinstance(error, Unavailable | NotMigrated):
            return
        if not execution.claimed:
            execution.forget_unadmitted()
            execution.reload()
            if not execution.claimed and execution.draft.run.version == version:
                execution.claim()
                with suppress(Stale):
                    execution.commit()
        note = note_failure("worker", error)

        def keep(tx: Tx) -> None:
            if runs.find(tx, execution.run_id, lock=True):
                notes.add(tx, execution.run_id, [note])

        self._runtime.backend.commit("note", keep)

    def _see_through(self) -> str | None:
        execution = self._execution
        while True:
            try:
                self._advance()
                execution.commit()
                self._runtime.outage.succeeded()
                return execution.draft.run.status
            except Stale:
                pass
            except (Unavailable, NotMigrated) as error:
                self._runtime.outage.failed(error)
                self._runtime.pause_before_retry()
            if not execution.reload():
                if execution.claimed:
                    return "superseded"
                execution.forget_unadmitted()
                return None
            if execution.draft.run.lease_until is None:
                return execution.draft.run.status  # Only the last commit's reply was lost.
            if lacking := execution.draft.unmet_needs:  # A newer process has added to the run.
                self._give_up_lease("hand on")
                raise Lacking(*lacking)

    def _advance(self) -> None:
        execution, draft = self._execution, self._execution.draft
        nothing_to_run = draft.run.stopped and plan_stop(draft) == "cancel"
        if self._driver is None and not nothing_to_run:
            self._make_driver()
        if not execution.claimed:
            execution.claim()
            if draft.run.lease_until is not None:
                log.warning("Taking over run %s, at epoch %d", draft.run.id, draft.run.epoch)
                execution.commit()  # A takeover counts even if the next thing kills this worker.
            elif draft.run.epoch == 1 and self._runtime.settings.runs_per_owner and self._driver:
                execution.transact("claim", self._check_owner)
        if draft.run.takeovers >= GIVE_UP_AT_TAKEOVER:
            execution.take_answers()  # Or the sweeper would wake a held run for ever.
            self._give_up()
        elif self._driver is None:
            execution.take_decisions()
            self._kind.wind_up(draft)
        elif draft.run.takeovers >= ISOLATE_AT_TAKEOVER and self._may_isolate:
            self._isolate()
        else:
            try:
                self._prepare(self._driver)
                drive(self._driver)
            except HandingBack as handing:
                hand_back(execution, handing.seconds)

    def _make_driver(self) -> None:
        """A driver that cannot be made must not keep its run from being given up."""
        execution, run = self._execution, self._execution.draft.run
        try:
            self._driver = self._kind(execution, self._features.builtins)
        except (Lacking, Unavailable, NotMigrated):
            raise
        except Exception as error:
            taking_over = not execution.claimed and run.lease_until is not None
            if run.takeovers + taking_over < GIVE_UP_AT_TAKEOVER:
                raise
            self._failure = _internal_error(error)

    def _give_up(self) -> None:
        execution, draft = self._execution, self._execution.draft
        end_hook = self._kind.on_end
        if draft.run.takeovers > GIVE_UP_AT_TAKEOVER and end_hook:
            execution.hooks = self._features.hooks_for(
                self._runtime.fleet, _despite_errors(end_hook)
            )
        give_up(draft, self._failure)

    def _check_owner(self, tx: Tx) -> None:
        """This run's own claim is already among those counted."""
        limit = self._runtime.settings.runs_per_owner
        if limit and fairness.executing(tx, self._execution.draft.run.owner) > limit:
            raise _OwnerAtLimit

    def _prepare(self, driver: Driver) -> None:
        if driver.draft.run.config is None and not driver.draft.closing:
            try:
                driver.prepare()
                if driver.is_gated and driver.draft.run.config:
                    driver.draft.require(needs.GATES)
            except (Unavailable, NotMigrated):
                raise
            except OncewardError as error:
                driver.draft.add(ev.RunFailing(Failure(error.code, error.message)))

    @property
    def _may_isolate(self) -> bool:
        return self._runtime.isolate is not None and not self._isolated

    def _isolate(self) -> None:
        """Let a child process go on under this claim. If it dies, the run is taken over at once."""
        execution, runtime = self._execution, self._runtime
        assert runtime.isolate is not None
        execution.commit()
        execution.busy_since = inf
        runtime.isolate(execution.run_id, execution.token)
        self._give_up_lease("child exit")
        raise _Isolated

    def _give_up_lease(self, name: str) -> None:
        execution, runtime = self._execution, self._runtime
        # The heartbeat must not renew what is given up next.
        execution.claimed = execution.renewable = False
        runtime.persist(
            lambda: runtime.backend.commit(
                name, lambda tx: workers.give_up_lease(tx, execution.run_id, execution.token)
            )
        )


def _internal_error(error: Exception) -> Failure:
    return Failure(
        "internal_error",
        f"Each worker that took the run met {type(error).__name__}. `onceward show` has the "
        "traceback.",
    )


def _despite_errors(end_hook: EndHook) -> EndHook:
    """If the hook raises, the run still ends. Its parent is woken, to find no result."""

    def end(tx: Tx, draft: Draft) -> None:
        try:
            with tx.savepoint():
                end_hook(tx, draft)
        except Exception as error:
            notes.add(tx, draft.run.id, [note_failure("end of the run", error)])
            if draft.run.parent_id:
                waits.answer_for_child(tx, draft.run.parent_id, draft.run.id)

    return end


class _OwnerAtLimit(Exception):
    """Rolls the claim back."""


class _Isolated(Exception):
    """The child process has exited."""
