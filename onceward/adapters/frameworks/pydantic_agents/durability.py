"""Onceward as one of Pydantic AI's durable engines."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import pydantic_ai as ai
from pydantic_ai import durable_exec

from onceward.adapters.frameworks.pydantic_agents import outputs, requests, tools
from onceward.adapters.frameworks.pydantic_agents.passes import PASS
from onceward.core.errors import ConfigurationError

Operation = durable_exec.DurableOperation[Any, Any, Any]


class Durability(durable_exec.BaseDurabilityCapability[Any]):
    engine_spec: ClassVar = durable_exec.DurabilityEngineSpec(
        engine_name="Onceward",
        durable_unit_noun="effect",
        durable_container_noun="run",
        codec=durable_exec.JSON_CODEC,
        journal_discovery=False,
    )

    @property
    def in_durable_context(self) -> bool:
        return PASS.get() is not None

    def get_durable_operation_backend(self) -> durable_exec.DurableOperationBackend[Any]:
        return _BACKEND

    def get_wrapper_model(self, model: ai.models.Model) -> ai.models.Model | None:
        return requests.wrapper_for(model)

    async def prepare_tools(
        self, ctx: ai.RunContext[Any], tool_defs: list[ai.ToolDefinition]
    ) -> list[ai.ToolDefinition]:
        """`adopt` has seen the tools as they were defined, but a hook may have changed them."""
        if self.in_durable_context and (loose := [it for it in tool_defs if it.durable is False]):
            raise ConfigurationError(
                f"Tool {loose[0].name!r} would not be admitted. Remove its durable=False."
            )
        return await super().prepare_tools(ctx, tool_defs)

    async def wrap_output_process(
        self, ctx: ai.RunContext[Any], *, output_context: Any, output: Any, handler: Any
    ) -> Any:
        if (current := PASS.get()) and output_context.has_function and not ctx.partial_output:
            return await outputs.call(current, output_context, output, handler)
        return await handler(output)

    async def handle_deferred_tool_calls(
        self, ctx: ai.RunContext[Any], *, requests: ai.DeferredToolRequests
    ) -> ai.DeferredToolResults | None:
        """Each call is let through to its admission, where a person must approve it."""
        if (current := PASS.get()) is None or not requests.approvals:
            return None
        ids = [call.tool_call_id for call in requests.approvals]
        current.gated.update(ids)
        return ai.DeferredToolResults(approvals=dict.fromkeys(ids, True))


class _Bound:
    def __init__(self, operation: Operation) -> None:
        self.operation = operation

    async def __call__(self, params: Any, *, config: object | None = None) -> Any:
        operation, current = self.operation, PASS.get()
        if current is None:
            return await operation.handler(params)

        async def handle(given: Any = params) -> Any:
            PASS.set(None)
            with durable_exec.durable_unit_scope():
                return await operation.handler(given)

        async def dumped() -> Any:
            return operation.result_codec.dump(await handle())

        match kind := operation.operation_id:
            case durable_exec.ModelRequestId():
                return await requests.request(current, params, handle)
            case durable_exec.ToolsetCallToolId():
                return await tools.call(current, operation, kind.toolset_kind, params, handle)
            case durable_exec.CapabilityOperationId():
                name = f"{kind.capability_id}.{kind.operation}"
                recorded = await tools.operate(current, name, params, dumped)
            case _:
                name = type(kind).__name__.removesuffix("Id")
                recorded = await current.host.step(name, dumped, of=getattr(params, "name", ""))
        return operation.result_codec.load(recorded)


class _Backend(durable_exec.DurableOperationBackend[Any]):
    def bind(self, operation: Operation) -> Any:
        return _Bound(operation)

    def config_for_tool(self, operation: Operation, *, tool: object | None, tool_name: str) -> Any:
        return {}

    def registrations(self) -> Sequence[Callable[..., object]]:
        return ()


_BACKEND = _Backend()
