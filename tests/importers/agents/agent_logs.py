"""Synthetic agent logs, laid out as Claude Code and Codex write them."""

import json

SAID = "the launch code is swordfish"
HOME = "/home/quillon/secret-project"
HOST = "build-7.corp.internal"


def jsonl(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


def at(second, day=2):
    return f"2026-03-{day:02}T09:00:{second:02}.000Z"


def prompt(session="s1", **more):
    message = {"role": "user", "content": SAID}
    return {"type": "user", "sessionId": session, "cwd": HOME, "timestamp": at(0), "message": message} | more


def api_usage(fresh=10, output=5, read=0, written=0, **more):
    cache = {"cache_read_input_tokens": read, "cache_creation_input_tokens": written}
    return {"input_tokens": fresh, "output_tokens": output} | cache | more


def response(name, usage=None, model="small", session="s1", **more):
    message = {
        "id": f"msg_{name}",
        "role": "assistant",
        "model": model,
        "content": [{"type": "text", "text": f"{SAID} on {HOST}"}],
        "usage": api_usage() if usage is None else usage,
    }
    line = {"type": "assistant", "requestId": f"req_{name}", "timestamp": at(10), "message": message}
    return prompt(session) | line | more


def result(**more):
    def totals(*counts):
        names = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "outputTokens")
        return dict(zip(names, counts, strict=True))

    return {
        "type": "result",
        "subtype": "success",
        "session_id": "s1",
        "result": SAID,
        "num_turns": 3,
        "duration_ms": 4500,
        "total_cost_usd": 0.25,
        "usage": api_usage(10, 40, 100, 20),
        "modelUsage": {"large": totals(10, 100, 20, 40), "small": totals(7, 0, 0, 2)},
    } | more


INIT = {"type": "system", "subtype": "init", "session_id": "s1", "cwd": HOME, "model": "large"}


def rollout_line(kind, payload, timestamp=None):
    return {"timestamp": timestamp or at(0), "type": kind, "payload": payload}


def meta(session="t1", timestamp=None, **more):
    payload = {"id": session, "cwd": HOME, "instructions": SAID, "git": {"repository_url": f"ssh://{HOST}/a"}}
    return rollout_line("session_meta", payload | more, timestamp)


def turn(model="small"):
    return rollout_line("turn_context", {"model": model, "cwd": HOME})


def codex_usage(all_input, cached, output, **more):
    counts = {"input_tokens": all_input, "cached_input_tokens": cached, "output_tokens": output}
    return counts | {"reasoning_output_tokens": output // 2, "total_tokens": all_input + output} | more


def token_count(total, last=None):
    info = {"total_token_usage": codex_usage(*total), "last_token_usage": codex_usage(*(last or total))}
    return rollout_line("event_msg", {"type": "token_count", "info": info}, at(20))


def exec_run(*ending):
    said = {"type": "item.completed", "item": {"id": "item_0", "type": "agent_message", "text": SAID}}
    return [{"type": "thread.started", "thread_id": "t1"}, {"type": "turn.started"}, said, *ending]


def completed(*counts, **more):
    return {"type": "turn.completed", "usage": codex_usage(*counts, **more)}
