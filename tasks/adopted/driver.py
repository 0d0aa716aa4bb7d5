"""A turn whose loop is another framework's."""

import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any

from onceward.core.adopted.agents import AdoptedAgent
from onceward.core.adopted.hosts import PASSED_OVER, UNSUPPORTED
from onceward.core.engine import events as ev
from onceward.core.engine import needs, replies
from onceward.core.engine.moves import end
from onceward.core.engine.outcomes import give_error, give_result
from onceward.core.engine.progress import SUMMARY_STEP, Effect
from onceward.core.engine.results import clean_text, describe_exception, encode_result
from onceward.core.engine.runs import RunConfig
from onceward.core.errors import ConfigurationError, Failure, OncewardError
from onceward.core.limits import INPUT_BYTES
from onceward.core.workflows.runs import CHILD_TURN
from onceward.tasks.adopted.calls import LOST, FrameworkTool
from onceward.tasks.adopted.hosting import Finished, Sending, Told, TurnHost
from onceward.tasks.engine.driver import AnyTool, Lacking
from onceward.tasks.engine.replay.asks import Ask, Recorded
from onceward.tasks.engine.replay.driver import Replayed
from onceward.tasks.engine.replay.program import Code
from onceward.tasks.turns.driver import Turn

_KINDS = ("turn", "delegate", CHILD_TURN)
_BY_ITSELF = {"by": "framework"}


class AdoptedTurn(Replayed, Turn):
    pauses_with_timers = True  # A framework's own, such as a connection's keep-alive.

    @property
    def _adopted(self) -> AdoptedAgent:
        assert isinstance(self.agent, AdoptedAgent)
        return self.agent

    def check_loop(self, stated: Collection[str]) -> None:
        if self._adopted._framework.need not in stated:
            raise Lacking(self.another_loop())

    def configure(self) -> RunConfig:
        if self.draft.run.kind not in _KINDS:
            raise ConfigurationError(
                f"Agent {self.agent.name!r} is adopted, so its tools cannot be narrowed to those "
                "of a plan or a ticket. Use an Agent."
            )
        stated = (needs.REPLAY, self._adopted._framework.need)
        return replace(super().configure(), parallel_tools=True, needs=stated)

    @property
    def replays(self) -> bool:
        """A summary of the history comes first, as in any turn."""
        progress = self.draft.progress
        if self.draft.run.config is None or str(SUMMARY_STEP) in progress.effects:
            return False
        return bool(progress.step or progress.calls) or not self._summary_due()

    def code(self) -> Code:
        requests = self._model_requests
        messages = requests.opening()
        own: Mapping[str, AnyTool] = {name: self.tools[name] for name in self.config.tools}
        host = TurnHost(
            self._adopted,
            self.execution.context("deps", self.execution.runtime.settings.hook_seconds),
            messages,
            requests.bare_request(),
            own,
            has_artifact=requests.conversation.mentions_artifact,
        )
        return Code(f"agent {self.agent.name}", host.run)

    def open(self, ask: Ask) -> str:
        if isinstance(ask.payload, Sending):
            self._journal_told(ask.payload.told)
        return super().open(ask)

    def is_asked(self, call: ev.ToolCalled) -> bool:
        result = self.draft.progress.results.get(call.effect)
        return result is None or result.opaque != _BY_ITSELF

    def request(self, effect: Effect, ask: Ask) -> None:
        if not self._model_requests.send(effect, ask.payload, aside=ask.payload.request.aside):
            self.restart()  # The framework must be given less history.

    def start(self, effect: Effect) -> None:
        reply, call = self.draft.progress.reply, effect.call
        if reply and call and call.call_id in _cut_off(reply) and not effect.attempt:
            give_error(self.draft, effect, "call_cut_off", replies.why_not_made(reply))
        else:
            super().start(effect)

    def tool_for(self, call: ev.ToolCalled) -> AnyTool | None:
        tool, effect = super().tool_for(call), self.draft.progress.effects.get(call.effect)
        if isinstance(tool, FrameworkTool) and effect:
            tool.heed(effect)
        return tool

    def whole(self, event: ev.ToolResulted | ev.AssistantMessage) -> Recorded | None:
        """A model is given a spilled result's receipt, and not all of it."""
        progress, failure = self.draft.progress, None
        if isinstance(event, ev.ToolResulted):
            failure = Failure(UNSUPPORTED, event.content) if event.code == UNSUPPORTED else None
            if LOST in (event.opaque or ()):
                message = (
                    f"Tool {event.tool!r} did run, but the agent needs its value, which cannot be "
                    f"stored. Have it return at most {INPUT_BYTES} bytes of plain or typed data."
                )
                failure = Failure(UNSUPPORTED, message)
        elif event.message.partial:
            return None
        elif event is progress.reply and event.finish_reason != PASSED_OVER:
            if self._withheld_history():
                self.restart()
            else:
                failure = replies.failure_of(progress)
        if failure and not progress.failure:
            self.draft.add(ev.RunFailing(failure))
        return None if failure else Recorded(event)

    def finish(self, value: Finished) -> None:
        draft, output = self.draft, value.output
        self._journal_told(value.told)
        if len(json.dumps(output, ensure_ascii=False).encode(errors="replace")) > INPUT_BYTES:
            message = f"The agent's output is larger than {INPUT_BYTES} bytes."
            draft.add(ev.RunFailing(Failure("answer_too_large", message)))
        elif not output and (failure := replies.empty_turn(draft.progress)):
            draft.add(ev.RunFailing(failure))
        elif isinstance(output, str):
            end(draft, text=output)
        else:
            end(draft, output)

    def failure_of(self, error: BaseException) -> Failure:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        # A framework may wrap what it did not raise itself.
        for cause in (error, error.__cause__):
            if isinstance(cause, OncewardError):
                return Failure(cause.code, cause.message)
        return Failure("agent_failed", f"The agent raised {describe_exception(error)[:2000]}")

    def _journal_told(self, told: list[Told | ev.ToolShown]) -> None:
        """Later turns are shown these calls too, so each needs its result."""
        self.draft.add(*(it for it in told if isinstance(it, ev.ToolShown)))
        progress = self.draft.progress
        # A retry has those that were journalled with the request that failed.
        latest = takewhile(
            lambda it: not isinstance(it, ev.AssistantMessage),
            progress.entries[::-1] if progress.copied_steps else (),
        )
        known = {it.call_id for it in latest if isinstance(it, ev.ToolResulted)}
        for call, text, is_error in (it for it in told if isinstance(it, Told)):
            if call.id in known:
                continue
            effect = super().open(Ask(call.tool, call.arguments, _NO_TOOL, call.id))
            said = replace(encode_result(clean_text(text)), opaque=_BY_ITSELF)
            status: ev.ResultStatus = "error" if is_error else "ok"
            draft = self.draft
            give_result(draft, draft.progress.effects[effect], status, said, source="runtime")


_NO_TOOL: Any = object()


def _cut_off(reply: ev.AssistantMessage) -> list[str]:
    calls = reply.message.calls
    return [calls[int(it.partition(".")[2])].id for it in replies.cut_off_calls(reply)]
