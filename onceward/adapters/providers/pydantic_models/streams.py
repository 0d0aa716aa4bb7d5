"""Following one streamed reply: its text, its id, its silences and its size."""

import asyncio

from pydantic_ai import messages as ai
from pydantic_ai import models

from onceward.adapters.providers.pydantic_models.replies import storable
from onceward.core.conversation.inference import Listener
from onceward.core.limits import MIB

REPLY_CHARACTERS = 2 * MIB
"""Of text, thinking and arguments together: about four times the most that a model can write."""
_PART_CHARACTERS = 64  # so that a stream of empty parts ends too


class ReplyTooLarge(Exception):
    pass


class Relay:
    """Passes one reply to its listener as it arrives."""

    def __init__(self, listener: Listener | None, patience: float, *, retrievable: bool) -> None:
        self.silence = asyncio.timeout(None)
        self.patience = patience
        self.replying = False
        self.response_id: str | None = None
        self.named = asyncio.Event()
        """Set once `response_id` is known."""
        self.listener = listener
        self._retrievable = retrievable
        self._half = ""
        self._size = 0
        self.last_text: str | None = None
        self._said_ahead = 0

    def wait_again(self) -> None:
        self.silence.reschedule(asyncio.get_running_loop().time() + self.patience)

    async def follow(self, stream: models.StreamedResponse) -> ai.ModelResponse:
        # The id is in the first chunk, which is in hand but yields no event of its own.
        asyncio.get_running_loop().call_soon(self._announce, stream)
        async for event in stream:
            self.replying = True
            self.wait_again()
            self._announce(stream)
            self.last_text = None
            match event:
                case (
                    ai.PartDeltaEvent(delta=ai.TextPartDelta(content_delta=text))
                    | ai.PartStartEvent(part=ai.TextPart(content=text))
                ):
                    self._count(len(text))
                    self.say(text[self._said_ahead :])
                    self.last_text, self._said_ahead = text, max(self._said_ahead - len(text), 0)
                case (
                    ai.PartDeltaEvent(delta=ai.ThinkingPartDelta(content_delta=more))
                    | ai.PartDeltaEvent(delta=ai.ToolCallPartDelta(args_delta=more))
                ):
                    self._count(len(str(more or "")))
                case (
                    ai.PartStartEvent(part=ai.ThinkingPart(content=start))
                    | ai.PartStartEvent(part=ai.BaseToolCallPart(args=start))
                ):
                    self._count(len(str(start or "")))
            if isinstance(event, ai.PartStartEvent):
                self._count(_PART_CHARACTERS)
        if self._half and self.listener:
            self.listener.on_text(storable(self._half))
        return stream.get()

    @property
    def room(self) -> int:
        return REPLY_CHARACTERS - self._size - self._said_ahead

    def say_ahead(self, text: str) -> None:
        """Text that the SDK has yet to see."""
        if not self.silence.expired():
            self.wait_again()
        self._said_ahead += len(text)
        self.say(text)

    def say(self, text: str) -> None:
        text, self._half = self._half + text, ""
        if "\ud800" <= text[-1:] <= "\udbff":  # the rest of this character is in the next delta
            text, self._half = text[:-1], text[-1]
        if text and self.listener:
            self.listener.on_text(storable(text))

    def _count(self, characters: int) -> None:
        self._size += characters
        if self._size > REPLY_CHARACTERS:
            raise ReplyTooLarge

    def _announce(self, stream: models.StreamedResponse) -> None:
        if self._retrievable and not self.response_id and stream.provider_response_id:
            self.response_id = stream.provider_response_id
            self.named.set()
            if self.listener:
                self.listener.on_response_id(self.response_id)
