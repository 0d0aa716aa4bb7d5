"""What follows from how a reply ended."""

from onceward.core.conversation.inference import ModelReply
from onceward.core.engine import events as ev
from onceward.core.engine.progress import Progress
from onceward.core.errors import Failure
from onceward.core.limits import OUTPUT_RETRIES

FILTERED = "provider_content_filter"
_REMEDY = "Raise max_tokens in the agent's model_settings, or ask for less at a time."


def cut_off_calls(reply: ev.AssistantMessage) -> list[str]:
    """The effects that may be incomplete, and must never run."""
    if reply.finish_reason not in ("length", "content_filter"):
        return []
    cut = ModelReply(message=reply.message, finish_reason=reply.finish_reason).cut_off
    return [f"{reply.effect}.{index}" for index in sorted(cut)]


def why_not_made(reply: ev.AssistantMessage) -> str:
    if reply.finish_reason == "content_filter":
        return "The provider's filter stopped your reply, so this call was not made."
    return (
        f"Your reply was cut off by {_limit(reply)}, so this call was not made. "
        "Ask for it again in a shorter reply."
    )


def ask_for_less(reply: ev.AssistantMessage) -> str:
    return f"Your answer was cut off by {_limit(reply)}. Give a shorter one, as JSON alone."


def failure_of(progress: Progress) -> Failure | None:
    """Why the turn cannot go on from its latest reply."""
    reply = progress.reply
    if reply is None:
        return None
    if reply.finish_reason == "content_filter":
        why = f" ({reply.finish_detail})" if reply.finish_detail else ""
        return Failure(
            FILTERED,
            f"{reply.model} declined to answer, or its filter stopped the reply{why}. "
            "Later turns leave this one out.",
        )
    if reply.finish_reason != "length":
        return None
    if progress.cut_replies > OUTPUT_RETRIES:
        problem = f"was cut off by {_limit(reply)} in {progress.cut_replies} replies in a row"
    elif not (reply.message.calls or reply.message.text.strip()):
        problem = f"reached {_limit(reply)} before it began its answer"
    else:
        return None
    return Failure("reply_cut_off", f"{reply.model} {problem}. {_REMEDY}")


def empty_turn(progress: Progress) -> Failure | None:
    """After calls or words of its own, a model may well have nothing to add."""
    reply = progress.reply
    if reply is None or (progress.last_text or "").strip() or progress.called:
        return None
    return Failure("reply_empty", f"{reply.model} gave an empty reply. Submit the turn again.")


def _limit(reply: ev.AssistantMessage) -> str:
    detail = reply.finish_detail or "max_tokens"
    return detail if "max_tokens" in detail else f"max_tokens or {detail}"
