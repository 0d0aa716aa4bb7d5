"""What a provider's error means: try later, never, or nobody knows."""

import re
from collections.abc import Collection

from pydantic_ai import exceptions as ai
from pydantic_ai.messages import ModelResponse

from onceward.adapters.providers.pydantic_models.omissions import Omission
from onceward.adapters.providers.pydantic_models.streams import REPLY_CHARACTERS
from onceward.adapters.providers.pydantic_models.taps import LINE_BYTES
from onceward.core.conversation.inference import (
    ContextOverflow,
    ModelBusy,
    ModelRefused,
    PromptFiltered,
)
from onceward.core.engine.results import clean_text, describe_exception
from onceward.core.errors import OncewardError, Unavailable

_KEY = re.compile(r"\bsk-[\w*.-]{6,}")  # providers quote a wrong key, partly masked
_TRANSIENT_STATUSES = (408, 409, 429)
_REASON_LENGTH = 2000  # a proxy may answer with a whole web page
_UNSENT_PHASES = ("pool", "connect")

# Most providers name these refusals only in words.
_OVERFLOW = re.compile(
    r"exceed\w* (the )?(available |model's |maximum )*context|exceed_context_size"
    r"|maximum context length"
    r"|context (length|size) of only|(prompt|input) is too long|string_above_max_length"
    r"|`inputs`.* must (be <=|have less than)|longer than the maximum model length",
    re.IGNORECASE,
)
_WINDOW = re.compile(
    r"(?:context length (?:is|of only)|limit(?: of)?|model length of|must be <=) (\d+)"
    r"|(?:tokens allowed|context size) \((\d+)|\d (?:tokens )?> (\d+)",
    re.IGNORECASE,
)
_TOKENS = re.compile(
    r"(\d+) (?:in the messages|input tokens|tokens >|\+ \d+ >)"
    r"|(?:resulted in|Requested) (\d+)|(?:token count|request) \((\d+)"
)
_RESERVED = re.compile(r"(\d+) in the completion|\+ (\d+) >|is too large: (\d+)")
_FILTER = re.compile(
    r"content[_ ](filter|policy|management policy)|usage policy|flagged_input"
    r"|data_inspection_failed|Content Exists Risk",
    re.IGNORECASE,
)
_SIGNATURE = re.compile(
    r"invalid `?signature|thought.signature|encrypted.content|`(redacted_)?thinking` block"
    r"|item\b.*\b(rs|msg|fc|ws)_\w+|reasoning item",
    re.IGNORECASE,
)
_FILE = re.compile(
    r"\b(image|image_url|pdf|document|multi-?modal|mime|media_type)s?\b", re.IGNORECASE
)


class RequestLost(OncewardError):
    """The request may have been served, but no whole reply arrived."""

    code = "model_request_lost"


class PartRefused(ModelRefused):
    """The provider refused a kind of part, which the history may be able to go without."""

    def __init__(self, message: str, omission: Omission) -> None:
        super().__init__(message)
        self.omission = omission


def classify(
    error: Exception, *, model: str, attempted: bool, replying: bool, keys: Collection[str]
) -> OncewardError:
    """The error to raise instead.

    `attempted` is False if the SDK is known to have sent nothing. `replying` says whether any of
    the reply had arrived.
    """
    if isinstance(error, ModelBusy | ModelRefused | RequestLost):
        return error
    if isinstance(error, ai.FallbackExceptionGroup):
        each = [
            classify(e, model=model, attempted=attempted, replying=replying, keys=keys)
            for e in error.exceptions
        ]
        return min(each, key=_certainty)
    if not replying and _has_bad_header(error, attempted):
        return _bad_header(model, keys)
    reason = redact(_reason(error), keys)[:_REASON_LENGTH]
    answered = error if isinstance(error, ai.ModelAPIError) and not replying else None
    if answered and (refusal := _named_refusal(answered, model, reason)):
        return refusal
    if _is_permanent(error):
        return ModelRefused(f"{model} refused the request: {reason}")
    if isinstance(error, ai.ModelAPIError) and _is_transient(error, attempted, replying):
        return ModelBusy(
            f"{model} is not available now: {reason}",
            retry_after=error.retry_after,
            may_have_run=attempted and not _did_nothing(error, reason),
            rate_limited=isinstance(error, ai.ModelRateLimitError)
            or (isinstance(error, ai.ModelHTTPError) and error.status_code == 429),
        )
    if not attempted:
        return ModelRefused(f"The request to {model} could not be made: {reason}")
    return RequestLost(f"The request to {model} was lost: {reason}")


def may_pass(error: Exception) -> bool:
    """Whether a request that changes nothing is worth making again."""
    return isinstance(error, ai.ModelAPIError | TimeoutError) and not _is_permanent(error)


def unfinished(response: ModelResponse, model: str) -> OncewardError | None:
    """Why a response that came without an error is no reply."""
    details = response.provider_details or {}
    if details.get("finish_reason") == "pause_turn":
        return ModelRefused(
            f"{model} paused while running its own tools. Give it fewer uses of them.",
            code="provider_paused",
        )
    if response.state != "complete" or response.finish_reason == "error":
        said = f" ({details['finish_reason']})" if details.get("finish_reason") else ""
        return RequestLost(redact(f"The reply from {model} ended before it was complete{said}."))
    # Google and Azure refuse a prompt with an empty response.
    empty = not response.parts and not response.usage.input_tokens and "refusal" not in details
    if response.finish_reason == "content_filter" and (empty or "block_reason" in details):
        return PromptFiltered(f"The content filter of {model} refused the prompt.")
    return None


