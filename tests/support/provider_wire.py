"""The five streaming protocols, as the scripted provider writes them.

Each `*_events` gives the events up to the last word, and then the ones that finish the reply.
"""

import base64
import json
import re
import struct
import zlib

_FINISHES = {
    "anthropic": {"length": "max_tokens", "content_filter": "refusal"},
    "responses": {"length": "max_output_tokens"},
    "google": {"length": "MAX_TOKENS", "content_filter": "SAFETY"},
    "bedrock": {"length": "max_tokens", "content_filter": "content_filtered"},
}


def finish_of(reply, protocol, usual):
    return _FINISHES.get(protocol, {}).get(reply.finish, reply.finish) or usual


def words(text):
    return list(text) if isinstance(text, list) else re.findall(r"\S+\s*|\s+", text)


def calls_of(reply, id):
    for index, (name, arguments, *own_id) in enumerate(reply.calls):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        yield own_id[0] if own_id else f"call_{id}_{index}", name, text


def chat_events(reply, id, model, signature):
    base = {"id": f"chatcmpl-{id}", "object": "chat.completion.chunk", "created": 1, "model": model}

    def chunk(finish=None, **delta):
        return {**base, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    body = [chunk(role="assistant")]
    if reply.thinking:
        body.append(chunk(reasoning_content=reply.thinking))
    body += [chunk(content=word) for word in words(reply.text)]
    for index, (call, name, text) in enumerate(calls_of(reply, id)):
        head = {"index": index, "id": call, "type": "function"}
        body.append(chunk(tool_calls=[{**head, "function": {"name": name, "arguments": text[:3]}}]))
        body.append(chunk(tool_calls=[{"index": index, "function": {"arguments": text[3:]}}]))
    finish = finish_of(reply, "chat", "tool_calls" if reply.calls else "stop")
    end = [] if finish == "none" else [chunk(finish)]
    if reply.usage:
        prompt, output = reply.usage
        usage = {"prompt_tokens": prompt, "completion_tokens": output}
        if reply.cached:
            usage["prompt_tokens_details"] = {"cached_tokens": reply.cached}
        if reply.reasoning:
            usage["completion_tokens_details"] = {"reasoning_tokens": reply.reasoning}
        end.append({**base, "choices": [], "usage": {**usage, "total_tokens": prompt + output}})
    return body, [*end, "[DONE]"]


def response_object(reply, id, model, status="completed"):
    output = []
    if reply.thinking:
        summary = [{"type": "summary_text", "text": reply.thinking}]
        reasoning = {"summary": summary, "encrypted_content": f"signed-{id}"}
        output.append({"type": "reasoning", "id": f"rs_{id}", **reasoning})
    if reply.search:
        search = {"status": "completed", "action": {"type": "search", "query": reply.search}}
        output.append({"type": "web_search_call", "id": f"ws_{id}", **search})
    if reply.text:
        content = [{"type": "output_text", "text": "".join(reply.text), "annotations": []}]
        message = {"role": "assistant", "status": "completed", "content": content}
        output.append({"type": "message", "id": f"msg_{id}", **message})
    for index, (call, name, text) in enumerate(calls_of(reply, id)):
        function = {"call_id": call, "name": name, "arguments": text, "status": "completed"}
        output.append({"type": "function_call", "id": f"fc_{id}_{index}", **function})
    response = {
        **{"id": f"resp_{id}", "object": "response", "created_at": 1, "model": model},
        **{"status": status, "output": output if status == "completed" else []},
        **{"parallel_tool_calls": True, "tool_choice": "auto", "tools": []},
        "background": reply.background,
    }
    if status == "completed" and (reason := finish_of(reply, "responses", None)):
        response |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
    if reply.usage and status == "completed":
        response["usage"] = {
            "input_tokens": reply.usage[0],
            "output_tokens": reply.usage[1],
            "total_tokens": sum(reply.usage),
            "input_tokens_details": {"cached_tokens": reply.cached},
            "output_tokens_details": {"reasoning_tokens": reply.reasoning},
        }
    return response


def responses_events(reply, id, model, signature):
    events = []

    def add(kind, **fields):
        events.append({"type": f"response.{kind}", "sequence_number": len(events), **fields})

    whole = response_object(reply, id, model)
    add("created", response=response_object(reply, id, model, "in_progress"))
    for index, item in enumerate(whole["output"]):
        at = {"output_index": index, "item_id": item["id"]}
        blank = {"summary": [], "content": [], "arguments": "", "encrypted_content": None}
        add("output_item.added", **at, item={k: blank.get(k, v) for k, v in item.items()})
        if item["type"] == "reasoning":
            part = {"type": "summary_text", "text": ""}
            add("reasoning_summary_part.added", **at, summary_index=0, part=part)
            add("reasoning_summary_text.delta", **at, summary_index=0, delta=reply.thinking)
        elif item["type"] == "message":
            for word in words(reply.text):
                add("output_text.delta", **at, content_index=0, delta=word, logprobs=[])
        elif item["type"] == "function_call":
            add("function_call_arguments.delta", **at, delta=item["arguments"])
        add("output_item.done", **at, item=item)
    add(whole["status"], response=whole)
    return events[:-1], events[-1:]


def anthropic_events(reply, id, model, signature):
    prompt, output = reply.usage or (0, 0)
    message = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": model}
    usage = {"input_tokens": prompt - reply.cached - reply.cache_write, "output_tokens": 0}
    usage["cache_read_input_tokens"] = reply.cached
    usage["cache_creation_input_tokens"] = reply.cache_write
    message |= {"content": [], "usage": usage}
    blocks = []
    if reply.thinking:
        thought = {"type": "thinking_delta", "thinking": reply.thinking}
        signed = {"type": "signature_delta", "signature": signature}
        blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, [thought, signed]))
    if reply.search:
        use = {"type": "server_tool_use", "id": f"srvtoolu_{id}", "name": "web_search", "input": {}}
        query = {"type": "input_json_delta", "partial_json": json.dumps({"query": reply.search})}
        page = {"type": "web_search_result", "title": "A page", "url": "https://example.com/"}
        found = {"tool_use_id": use["id"], "content": [{**page, "encrypted_content": f"page-{id}"}]}
        blocks.append((use, [query]))
        if reply.text or reply.calls or reply.finish != "length":
            blocks.append(({"type": "web_search_tool_result", **found}, []))
    if reply.text:
        deltas = [{"type": "text_delta", "text": word} for word in words(reply.text)]
        blocks.append(({"type": "text", "text": ""}, deltas))
    for call, name, text in calls_of(reply, id):
        use = {"type": "tool_use", "id": call, "name": name, "input": {}}
        blocks.append((use, [{"type": "input_json_delta", "partial_json": text}]))
    body = [{"type": "message_start", "message": message}]
    for index, (block, deltas) in enumerate(blocks):
        body.append({"type": "content_block_start", "index": index, "content_block": block})
        body += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
        body.append({"type": "content_block_stop", "index": index})
    stop = {"stop_reason": finish_of(reply, "anthropic", "tool_use" if reply.calls else "end_turn")}
    usage = {**message["usage"], "output_tokens": output}
    end = {"type": "message_delta", "delta": stop, "usage": usage}
    return body, [end, {"type": "message_stop"}]


