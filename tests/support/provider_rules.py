"""How the scripted provider reads a request, and what it refuses, as the real ones do."""

import base64
import hashlib
import itertools
import json
import re

_NAME = r"[a-zA-Z0-9_-]{1,64}"
_NAMES = {"google": r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,63}"}
_IDS = {"chat": r".{1,40}", "responses": r".{1,64}", "google": r".*"}
_BINDS_THINKING = re.compile(r"claude-\w+-5-\d")
_CACHE_KEYS = ("cache_control", "cachePoint")


def entries(protocol, body):
    """The transcript as (kind, value): a role and its text, or "call" or "result" and an id."""
    return [entry[:2] for message in _messages(protocol, body) for entry in _read(message)]


def fault_in(protocol, body, model=""):
    """Why a real provider would refuse this request, or None."""
    messages = _messages(protocol, body)
    read = [entry for message in messages for entry in _read(message)]
    faults = [_unpaired(read), _malformed(protocol, read), _out_of_turn(protocol, messages, model)]
    if protocol == "responses":
        faults.append(_unknown_items(messages))
    if protocol == "google":
        faults.append(_unsigned_calls(messages))
    if protocol in ("anthropic", "bedrock"):
        faults.append(_claude_faults(protocol, body, read, model))
    return next((fault for each in faults for fault in each), None)


def signature_for(protocol, body, id):
    """Claude signs its thinking over the system prompt, the tools and the messages before it."""
    return f"signed-{id}-{_digest(body, _messages(protocol, body))}"


def _messages(protocol, body):
    return body[{"responses": "input", "google": "contents"}.get(protocol, "messages")]


def _read(item):
    """As `entries`, and for a call its name and arguments too."""
    role, kind = item.get("role"), item.get("type")
    content = item.get("content", item.get("parts"))
    if role == "tool":
        yield "result", item["tool_call_id"]
    elif kind == "function_call":
        yield "call", item["call_id"], item["name"], item["arguments"]
    elif kind == "function_call_output":
        yield "result", item["call_id"]
    elif kind == "reasoning":
        yield "reasoning", item["id"]
    elif role is None:
        yield "other", kind
    elif role not in ("system", "developer"):
        role = "assistant" if role == "model" else role
        blocks = [{"text": content}] if isinstance(content, str) else content
        if not blocks and not item.get("tool_calls"):
            yield role, ""
        yield from (_read_block(role, b) for b in blocks or () if "cachePoint" not in b)
        for call in item.get("tool_calls") or ():
            yield "call", call["id"], call["function"]["name"], call["function"]["arguments"]


def _read_block(role, block):
    match block:
        case (
            {"type": "tool_use", "id": id, "name": name, "input": arguments}
            | {"toolUse": {"toolUseId": id, "name": name, "input": arguments}}
            | {"functionCall": {"id": id, "name": name, "args": arguments}}
        ):
            return "call", id, name, json.dumps(arguments)
        case (
            {"type": "tool_result", "tool_use_id": id}
            | {"toolResult": {"toolUseId": id}}
            | {"functionResponse": {"id": id}}
        ):
            return "result", id
        case {"text": text} if not block.get("thought"):
            return role, text
    return "other", block.get("type") or next(iter(block))


def _unpaired(read):
    unanswered, seen, answering, previous = [], set(), False, None
    for kind, value, *_ in [*read, ("user", "end")]:
        if unanswered and kind != "result" and (answering or kind == "user"):
            yield f"tool call {unanswered[0]} has no result"
        if kind == "call":
            if value in seen:
                yield f"tool call id {value} is used twice"
            seen.add(value)
            unanswered.append(value)
        elif kind == "result" and value in unanswered:
            unanswered.remove(value)
        elif kind == "result":
            yield f"tool result {value} answers no call"
        elif kind == "user" and previous == "reasoning":
            yield "a reasoning item was provided without its required following item"
        answering, previous = kind == "result", kind