def too_large(model: str) -> ModelRefused:
    return ModelRefused(
        f"The reply from {model} went past {REPLY_CHARACTERS:,} characters, or {LINE_BYTES:,} "
        "bytes in one line, and was cut off. Set max_tokens in model_settings.",
        code="provider_reply_too_large",
    )


def unreadable_file(error: OncewardError) -> OncewardError:
    """Nothing has been sent, so the outcome is known."""
    message = f"An attachment could not be read: {error}"
    if isinstance(error, Unavailable):
        return ModelBusy(message)
    return ModelRefused(message, code=error.code)


def redact(text: str, secrets: Collection[str] = ()) -> str:
    # An SDK may quote a key with its odd characters escaped. A local server's key is often a word
    # such as "none", which is no secret.
    for secret in (piece for each in secrets for piece in re.findall(r"[!-~]{8,}", each)):
        text = text.replace(secret, "[key]")
    return _KEY.sub("[key]", clean_text(text))


def _certainty(error: OncewardError) -> int:
    """Of several tries' errors, the least certain one speaks for all."""
    if isinstance(error, ModelBusy):
        return 1 if error.may_have_run else 2
    return 3 if isinstance(error, ModelRefused) else 0


def _has_bad_header(error: BaseException | None, attempted: bool) -> bool:
    """The HTTP library refuses the header before it writes a byte."""
    for _ in range(8):
        if error is None or isinstance(error, ai.ModelHTTPError):
            break
        if isinstance(error, UnicodeEncodeError) and (not attempted or error.encoding == "latin-1"):
            return error.encoding != "utf-8"
        if re.search("(Illegal|Invalid) header (name|value)", str(error)):
            return True
        error = error.__cause__ or error.__context__
    return False


def _bad_header(model: str, keys: Collection[str]) -> ModelRefused:
    if odd := re.search(r"[^!-~]", "".join(keys)):
        return ModelRefused(
            f"The API key for {model} holds the character U+{ord(odd[0]):04X}, which cannot be "
            "sent. Remove any space, line break or invisible character from it."
        )
    return ModelRefused(
        f"A header for {model} holds a character that cannot be sent. Check the API key and the "
        "model setting extra_headers for a line break or an invisible character."
    )


def _named_refusal(error: ai.ModelAPIError, model: str, reason: str) -> ModelRefused | None:
    """A refusal that the turn can do something about."""
    status = getattr(error, "status_code", None)
    said = f"{reason} {error.provider_error_code} {error.provider_error_type}"
    window, tokens = _number(_WINDOW, reason), _number(_TOKENS, reason)
    if status == 429:  # Only a request that is above the limit by itself can never pass.
        overflow = "too large" in reason.lower() and not (window and tokens and tokens <= window)
    else:
        overflow = status == 413 or isinstance(error, ai.ModelContextWindowExceededError)
        overflow = overflow or bool(_OVERFLOW.search(said))
    if overflow:
        if window and (reserved := _number(_RESERVED, reason)) and reserved < window:
            window -= reserved
        message = f"The prompt is too long for {model}: {reason}"
        return ContextOverflow(message, window=window, tokens=tokens)
    rejected = status in (400, 403, 404, 415, 422)
    if (rejected or status is None) and _FILTER.search(f"{said} {error.body}"):
        return PromptFiltered(f"The content filter of {model} refused the prompt: {reason}")
    message = f"{model} refused the request: {reason}"
    if rejected and _SIGNATURE.search(reason):
        return PartRefused(message, "signatures")
    # llama.cpp says this with a 500.
    if (rejected and _FILE.search(reason)) or "image input is not supported" in reason:
        return PartRefused(message, "files")
    return None


def _number(pattern: re.Pattern[str], text: str) -> int | None:
    found = pattern.search(re.sub(r"(?<=\d),(?=\d{3})", "", text))
    return int(next(filter(None, found.groups()))) if found else None


def _is_permanent(error: Exception) -> bool:
    if isinstance(
        error,
        ai.ModelQuotaExceededError
        | ai.ModelRequestRejectedError
        | ai.ContentFilterError
        | ai.UserError
        | NotImplementedError,
    ):
        return True
    return isinstance(error, ai.ModelHTTPError) and not _is_transient(error, True, False)


def _is_transient(error: ai.ModelAPIError, attempted: bool, replying: bool) -> bool:
    if isinstance(error, ai.ModelRateLimitError | ai.ModelUnavailableError):
        return True
    if replying:  # It was paid for and may fail the same way again, so it gets only a few tries.
        return False
    if isinstance(error, ai.ModelServerError):
        return True
    if isinstance(error, ai.ModelHTTPError):
        return error.status_code >= 500 or error.status_code in _TRANSIENT_STATUSES
    return isinstance(error, ai.ModelConnectionError) and (
        not attempted or error.phase in _UNSENT_PHASES
    )


def _did_nothing(error: ai.ModelAPIError, reason: str) -> bool:
    if error.in_stream:
        return False
    if isinstance(error, ai.ModelHTTPError):
        # Envoy also answers 503 when the server behind it hangs up in the middle of the work.
        return error.status_code in (429, 503, 529) and "reset before headers" not in reason
    if isinstance(error, ai.ModelConnectionError):
        return error.phase in _UNSENT_PHASES
    return isinstance(error, ai.ModelRateLimitError | ai.ModelOverloadedError)


def _reason(error: Exception) -> str:
    if not isinstance(error, ai.ModelHTTPError):
        return describe_exception(error)
    said = error.body
    for field in ("error", "Error", "message", "Message"):
        if isinstance(said, dict):
            said = said.get(field, said)
    return f"{said or 'no reason given'} (HTTP {error.status_code})"
