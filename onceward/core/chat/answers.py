"""One run's journal and live text, as the chunks of one assistant message."""

import json
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from onceward.core.chat import standing
from onceward.core.chat.standing import Standing
from onceward.core.conversation.messages import File, Thinking
from onceward.core.engine import events as ev
from onceward.core.engine.waits import Approval
from onceward.core.questions.waits import QuestionWait

Chunk = dict[str, Any]

EVENTS = (
    ev.TurnStart,
    ev.AssistantMessage,
    ev.ToolCalled,
    ev.ToolEdited,
    ev.ToolProgress,
    ev.ToolResulted,
    ev.WaitStart,
    ev.TurnEnd,
)
"""Those that a chat is drawn from."""
_FINISH_REASONS = {"length": "length", "content_filter": "content-filter"}
_NO_RESULT = {
    "interrupted": "It was stopped before it gave a result.",
    "abandoned": "It could not be confirmed whether this went through.",
}


class Answer:
    """Call its methods, and then `take` the chunks. Ids are the run's and a position in it."""

    def __init__(self, run_id: str, files_url: str, *, can_reset: bool = False) -> None:
        self._run_id, self._files_url, self._can_reset = run_id, files_url, can_reset
        self._chunks: list[Chunk] = []
        self._standing = standing.RUNNING
        self._tools: dict[str, str] = {}
        """By effect."""
        self._approvals: dict[str, str] = {}
        """The effects, by the id of the wait."""
        self._in_step = self._step_has_calls = False
        self._shown: list[str] = []
        """The pieces of the open text part."""
        self._again: str | None = None
        """After an attempt was lost: the next one's text, while it only repeats what is shown."""
        self.finished = False
        self._add("start", messageId=run_id, messageMetadata={"state": "running"})

    def take(self) -> list[Chunk]:
        chunks, self._chunks = self._chunks, []
        return chunks

    def add_text(self, text: str) -> None:
        if self._again is not None:
            text, shown = self._again + text, "".join(self._shown)
            if shown.startswith(text):
                self._again = text
                return
            text = self._beyond_shown(text)
        self._write(text)

    def reset_text(self) -> None:
        """Version 6 cannot take text back, so that stays for as long as the next attempt agrees."""
        if self._shown and self._can_reset:
            self._discard()
        elif self._shown:
            self._again = ""

    def add_event(self, data: object) -> None:
        match data:
            case ev.AssistantMessage():
                self._reply(data)
            case ev.ToolCalled() if not ev.is_step(data):
                self._tools[data.effect], self._step_has_calls = data.tool, True
                self._input(data.effect, data.arguments)
            case ev.ToolEdited() if data.effect in self._tools:
                self._input(data.effect, data.arguments)
            case ev.WaitStart(kind=Approval.kind) if data.effect in self._tools:
                self._approvals[data.id] = data.effect
            case ev.ToolProgress() if data.effect in self._tools:
                call = self._id(data.effect)
                self._add("data-progress", id=call, data={"toolCallId": call, "text": data.text})
            case ev.ToolResulted() if data.effect in self._tools:
                self._result(data)
            case ev.TurnEnd():
                self._end(data)

    def stand(self, now: Standing) -> None:
        """The part keeps its place, so it is added only once there is something to say."""
        if now != self._standing and (now.message or self._standing.message):
            data = {"state": now.state, "reason": now.reason, "message": now.message}
            self._add("data-status", id="status", data=data)
        self._standing = now

    def pause(self, open_waits: Collection[str]) -> None:
        """End the stream of a run that goes on. The SDK can send an approval only then."""
        for wait_id, effect in self._approvals.items():
            if wait_id in open_waits:
                self._ask(wait_id, effect)
        self._finish("tool-calls" if self._step_has_calls else "other")

    def _reply(self, reply: ev.AssistantMessage) -> None:
        rest = self._beyond_shown(reply.message.text)
        thoughts = [it.text for it in reply.message.parts if isinstance(it, Thinking) and it.text]
        self._begin_step()
        for number, thought in enumerate(thoughts):
            id = f"{reply.effect}.{number}"
            self._add("reasoning-start", id=id)
            self._add("reasoning-delta", id=id, delta=thought)
            self._add("reasoning-end", id=id)
        self._write(rest)
        if self._shown:
            self._add("text-end", id="text")
        for file in (it for it in reply.message.parts if isinstance(it, File)):
            self._file(file.artifact_id, file.media_type)
        self._add("finish-step")
        self._shown, self._in_step = [], False

    def _beyond_shown(self, text: str) -> str:
        shown, self._again = "".join(self._shown), None
        if text.startswith(shown):
            return text[len(shown) :]
        self._discard()
        return text

    def _discard(self) -> None:
        if self._can_reset:
            self._add("reset-step")
        else:
            self._add("text-end", id="text", providerMetadata={"onceward": {"discarded": True}})
        self._shown, self._again = [], None

    def _begin_step(self) -> None:
        if not self._in_step:
            self._add("start-step")
            self._in_step, self._step_has_calls = True, False

    def _write(self, text: str) -> None:
        if text:
            self._begin_step()
            if not self._shown:
                self._add("text-start", id="text")
            self._shown.append(text)
            self._add("text-delta", id="text", delta=text)

    def _input(self, effect: str, arguments: object) -> None:
        call, tool = self._id(effect), self._tools[effect]
        self._add("tool-input-available", toolCallId=call, toolName=tool, input=arguments)

    def _ask(self, wait_id: str, effect: str) -> None:
        call = self._id(effect)
        self._add("tool-approval-request", approvalId=self._id(wait_id), toolCallId=call)

    def _result(self, result: ev.ToolResulted) -> None:
        call = self._id(result.effect)
        asked = [id for id, effect in self._approvals.items() if effect == result.effect]
        if result.status == "denied":
            self._ask(asked[-1] if asked else result.effect, result.effect)
            self._add("tool-output-denied", toolCallId=call)
        elif result.is_error:
            words = _NO_RESULT.get(result.status, result.content)
            self._add("tool-output-error", toolCallId=call, errorText=words)
        else:
            self._add("tool-output-available", toolCallId=call, output=_output(result))
        files = {image.artifact_id: image.media_type for image in result.images}
        if result.artifact_id:
            files.setdefault(result.artifact_id, result.media_type)
        for artifact_id, media_type in files.items():
            self._file(artifact_id, media_type)

    def _file(self, artifact_id: str, media_type: str) -> None:
        self._add("file", url=f"{self._files_url}/{artifact_id}", mediaType=media_type)

    def _end(self, end: ev.TurnEnd) -> None:
        if self._shown:
            self._discard()
        if self._step_has_calls:
            # The SDK's `sendAutomaticallyWhen` helpers would send a last step of results for ever.
            self._begin_step()
        if end.output is not None and end.output != end.text:
            self._add("data-output", id="output", data=end.output)
        self.stand(standing.of_ending(end))
        self._finish(_FINISH_REASONS.get(end.finish_reason or "", "stop"))

    def _finish(self, reason: str) -> None:
        state = {"state": self._standing.state}
        if self._standing.state == "failed":  # The SDK reads nothing after an error.
            self._add("message-metadata", messageMetadata=state)
            self._add("error", errorText=self._standing.message)
        else:
            self._add("finish", finishReason=reason, messageMetadata=state)
        self.finished = True

    def _id(self, place: str) -> str:
        return f"{self._run_id}:{place}"

    def _add(self, kind: str, **fields: object) -> None:
        self._chunks.append({"type": kind, **fields})


def open_questions(run_id: str, journal: Collection[ev.Event]) -> dict[str, str]:
    """The ids of the waits for an answer, by that of the call which asks."""
    ended = {it.data.id for it in journal if isinstance(it.data, ev.WaitEnd)}
    waits = (it.data for it in journal if isinstance(it.data, ev.WaitStart))
    return {
        f"{run_id}:{wait.effect}": wait.id
        for wait in waits
        if wait.kind == QuestionWait.kind and wait.id not in ended
    }


def _output(result: ev.ToolResulted) -> object:
    if result.media_type == "application/json" and not result.artifact_id:
        with suppress(ValueError, RecursionError):
            return json.loads(result.content)
    return result.content
