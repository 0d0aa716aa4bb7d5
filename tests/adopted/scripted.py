"""An agent of each framework whose model needs no server. It makes the calls, then says "done".

Each of `steps` lists the names of the tools that one reply calls.
"""

import json

import agents
import pydantic_ai as ai
from langchain.agents import create_agent
from langchain_core import messages as lc
from langchain_core.language_models import BaseChatModel
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import StructuredTool
from openai.types import responses
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

agents.set_tracing_disabled(True)  # Or that SDK would send every run to OpenAI.


def _calls(steps, answered):
    """The ids and names of the calls that follow so many results."""
    for step, names in enumerate(steps):
        if answered <= 0:
            return [(f"call_{step}_{n}", name) for n, name in enumerate(names)]
        answered -= len(names)
    return []


def pydantic_ai(name, tools, steps):
    async def stream(messages, info):
        answered = sum(isinstance(part, ai.ToolReturnPart) for it in messages for part in it.parts)
        calls = enumerate(_calls(steps, answered))
        yield {n: DeltaToolCall(tool, "{}", tool_call_id=id) for n, (id, tool) in calls} or "done"

    own = [ai.Tool(function, name=tool) for tool, function in tools.items()]
    return ai.Agent(FunctionModel(stream_function=stream), name=name, tools=own)


def openai_agents(name, tools, steps):
    class Model(agents.Model):
        async def get_response(self, *_, input, **__):
            answered = sum(it.get("type") == "function_call_output" for it in input)
            calls = [
                responses.ResponseFunctionToolCall(
                    type="function_call", call_id=id, name=tool, arguments=json.dumps({})
                )
                for id, tool in _calls(steps, answered)
            ]
            text = responses.ResponseOutputText(type="output_text", text="done", annotations=[])
            said = responses.ResponseOutputMessage(
                id="msg", type="message", role="assistant", status="completed", content=[text]
            )
            return agents.ModelResponse(calls or [said], agents.Usage(), None)

        def stream_response(self, *_, **__):
            raise NotImplementedError

    own = [agents.function_tool(function, name_override=tool) for tool, function in tools.items()]
    return agents.Agent(name, model=Model(), tools=own)


def langchain(name, tools, steps):
    class Model(BaseChatModel):
        @property
        def _llm_type(self):
            return "scripted"

        def bind_tools(self, *_, **__):
            return self

        def _generate(self, messages, *_, **__):
            answered = sum(isinstance(it, lc.ToolMessage) for it in messages)
            calls = [{"id": id, "name": tool, "args": {}} for id, tool in _calls(steps, answered)]
            said = lc.AIMessage("" if calls else "done", tool_calls=calls)
            return ChatResult(generations=[ChatGeneration(message=said)])

    own = [
        StructuredTool.from_function(it, name=tool, description="") for tool, it in tools.items()
    ]
    return create_agent(Model(), own, name=name)


MAKERS = {"pydantic-ai": pydantic_ai, "openai-agents": openai_agents, "langchain": langchain}
