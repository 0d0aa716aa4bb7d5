"""A kind of run: what it is given, what it does when every effect has its result, and its end."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar
from weakref import WeakMethod

from onceward.core import clock
from onceward.core.conversation.inference import ModelReply
from onceward.core.definitions.agents import Agent
from onceward.core.definitions.tools import Tool
from onceward.core.engine.draft import Draft
from onceward.core.engine.events import ToolCalled
from onceward.core.engine.moves import end
from onceward.core.engine.progress import Effect
from onceward.core.engine.runs import RunConfig, RunRecord
from onceward.models.db.tx import Tx
from onceward.tasks.engine.builtins import Builtin
from onceward.tasks.engine.calls import Calls
from onceward.tasks.engine.execution import Execution

AnyTool = Tool[..., Any] | Builtin[Any]
BuiltinsOf = Callable[[Agent, RunRecord], Sequence[Builtin[Any]]]
EndHook = Callable[[Tx, Draft], None]

ANSWER_SECONDS = 0.25


class Lacking(Exception):
    """This worker cannot serve the run. The arguments name what it lacks."""


class Driver(ABC):
    """Lives as long as one execution. It keeps nothing that a new draft could contradict."""

    on_end: ClassVar["staticmethod[[Tx, Draft], None] | None"] = None
    """A static method, called in the transaction that ends a run of this kind, however it ends."""
    _answers_at = 0.0

    def __init__(self, execution: Execution, builtins_of: BuiltinsOf) -> None:
        """Called before the claim. Raises `Lacking` to leave the run to other workers."""
        self.execution, self.builtins_of = execution, builtins_of
        self.tools: Mapping[str, AnyTool] = self.offer_tools()
        config = execution.draft.run.config
        if config and (missing := [name for name in config.tools if name not in self.tools]):
            raise Lacking(*missing)
        self.calls = Calls(execution, WeakMethod(self.tool_for))

    @property
    def draft(self) -> Draft:
        return self.execution.draft

    @property
    def config(self) -> RunConfig:
        assert self.draft.run.config is not None
        return self.draft.run.config

    @property
    def is_gated(self) -> bool:
        return any(isinstance(tool, Tool) and tool.gates for tool in self.tools.values())

    @abstractmethod
    def offer_tools(self) -> Mapping[str, AnyTool]:
        """Every tool that this worker could give the run, by name."""

    @abstractmethod
    def prepare(self) -> None:
        """Freeze the configuration, at the first claim. An `OncewardError` fails the run."""

    @abstractmethod
    def proceed(self) -> None:
        """Every effect has its result: ask for more, or end the run."""

    @staticmethod
    def wind_up(draft: Draft) -> None:
        """End a run that may admit nothing more. It needs no agent."""
        end(draft)

    def tool_for(self, call: ToolCalled) -> AnyTool | None:
        return self.tools.get(call.tool) if call.tool in self.config.tools else None

    def advance(self) -> None:  # noqa: B027
        """Called before each move, to add whatever follows from the results so far."""

    def wait(self) -> None:
        """Attempts are in flight, and there is nothing else to do."""
        if not (self.draft.progress.open_waits and self.heeds_answers):
            self.execution.wait()
        elif (left := self._answers_at - clock.now()) > 0:
            self.execution.wait(left)
        else:
            self._answers_at = clock.now() + ANSWER_SECONDS
            self.execution.take_answers()

    @property
    def heeds_answers(self) -> bool:
        """Whether one effect's wait may end while another's call is under way."""
        return bool(self.draft.progress.queued)  # A gate keeps room for it meanwhile.

    def may_pause(self) -> bool:
        return True

    def start(self, effect: Effect) -> None:
        self.calls.start(effect)

    def retrieve(self, effect: Effect) -> ModelReply | None:
        """The reply to a lost model request, if it can still be had."""
        return None

    def cancel_reply(self, effect: Effect) -> None:  # noqa: B027
        """Stop the provider from writing a lost request's reply, which nobody will wait for."""

    def close(self) -> None:  # noqa: B027
        """The execution is over, whether or not the run is."""
