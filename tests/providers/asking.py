"""Asking a model as the turn loop does."""

from pydantic import TypeAdapter

from onceward.core.conversation.inference import ModelRequest, ToolSchema
from onceward.core.conversation.messages import Message, Text, ToolResult

REFUND = ToolSchema(
    "refund", "Refund an order.", {"type": "object", "properties": {"order": {"type": "string"}}}
)
_MESSAGE = TypeAdapter(Message)


class Heard:
    def __init__(self):
        self.deltas = []
        self.ids = []

    def on_text(self, delta):
        self.deltas.append(delta)

    def on_response_id(self, response_id):
        self.ids.append(response_id)


def user(text):
    return Message("user", (Text(text),))


def results(message, content="ok", is_error=False):
    return Message(
        "tool", tuple(ToolResult(c.id, c.tool, content, is_error) for c in message.calls)
    )


def stored(message):
    return _MESSAGE.validate_json(_MESSAGE.dump_json(message))


def request_of(*messages, **fields):
    defaults = {"step": 1, "instructions": "Be brief.", "tools": [REFUND], "settings": {}}
    defaults |= {"output_schema": None, "read_file": None, "messages": messages or [user("Hi")]}
    return ModelRequest(**defaults | fields)


def start(model, *messages, heard=None, **fields):
    return model.start(request_of(*messages, **fields), heard or Heard())


def ask(model, *messages, **fields):
    return start(model, *messages, **fields).result(60)
