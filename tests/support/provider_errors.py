"""The errors of the scripted provider, in the shape and the words of each real one."""

from dataclasses import dataclass, field

_KINDS = {429: "rate_limit_error", 401: "authentication_error", 529: "overloaded_error"}
_GOOGLE = {400: "INVALID_ARGUMENT", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}
_BEDROCK = {400: "Validation", 403: "AccessDenied", 429: "Throttling", 503: "ServiceUnavailable"}


@dataclass
class Refusal:
    """An HTTP error, such as `Refusal(429, headers={"Retry-After": "2"})`."""

    status: int
    message: str = "Scripted refusal"
    code: str | None = None
    headers: dict = field(default_factory=dict)
    fields: dict = field(default_factory=dict)
    """More of the error object."""

    def body(self, protocol="chat"):
        if protocol == "bedrock":
            return {"message": self.message}
        if protocol == "google":
            status = _GOOGLE.get(
                self._usual_status, "INTERNAL" if self.status >= 500 else "UNKNOWN"
            )
            return {
                "error": {"code": self._usual_status, "message": self.message, "status": status}
            }
        kind = _KINDS.get(
            self.status, "api_error" if self.status >= 500 else "invalid_request_error"
        )
        error = {"type": kind, "code": self.code, "message": self.message, **self.fields}
        return {"type": "error", "error": error}

    def all_headers(self, protocol):
        named = {"x-amzn-errortype": self._exception} if protocol == "bedrock" else {}
        return {**named, **self.headers}

    def event(self, protocol):
        """The same error inside a stream."""
        if protocol != "bedrock":
            return self.body(protocol)
        return {"type": self._exception[0].lower() + self._exception[1:], "message": self.message}

    @property
    def _usual_status(self):
        return 503 if self.status == 529 else self.status

    @property
    def _exception(self):
        other = "InternalServer" if self.status >= 500 else "Client"
        return f"{_BEDROCK.get(self._usual_status, other)}Exception"


def overflow(protocol, tokens, window):
    said = {
        "chat": f"This model's maximum context length is {window} tokens. However, your messages "
        f"resulted in {tokens} tokens. Please reduce the length of the messages.",
        "responses": "Your input exceeds the context window of this model. Please adjust your "
        "input and try again.",
        "anthropic": f"prompt is too long: {tokens} tokens > {window} maximum",
        "google": f"The input token count ({tokens}) exceeds the maximum number of tokens allowed "
        f"({window}).",
        "bedrock": "Input is too long for requested model.",
    }[protocol]
    return Refusal(400, said, None if protocol == "anthropic" else "context_length_exceeded")


def rate_limit_overflow(protocol, tokens, window):
    """OpenAI's answer to one request that is above the account's limit for a whole minute."""
    said = (
        f"Request too large for gpt-4o in organization org-1 on tokens per min (TPM): Limit "
        f"{window}, Requested {tokens}. The input or output tokens must be reduced in order to run "
        "successfully."
    )
    return Refusal(429, said, "rate_limit_exceeded")


def llama_overflow(protocol, tokens, window):
    """As llama.cpp's server gave it, with a window of 512 tokens."""
    said = (
        f"request ({tokens} tokens) exceeds the available context size ({window} tokens), "
        "try increasing it"
    )
    kind = {"code": 400, "type": "exceed_context_size_error"}
    return Refusal(400, said, fields={**kind, "n_prompt_tokens": tokens, "n_ctx": window})


def filtered(protocol):
    """None where the filter's answer is an empty reply, and no error."""
    if protocol == "chat":
        said = "The response was filtered due to the prompt triggering content management policy."
        return Refusal(400, said, "content_filter")
    if protocol == "responses":
        said = "Invalid prompt: your prompt was flagged as potentially violating our usage policy."
        return Refusal(400, said, "invalid_prompt")
    return None