def google_events(reply, id, model, signature):
    def chunk(*parts, **fields):
        candidate = {"content": {"role": "model", "parts": list(parts)}, "index": 0, **fields}
        return {"candidates": [candidate], "modelVersion": model, "responseId": f"gemini-{id}"}

    body = [chunk({"text": reply.thinking, "thought": True})] if reply.thinking else []
    body += [chunk({"text": word}) for word in words(reply.text)]
    finish = finish_of(reply, "google", "STOP")
    for index, (call, name, text) in enumerate(calls_of(reply, id)):
        try:  # Gemini sends arguments as an object, or not at all.
            arguments = {"args": {**json.loads(text)}}
        except (ValueError, TypeError):
            arguments = {}
        signed = {} if index else {"thoughtSignature": base64.b64encode(b"gemini").decode()}
        body.append(chunk({"functionCall": {"id": call, "name": name, **arguments}, **signed}))
    end = chunk({"text": ""}, finishReason=finish)
    if reply.usage:
        prompt, output = reply.usage
        end["usageMetadata"] = {
            "promptTokenCount": prompt,
            "candidatesTokenCount": output - reply.reasoning,
            "thoughtsTokenCount": reply.reasoning,
            "cachedContentTokenCount": reply.cached,
            "totalTokenCount": prompt + output,
        }
    return body or [chunk({"text": ""})], [end]


def bedrock_events(reply, id, model, signature):
    blocks = []
    if reply.thinking:
        thought = [{"text": reply.thinking}, {"signature": signature}]
        blocks.append((None, [{"reasoningContent": each} for each in thought]))
    if reply.text:
        blocks.append((None, [{"text": word} for word in words(reply.text)]))
    for call, name, text in calls_of(reply, id):
        start = {"toolUse": {"toolUseId": call, "name": name}}
        blocks.append((start, [{"toolUse": {"input": text}}]))
    body = [{"type": "messageStart", "role": "assistant"}]
    for index, (start, deltas) in enumerate(blocks):
        at = {"contentBlockIndex": index}
        body += [{"type": "contentBlockStart", **at, "start": start}] if start else []
        body += [{"type": "contentBlockDelta", **at, "delta": delta} for delta in deltas]
        body.append({"type": "contentBlockStop", **at})
    finish = finish_of(reply, "bedrock", "tool_use" if reply.calls else "end_turn")
    end = [{"type": "messageStop", "stopReason": finish}]
    if reply.usage:
        prompt, output = reply.usage
        usage = {
            "inputTokens": prompt - reply.cached - reply.cache_write,
            "outputTokens": output,
            "totalTokens": prompt + output,
            "cacheReadInputTokens": reply.cached,
            "cacheWriteInputTokens": reply.cache_write,
        }
        end.append({"type": "metadata", "usage": usage, "metrics": {"latencyMs": 1}})
    return body, end


EVENTS = {
    "chat": chat_events,
    "responses": responses_events,
    "anthropic": anthropic_events,
    "google": google_events,
    "bedrock": bedrock_events,
}


def frame(protocol, event):
    """The bytes of one event: server-sent, or a message of AWS's event stream."""
    if protocol != "bedrock":
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
    kind = "exception" if event["type"].endswith("Exception") else "event"
    fields = {":message-type": kind, f":{kind}-type": event["type"]}
    headers = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in fields.items()
    )
    payload = json.dumps({k: v for k, v in event.items() if k != "type"}).encode()
    prelude = struct.pack(">II", len(headers) + len(payload) + 16, len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return message + struct.pack(">I", zlib.crc32(message))
