"""The same agent in each framework, on its real SDK. Tools are given as plain functions."""

import functools
import inspect


def _with_deps(function, annotation, read):
    """A function whose first parameter is `deps` is given the framework's context instead."""
    first, *rest = [*inspect.signature(function).parameters.values()] or [None]
    if first is None or first.name != "deps":
        return function
    name = "runtime" if "Runtime" in str(annotation) else "ctx"

    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        context, *args = args or [kwargs.pop(name)]
        return function(read(context), *args, **kwargs)

    del wrapper.__wrapped__
    wrapper.__signature__ = inspect.Signature(
        [first.replace(name=name, annotation=annotation), *rest]
    )
    wrapper.__annotations__ = {name: annotation, **{it.name: it.annotation for it in rest}}
    return wrapper


class PydanticKit:
    def __init__(self, model="openai-chat:gpt-4o"):
        self.model = model

    def agent(self, *functions, gated=(), instructions="Be brief.", output=None, **options):
        import pydantic_ai as ai

        tools = [
            ai.Tool(
                _with_deps(it, ai.RunContext[object], lambda ctx: ctx.deps),
                requires_approval=it in gated,
            )
            for it in functions
        ]
        said = (lambda ctx: instructions(ctx.deps)) if callable(instructions) else instructions
        options["output_type"] = (
            ai.PromptedOutput(output) if output else options.get("output_type", str)
        )
        return ai.Agent(self.model, name="support", instructions=said, tools=tools, **options)

    async def alone(self, agent, text):
        async with agent.run_stream(text) as result:
            return await result.get_output()


class OpenAIKit:
    def __init__(self, chat=False):
        self._chat = chat

    @property
    def model(self):
        import agents
        import openai

        kind = agents.OpenAIChatCompletionsModel if self._chat else agents.OpenAIResponsesModel
        return kind("gpt-4o", openai.AsyncOpenAI())

    def agent(self, *functions, gated=(), instructions="Be brief.", output=None, **options):
        import agents

        tools = [
            agents.function_tool(
                _with_deps(it, agents.RunContextWrapper[object], lambda ctx: ctx.context),
                needs_approval=it in gated,
            )
            for it in functions
        ]
        said = (
            (lambda ctx, _: instructions(ctx.context)) if callable(instructions) else instructions
        )
        options = {"name": "support", "tools": tools, **options}
        return agents.Agent(model=self.model, instructions=said, output_type=output, **options)

    async def alone(self, agent, text):
        import agents

        result = agents.Runner.run_streamed(agent, text)
        async for _ in result.stream_events():
            pass
        return result.final_output


class LangChainKit:
    def __init__(self, model="openai:gpt-4o"):
        self.model = model

    def agent(self, *functions, gated=(), instructions="Be brief.", output=None, **options):
        from langchain.agents import create_agent, middleware
        from langchain.agents.structured_output import ProviderStrategy
        from langchain.tools import ToolRuntime, tool

        tools = [
            tool(_with_deps(it, ToolRuntime[object], lambda rt: rt.context), description="A tool.")
            for it in functions
        ]
        layers = [*options.pop("middleware", ())]
        if gated:
            layers.append(middleware.HumanInTheLoopMiddleware({it.__name__: True for it in gated}))
        if callable(instructions):
            layers.append(middleware.dynamic_prompt(lambda it: instructions(it.runtime.context)))
        return create_agent(
            self.model,
            [*tools, *options.pop("tools", ())],
            system_prompt=None if callable(instructions) else instructions,
            middleware=layers,
            name="support",
            **{"response_format": output and ProviderStrategy(output), **options},
        )

    async def alone(self, agent, text):
        stream = agent.astream({"messages": [text]}, stream_mode="messages")
        return [message.text async for message, _ in stream if message.text][-1]


KITS = {"pydantic-ai": PydanticKit(), "openai-agents": OpenAIKit(), "langchain": LangChainKit()}
OTHER_PROTOCOLS = {
    "pydantic-ai on anthropic": PydanticKit("anthropic:claude-sonnet-4-6"),
    "pydantic-ai on responses": PydanticKit("openai:gpt-4o"),
    "openai-agents on chat": OpenAIKit(chat=True),
    "langchain on anthropic": LangChainKit("anthropic:claude-sonnet-4-6"),
}
