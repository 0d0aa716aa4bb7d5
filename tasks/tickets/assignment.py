"""An assignment: a child that works from its packet, with its contract's tools."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from onceward.core.conversation.messages import Message, Text
from onceward.core.engine import events as ev
from onceward.core.engine.moves import end
from onceward.core.engine.runs import RunConfig
from onceward.core.errors import Failure, OncewardError
from onceward.core.tickets.assignments import spec_hash
from onceward.models.db.tx import Tx
from onceward.service import assignments
from onceward.tasks.delegates.child import ChildTurn
from onceward.tasks.delegates.feature import DELEGATES
from onceward.tasks.engine.builtins import Builtin
from onceward.tasks.engine.driver import AnyTool
from onceward.tasks.tickets.assignee_tools import ASSIGNEE_TOOLS, identify

BRIEFING = (
    "You are working on one ticket. The first message is its packet, in JSON. Meet the contract's "
    "objective and acceptance criteria, within its constraints. Keep your steps with "
    "update_work_plan, use ask_question if you cannot go on, and finish by calling submit_work."
)
REMINDER = "Nothing is handed in yet. If the work is done, call submit_work with your evidence."


class AssignmentTurn(ChildTurn):
    on_end = staticmethod(assignments.conclude)

    def builtins(self) -> Sequence[Builtin[Any]]:
        """An assignee neither proposes plans nor supervises, whatever its agent does elsewhere."""
        return [*DELEGATES.builtins(self.agent, self.draft.run), *ASSIGNEE_TOOLS]

    def offer_tools(self) -> Mapping[str, AnyTool]:
        return {**super().offer_tools(), **{tool.name: tool for tool in ASSIGNEE_TOOLS}}

    def prepare(self) -> None:
        """The admission and the configuration commit together, or neither does."""
        self.execution.commit()
        config, draft = self.configure(), self.draft
        packet = draft.progress.transcript.messages[0].text
        presented = spec_hash(draft.run.agent, self.directive.tools or (), packet)

        def admit(tx: Tx) -> None:
            assignments.admit(tx, *identify(draft.run), self.orders.nonce, presented)
            draft.freeze(config)

        self._report("admit assignment", admit)

    def configure(self) -> RunConfig:
        config = super().configure()
        instructions = f"{config.instructions}\n\n{BRIEFING}".lstrip()
        return replace(config, instructions=instructions, output_schema=None)

    def proceed(self) -> None:
        draft = self.draft
        if draft.progress.step == 0:
            self._report(
                "run assignment", lambda tx: assignments.mark_running(tx, *identify(draft.run))
            )
        if not draft.closing:
            super().proceed()

    def conclude(self, text: str) -> None:
        """A model that answers in words is reminded once. After that, its ticket is blocked."""
        if self.draft.progress.corrections:
            end(self.draft)
        else:
            self.draft.add(ev.UserMessage(Message("user", (Text(REMINDER),))))

    def _report(self, name: str, work: Callable[[Tx], None]) -> None:
        """If the ticket refuses, the run fails."""

        def attempt(tx: Tx) -> None:
            try:
                with tx.savepoint():
                    work(tx)
            except OncewardError as error:
                self.draft.add(ev.RunFailing(Failure(error.code, error.message)))

        self.execution.transact(name, attempt)
