"""The run that carries an approved plan out: a turn, under a grant."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from onceward.core import codec
from onceward.core.caching import cached_property
from onceward.core.engine import events as ev
from onceward.core.engine.draft import Draft
from onceward.core.engine.progress import Effect
from onceward.core.engine.runs import RunConfig, RunRecord
from onceward.core.errors import Conflict, Failure
from onceward.core.plans.changes import Accept, Settle
from onceward.core.plans.messages import REPORT_TOOL, Mandate, briefed_digest
from onceward.core.plans.views import PlanAddress, UnconfirmedCall
from onceward.models import plans
from onceward.models.db.tx import Tx
from onceward.models.engine import journal
from onceward.tasks.engine.driver import AnyTool, Lacking
from onceward.tasks.plans.tools import ReportStep
from onceward.tasks.turns.artifact_reader import READER_NAME, artifact_reader
from onceward.tasks.turns.driver import Turn


def _settle(tx: Tx, draft: Draft) -> None:
    unconfirmed = tuple(
        UnconfirmedCall(call.tool, call.arguments)
        for call in draft.progress.abandoned
        if call.effect  # Inherited ones have no position, and are listed already.
    )
    change = Settle(run_id=draft.run.id, reason=_why_cut(tx, draft), unconfirmed=unconfirmed)
    with suppress(Conflict):  # The run must be able to end, even if its plan was erased.
        plans.apply(tx, _address(draft.run), change)


class PlanRun(Turn):
    on_end = staticmethod(_settle)

    @cached_property
    def mandate(self) -> Mandate:
        return codec.decode(Mandate, codec.encode(self.draft.run.spec.details))

    def offer_tools(self) -> Mapping[str, AnyTool]:
        known = {**super().offer_tools(), REPORT_TOOL: ReportStep(_address(self.draft.run))}
        if self._tools_error:  # The run is about to fail with it.
            return known
        granted = (*self.mandate.grant.tools, REPORT_TOOL)
        if missing := [name for name in granted if name not in known]:
            raise Lacking(*missing)
        reader = artifact_reader(self.execution.runtime.backend)
        return {READER_NAME: reader, **{name: known[name] for name in granted}}

    def configure(self) -> RunConfig:
        config, grant = super().configure(), self.mandate.grant
        if grant.model is not None and grant.model != config.model:
            config = replace(config, model=grant.model, model_by_name=True, fallbacks=())
        if grant.language:
            instructions = f"{config.instructions}\n\nReply in this language: {grant.language}."
            config = replace(config, instructions=instructions.lstrip())
        return config

    def fallback_models(self) -> Sequence[object]:
        """A grant that names a model allows no other."""
        return super().fallback_models() if self.mandate.grant.model is None else ()

    def prepare(self) -> None:
        """The configuration is frozen only with the acceptance, so no effect can precede that."""
        draft, config = self.draft, self.configure()
        digest = briefed_digest(draft.progress.transcript.messages[0])

        def accept(tx: Tx) -> None:
            try:
                plans.apply(tx, _address(draft.run), Accept(run_id=draft.run.id, digest=digest))
            except Conflict as error:
                draft.add(ev.RunFailing(Failure(error.code, error.message)))
            else:
                draft.freeze(config)

        self.execution.transact("accept plan", accept)

    def start(self, effect: Effect) -> None:
        """What an earlier run of the execution abandoned is refused as if this one had."""
        abandoned = self.draft.progress.abandoned
        inherited = (ev.ToolCalled("", "", c.tool, c.arguments) for c in self.mandate.unconfirmed)
        abandoned += [call for call in inherited if call not in abandoned]
        super().start(effect)


def _address(run: RunRecord) -> PlanAddress:
    return PlanAddress(run.owner, run.spec.details["planner"], run.session)


def _why_cut(tx: Tx, draft: Draft) -> str | None:
    end = draft.progress.end
    assert end is not None
    if end.error:
        return f"The run failed with {end.error.code}: {end.error.message}"
    if end.outcome == "completed":
        return None
    events = (event.data for event in journal.read(tx, draft.run.id))
    reason = next((data.reason for data in events if isinstance(data, ev.StopRequested)), None)
    return reason or "The run was stopped."
