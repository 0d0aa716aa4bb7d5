"""A model that says what it is told to, for tests and demos. It needs no key and no network."""

import hashlib
import json
import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any

from pydantic_core import to_jsonable_python

from onceward.core.conversation.inference import (
    Listener,
    Model,
    ModelRefused,
    ModelReply,
    ModelRequest,
)
from onceward.core.conversation.messages import Message, Part, Text, ToolCall
from onceward.core.definitions.tools import Tool
from onceward.core.engine.results import clean_text
from onceward.core.errors import ConfigurationError


class Call:
    """A scripted request to call a tool, given by name or as the tool itself."""

    __slots__ = ("_json", "arguments", "tool")

    def __init__(self, tool: str | Tool[..., Any], /, **arguments: Any) -> None:
        self.tool = tool if isinstance(tool, str) else tool.name
        self.arguments = arguments
        try:
            self._json = json.dumps(arguments, default=to_jsonable_python)
        except (TypeError, ValueError) as error:
            raise ConfigurationError(
                f"Call({self.tool!r}): a model can send only JSON arguments ({error})."
            ) from None

    def __repr__(self) -> str:
        arguments = "".join(f", {name}={value!r}" for name, value in self.arguments.items())
        return f"Call({self.tool!r}{arguments})"


Reply = str | Call | Sequence[str | Call]


class ScriptedModel(Model):
    """Answers step N of every turn with the Nth reply.

    A reply is a string, a `Call`, a list of those, or a function of the `ModelRequest` that returns
    one or raises. With a `delay`, text streams word by word, that many seconds apart, and a reply
    with no text takes that long once. To script how a reply ended, or its usage, have the function
    return a `ModelReply`.
    """

    def __init__(
        self,
        replies: Sequence[Reply | Callable[[ModelRequest], Reply | ModelReply]],
        *,
        delay: float = 0.0,
        name: str = "scripted",
    ) -> None:
        if isinstance(replies, str | Call) or callable(replies):
            raise ConfigurationError("ScriptedModel takes a list of replies, one for each step.")
        self.name = f"scripted:{name}"
        self._replies = [reply if callable(reply) else _items(reply) for reply in replies]
        self._delay = delay

    def start(self, request: ModelRequest, listener: Listener) -> Future[ModelReply]:
        future: Future[ModelReply] = Future()
        if self._delay:
            threading.Thread(
                target=self._answer,
                args=(request, listener, future),
                name="onceward-scripted",
                daemon=True,
            ).start()
        else:
            self._answer(request, listener, future)
        return future

    def _answer(
        self, request: ModelRequest, listener: Listener, future: Future[ModelReply]
    ) -> None:
        with suppress(InvalidStateError):  # cancelled meanwhile
            try:
                reply = self._reply(request)
                text = reply.message.text
                if self._delay:
                    self._stream(text, listener, future)
                elif text:
                    listener.on_text(text)
            except Exception as error:
                future.set_exception(error)
            else:
                future.set_result(reply)

    def _stream(self, text: str, listener: Listener, future: Future[ModelReply]) -> None:
        cancelled = threading.Event()
        future.add_done_callback(lambda _: cancelled.set())
        for word in re.findall(r"\S+\s*|\s+", text) or [""]:
            if cancelled.wait(self._delay):
                return
            if word:
                listener.on_text(word)

    def _reply(self, request: ModelRequest) -> ModelReply:
        if request.step > len(self._replies):
            raise ModelRefused(
                f"The turn reached step {request.step}, but {self.name} has "
                f"{len(self._replies)} replies. End the script with a string."
            )
        entry = self._replies[request.step - 1]
        given = entry(request) if callable(entry) else entry
        if isinstance(given, ModelReply):
            return given
        parts: list[Part] = []
        stem = ""
        for item in _items(given):
            if isinstance(item, str):
                parts.append(Text(clean_text(item)))
            else:
                stem = stem or _id_stem(request)
                parts.append(ToolCall(f"{stem}_{len(parts)}", item.tool, json.loads(item._json)))
        message = Message("assistant", tuple(parts))
        return ModelReply(message=message, finish_reason="tool_call" if stem else "stop")


def _id_stem(request: ModelRequest) -> str:
    """Chained from the session's last call, since a trimmed history repeats its length."""
    messages = request.messages
    last = next((m.calls[-1].id for m in reversed(messages) if m.role != "tool" and m.calls), "")
    seed = f"{last} {len(messages)} {request.step}"
    return "call_" + hashlib.blake2s(seed.encode(), digest_size=8).hexdigest()


def _items(reply: object) -> tuple[str | Call, ...]:
    items = tuple(reply) if isinstance(reply, list | tuple) else (reply,)
    if not all(isinstance(item, str | Call) for item in items):
        raise ConfigurationError(
            f"A scripted reply is a string, a Call or a list of those, not {reply!r}."
        )
    return items
