"""What a provider's error means: try later, never, or nobody knows."""

import re
from collections.abc import Collection

from pydantic_ai import exceptions as ai

from onceward.core.errors import OncewardError, Unavailable
from onceward.core.inference import ModelBusy, ModelRefused
from onceward.core.results import clean_text, describe_exception

_KEY = re.compile(r"\bsk-[\w*.-]{6,}")  # providers quote a wrong key, partly masked
_TRANSIENT_STATUSES = (408, 409, 429)
_REASON_LENGTH = 2000  # a proxy may answer with a whole web page


class RequestLost(OncewardError):
    """The request may have been served, but no whole reply arrived."""

    code = "model_request_lost"


def classify(
    error: Exception, *, model: str, replying: bool, secrets: Collection[str]
) -> OncewardError:
    """The error to raise instead. `replying` says whether any of the reply had arrived."""
    if isinstance(error, ModelBusy | ModelRefused | RequestLost):
        return error
    if isinstance(error, ai.FallbackExceptionGroup):
        each = [
            classify(e, model=model, replying=replying, secrets=secrets) for e in error.exceptions
        ]
        return min(each, key=lambda e: (isinstance(e, ModelRefused), isinstance(e, ModelBusy)))
    reason = redact(_reason(error), secrets)[:_REASON_LENGTH]
    if isinstance(error, ai.ModelContextWindowExceededError):
        return ModelRefused(
            f"The prompt is too long for {model}: {reason}",
            code="provider_context_budget_exhausted",
        )
    if _is_permanent(error):
        return ModelRefused(f"{model} refused the request: {reason}")
    if _is_transient(error) and not replying:
        wait = error.retry_after if isinstance(error, ai.ModelAPIError) else None
        return ModelBusy(f"{model} is not available now: {reason}", retry_after=wait)
    return RequestLost(f"The request to {model} was lost: {reason}")


def unreadable_file(error: OncewardError) -> OncewardError:
    """Nothing has been sent, so the outcome is known."""
    message = f"An attachment could not be read: {error}"
    if isinstance(error, Unavailable):
        return ModelBusy(message)
    return ModelRefused(message, code=error.code)


def redact(text: str, secrets: Collection[str] = ()) -> str:
    for secret in secrets:
        text = text.replace(secret, "[key]")
    return _KEY.sub("[key]", clean_text(text))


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
    return isinstance(error, ai.ModelHTTPError) and not _is_transient(error)


def _is_transient(error: Exception) -> bool:
    if isinstance(error, ai.ModelHTTPError):
        return error.status_code >= 500 or error.status_code in _TRANSIENT_STATUSES
    if isinstance(error, ai.ModelConnectionError):
        return error.phase in ("pool", "connect")  # past these, the request may have been sent
    return isinstance(
        error, ai.ModelRateLimitError | ai.ModelUnavailableError | ai.ModelServerError
    )


def _reason(error: Exception) -> str:
    if not isinstance(error, ai.ModelHTTPError):
        return describe_exception(error)
    said = error.body
    for field in ("error", "message"):
        if isinstance(said, dict):
            said = said.get(field, said)
    return f"{said or 'no reason given'} (HTTP {error.status_code})"
