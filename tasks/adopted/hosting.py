"""The host that a framework's loop is given. Each thing that it is asked becomes an ask."""

import asyncio
import inspect
import json
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from concurrent.futures import Future
from contextvars import copy_context
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, NamedTuple

from onceward.core.adopted import carrying
from onceward.core.adopted.agents import AdoptedAgent
from onceward.core.adopted.hosts import PASSED_OVER, Answer, Host, Invocation, Request
from onceward.core.conversation.inference import (
    Listener,
    Model,
    ModelBusy,
    ModelRefused,
    ModelReply,
    ModelRequest,
    ToolSchema,
)
from onceward.core.conversation.messages import Message, ToolCall
from onceward.core.definitions.context import Context
from onceward.core.engine import events as ev
from onceward.core.engine.results import Encoded, clean_text
from onceward.core.errors import ConfigurationError, ToolError
from onceward.core.limits import INLINE_RESULT_BYTES
from onceward.core.workflows.failures import exception_for
from onceward.core.workflows.plain import Unstorable, as_plain
from onceward.tasks.adopted.calls import NO_POLICY, FrameworkTool, enter
from onceward.tasks.engine.application.caller import LOOP
from onceward.tasks.engine.driver import AnyTool
from onceward.tasks.engine.replay.asks import Ask
from onceward.tasks.engine.replay.async_program import AsyncProgram
from onceward.tasks.engine.replay.steps import Step
from onceward.tasks.turns.artifact_reader import READER_NAME


class Told(NamedTuple):
    call: ToolCall
    text: str
    is_error: bool


@dataclass(frozen=True, slots=True)
class Finished:
    output: Any
    told: list[Told | ev.ToolShown]


class Sending(Model):
    """One of the framework's requests. It is sent from the loop that its clients belong to."""

    def __init__(self, request: Request, told: list[Told | ev.ToolShown]) -> None:
        self.name, self.request, self.told = request.model, request, told
        self._variables = copy_context()

    @property
    def cooldown_key(self) -> str:
        return self.request.cooldown_key or self.name

    def start(self, request: ModelRequest, listener: Listener) -> Future[ModelReply]:
        return LOOP.submit(self._send(request, listener))

    async def _send(self, request: ModelRequest, listener: Listener) -> ModelReply:
        enter(self._variables)
        try:
            return await self.request.send(request, listener)
        except (ModelBusy, ModelRefused) as error:
            if not self.request.falls_back:
                raise
            return ModelReply(
                message=Message("assistant", ()),
                finish_reason=PASSED_OVER,
                finish_detail=error.message,
                cached_tokens=0,
                reasoning_tokens=0,
                cost=Decimal(0),
            )