def _malformed(protocol, read):
    for kind, value, *call in read:
        if kind == "call":
            name, arguments = call
            if not re.fullmatch(_NAMES.get(protocol, _NAME), name):
                yield f"tool name {name!r} does not match the pattern"
            if not re.fullmatch(_IDS.get(protocol, _NAME), value):
                yield f"tool call id {value!r} does not match the pattern"
            if not _is_object(arguments):
                yield f"the input of tool call {value} should be a valid dictionary"
        elif kind in ("user", "assistant"):
            strict = protocol in ("anthropic", "bedrock")
            if not (value.strip() if strict else value) and protocol != "responses":
                yield "text content blocks must contain non-whitespace text"


def _is_object(text):
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


def _out_of_turn(protocol, messages, model):
    roles = [m.get("role") for m in messages if m.get("role") not in ("system", "developer")]
    pairs = list(itertools.pairwise(roles))
    if protocol in ("bedrock", "google") and roles[:1] != ["user"]:
        yield "A conversation must start with a user message"
    if protocol in ("anthropic", "bedrock", "google") and roles[-1:] != ["user"]:
        yield "The conversation must end with a user message"
    if protocol in ("bedrock", "google") and any(a == b != "user" for a, b in pairs):
        yield "A conversation must alternate between user and assistant roles"
    # These come from the chat templates that compatible servers apply.
    if re.search("gemma|mistral", model) and any(a == b != "tool" for a, b in pairs):
        yield "Conversation roles must alternate user/assistant/user/assistant/..."
    if "mistral" in model and ("tool", "user") in pairs:
        yield "Unexpected role 'user' after role 'tool'"


def _unknown_items(items):
    prefixes = {"reasoning": "rs_", "function_call": "fc_", "message": "msg_"}
    for item in items:
        prefix = prefixes.get(item.get("type"), "")
        if not (item.get("id") or prefix).startswith(prefix):
            yield f"Invalid id {item['id']!r}. Expected an ID that begins with {prefix!r}"


def _unsigned_calls(contents):
    for content in contents:
        calls = [part for part in content["parts"] if "functionCall" in part]
        signature = (
            base64.urlsafe_b64decode(calls[0].get("thoughtSignature", "")) if calls else None
        )
        if signature not in (None, b"gemini", b"skip_thought_signature_validator"):
            yield "Function call is missing a thought_signature in functionCall parts"


def _claude_faults(protocol, body, read, model):
    messages = body["messages"]
    if protocol == "bedrock" and "toolConfig" not in body and any(e[0] == "call" for e in read):
        yield "The toolConfig field must be defined when using toolUse and toolResult blocks"
    if sum(json.dumps(body).count(f'"{key}":') for key in _CACHE_KEYS) > 4:
        yield "A maximum of 4 blocks with cache_control may be provided"
    blocks = [(at, block) for at, message in enumerate(messages) for block in _blocks(message)]
    answered = {block.get("tool_use_id") for _, block in blocks}
    for at, block in blocks:
        if block.get("type") == "server_tool_use" and block["id"] not in answered:
            yield f"tool use {block['id']} was found without a corresponding result block"
        signed = block.get("reasoningContent", {}).get("reasoningText", block)
        if (signature := signed.get("signature")) is None:
            continue
        if not re.fullmatch(r"signed-\d+-\w+", signature):
            yield "Invalid `signature` in `thinking` block"
        elif _BINDS_THINKING.search(model) and not signature.endswith(_digest(body, messages[:at])):
            yield (
                "Invalid `signature` in `thinking` block. "
                "The block is bound to a different conversation."
            )


def _blocks(message):
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _digest(body, messages):
    said = [(message.get("role"), block) for message in messages for block in _blocks(message)]
    said = [each for each in said if "cachePoint" not in each[1]]
    prefix = [body.get("system"), body.get("tools"), body.get("toolConfig"), said]
    return hashlib.sha256(json.dumps(_uncached(prefix), sort_keys=True).encode()).hexdigest()[:12]


def _uncached(value):
    """Cache breakpoints move from one request to the next, and are no part of the prefix."""
    if isinstance(value, dict):
        return {key: _uncached(item) for key, item in value.items() if key not in _CACHE_KEYS}
    if isinstance(value, list | tuple):
        return [kept for item in value if (kept := _uncached(item)) != {}]
    return value
