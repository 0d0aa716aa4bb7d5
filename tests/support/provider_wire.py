"""The three streaming protocols, as the scripted provider reads and writes them.

Each `*_events` gives the events up to the last word, and then the ones that finish the reply.
"""

import json
import re


def words(text):
    return list(text) if isinstance(text, list) else re.findall(r"\S+\s*|\s+", text)


def calls_of(reply, id):
    for index, (name, arguments) in enumerate(reply.calls):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        yield f"call_{id}_{index}", name, text


def chat_events(reply, id, model):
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
    end = [chunk(reply.finish or ("tool_calls" if reply.calls else "stop"))]
    if reply.usage:
        prompt, output = reply.usage
        usage = {"prompt_tokens": prompt, "completion_tokens": output}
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
    for call, name, text in calls_of(reply, id):
        function = {"call_id": call, "name": name, "arguments": text, "status": "completed"}
        output.append({"type": "function_call", "id": f"fc_{call}", **function})
    response = {
        **{"id": f"resp_{id}", "object": "response", "created_at": 1, "model": model},
        **{"status": status, "output": output if status == "completed" else []},
        **{"parallel_tool_calls": True, "tool_choice": "auto", "tools": []},
    }
    if reply.usage and status == "completed":
        response["usage"] = {
            "input_tokens": reply.usage[0],
            "output_tokens": reply.usage[1],
            "total_tokens": sum(reply.usage),
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        }
    return response


def responses_events(reply, id, model):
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
    add("completed", response=whole)
    return events[:-1], events[-1:]


def anthropic_events(reply, id, model):
    prompt, output = reply.usage or (0, 0)
    message = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": model}
    message |= {"content": [], "usage": {"input_tokens": prompt, "output_tokens": 0}}
    blocks = []
    if reply.thinking:
        thought = {"type": "thinking_delta", "thinking": reply.thinking}
        signed = {"type": "signature_delta", "signature": f"signed-{id}"}
        blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, [thought, signed]))
    if reply.search:
        use = {"type": "server_tool_use", "id": f"srvtoolu_{id}", "name": "web_search", "input": {}}
        query = {"type": "input_json_delta", "partial_json": json.dumps({"query": reply.search})}
        page = {"type": "web_search_result", "title": "A page", "url": "https://example.com/"}
        found = {"tool_use_id": use["id"], "content": [{**page, "encrypted_content": f"page-{id}"}]}
        blocks += [(use, [query]), ({"type": "web_search_tool_result", **found}, [])]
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
    stop = {"stop_reason": reply.finish or ("tool_use" if reply.calls else "end_turn")}
    end = {"type": "message_delta", "delta": stop, "usage": {"output_tokens": output}}
    return body, [end, {"type": "message_stop"}]


EVENTS = {"chat": chat_events, "responses": responses_events, "anthropic": anthropic_events}


def entries(protocol, body):
    """The transcript as (kind, value): a role and its text, or "call" or "result" and an id."""
    for item in body["input" if protocol == "responses" else "messages"]:
        role, kind, content = item.get("role"), item.get("type"), item.get("content")
        if role == "tool":
            yield "result", item["tool_call_id"]
        elif kind in ("function_call", "function_call_output"):
            yield "call" if kind == "function_call" else "result", item["call_id"]
        elif kind == "reasoning":
            yield "reasoning", item["id"]
        elif role is None:
            yield "other", kind
        elif role not in ("system", "developer"):
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            if not blocks and not item.get("tool_calls"):
                yield role, ""
            for block in blocks or ():
                if block["type"] == "tool_use":
                    yield "call", block["id"]
                elif block["type"] == "tool_result":
                    yield "result", block["tool_use_id"]
                else:
                    yield (role, block["text"]) if "text" in block else ("other", block["type"])
            yield from (("call", call["id"]) for call in item.get("tool_calls") or ())


def fault_in(protocol, body):
    """Why a real provider would refuse this transcript, or None."""
    unanswered, seen, answering, previous = [], set(), False, None
    for kind, value in [*entries(protocol, body), ("user", "end")]:
        if unanswered and kind != "result" and (answering or kind == "user"):
            return f"tool call {unanswered[0]} has no result"
        if kind == "call":
            if value in seen:
                return f"tool call id {value} is used twice"
            seen.add(value)
            unanswered.append(value)
        elif kind == "result":
            if value not in unanswered:
                return f"tool result {value} answers no call"
            unanswered.remove(value)
        elif kind in ("user", "assistant") and protocol == "anthropic" and not value.strip():
            return "text content blocks must contain non-whitespace text"
        elif kind == "user" and previous == "reasoning":
            return "a reasoning item was provided without its required following item"
        answering, previous = kind == "result", kind
    return None