class TurnHost(Host):
    def __init__(
        self,
        agent: AdoptedAgent,
        context: Context,
        messages: Sequence[Message],
        request_for_files: ModelRequest,
        own: Mapping[str, AnyTool],
        *,
        has_artifact: bool,
    ) -> None:
        self.messages, self.request_for_files = messages, request_for_files
        self.session = context.session
        self._agent, self._context, self._has_artifact = agent, context, has_artifact
        self._own = {k: v for k, v in own.items() if k not in agent._framework.tools}
        self._calls: dict[str, ToolCall] = {}
        self._told: list[Told | ev.ToolShown] = []
        self._unscreened: dict[str, ev.ToolResulted] = {}
        self.untold: set[str] = set()
        self.notices: dict[str, str] = {}

    async def run(self, program: AsyncProgram) -> Finished:
        self._program, deps = program, self._agent._deps
        if inspect.iscoroutinefunction(deps):
            deps = deps(self._context)
        elif callable(deps):  # It may well ask a database.
            deps = await asyncio.to_thread(deps, self._context)
        self.deps = await deps if inspect.iscoroutine(deps) else deps
        output = await self._agent._framework.run(self)
        try:
            plain = clean_text(output) if isinstance(output, str) else as_plain(output)
        except Unstorable as error:
            message = (
                f"In the agent's output, {error}. Give the agent an output that JSON can hold."
            )
            raise ConfigurationError(message, code="value_not_storable") from None
        return Finished(plain, self._take_told())

    async def request(self, request: Request) -> ev.AssistantMessage:
        sending = Sending(request, [] if request.aside else self._take_told())
        reply = (await self._program.ask(Ask.model(sending, request.branch))).event
        assert isinstance(reply, ev.AssistantMessage)
        if not request.aside:
            self._calls = {call.id: call for call in reply.message.calls}
            self.untold, self._unscreened = set(self._calls), {}
        return reply

    async def call(self, invocation: Invocation) -> Answer:
        policies = self._agent._policies
        policy = policies.get(invocation.name) or policies.get(invocation.alias, NO_POLICY)
        tool = FrameworkTool(invocation, policy, self.deps)
        if invocation.is_gate and any(gate.kind == "concurrency" for gate in tool.gates):
            raise ConfigurationError(
                f"The tool {invocation.name!r} is an agent, which Concurrency cannot bound. Give "
                "the gate to that agent's tools, or to adopt(gates=) for model requests."
            )
        tool.is_screened = self._agent._framework.screens_results
        arguments = (tool.approval and invocation.as_run) or invocation.arguments
        result = await self._ask(invocation.name, arguments, tool, invocation.call_id)
        if result.notice and invocation.inner_id:
            self.notices[invocation.inner_id] = result.notice
        opaque = result.opaque or {}
        if not tool.has_run:
            carrying.restore(self.deps, opaque.get("deps", {}))
        return replace(_answer(result), native=json.loads(opaque.get("native", "null")))

    async def step(self, name: str, work: Callable[[], Awaitable[Any]], **identity: Any) -> Any:
        variables, has_run = copy_context(), False

        async def recorded() -> Encoded:
            nonlocal has_run
            enter(variables)
            before = carrying.snapshot(self.deps)
            native, has_run = json.dumps(await work()), True
            opaque = {"native": native, "deps": carrying.assigned(self.deps, before)}
            return Encoded(b"", "text/plain", True, opaque=opaque)

        step = Step(name, recorded, style="async")
        result = await self._ask(step.name, identity, step, "")
        if result.is_error or result.opaque is None:
            raise exception_for(result, result.content, "agent_failed")
        if not has_run:
            carrying.restore(self.deps, result.opaque["deps"])
        return json.loads(result.opaque["native"])

    def asked(self, call_id: str) -> tuple[str, dict[str, Any] | str] | None:
        call = self._calls.get(call_id)
        return (call.tool, call.arguments) if call else None

    def told(self, call_id: str, text: str, *, is_error: bool = False) -> None:
        if call_id not in self.untold:
            return
        self.untold.remove(call_id)
        if result := self._unscreened.pop(call_id, None):
            changed = None if text == result.content else clean_text(text[:INLINE_RESULT_BYTES])
            self._told.append(ev.ToolShown(result.effect, changed))
        else:
            self._told.append(Told(self._calls[call_id], text, is_error))

    def own_tools(self) -> Sequence[ToolSchema]:
        hidden = None if self._has_artifact else READER_NAME
        return [tool.schema for name, tool in self._own.items() if name != hidden]

    async def call_own(self, name: str, arguments: dict[str, Any] | str, call_id: str) -> Answer:
        return _answer(await self._ask(name, arguments, self._own[name], call_id))

    def check_policies(self, found: Collection[str], *, complete: bool) -> None:
        self._agent._check_policies(found, complete=complete)

    async def _ask(
        self, name: str, arguments: dict[str, Any] | str, tool: AnyTool, call_id: str
    ) -> ev.ToolResulted:
        # A second call under one id, as when middleware repeats it, is not the model's.
        call_id = call_id if call_id in self.untold and call_id not in self._unscreened else ""
        self.untold.discard(call_id)
        result = (await self._program.ask(Ask(name, arguments, tool, call_id))).event
        assert isinstance(result, ev.ToolResulted)
        self._has_artifact |= result.artifact_id is not None
        if call_id and result.notice:
            self.notices[call_id] = result.notice
        if call_id and self._agent._framework.screens_results:
            self._unscreened[call_id] = result
            self.untold.add(call_id)
        return result

    def _take_told(self) -> list[Told | ev.ToolShown]:
        for call_id in [it for it in self._calls if it not in self._unscreened]:
            self.told(call_id, "The agent's framework dealt with this call, and no tool ran.")
        told, self._told = self._told, []
        return told


def _answer(result: ev.ToolResulted) -> Answer:
    return Answer(
        result.content, error=(result.code or ToolError.code) if result.is_error else None
    )
