"""Requests whose replies are the same each time, and the way to compare those."""

from typing import Any

import pytest

from traffic import CHAT, COMPLETIONS, GREEDY, MESSAGES, RESPONSES, SETTINGS, Call, call, words

PROMPT = words(1, 12)
DIFFERENT_EACH_TIME = {"id", "item_id", "created", "created_at", "completed_at"}


def _calls() -> dict[str, Call]:
    calls = {name: call(CHAT, PROMPT, 12, each | {"seed": 7}) for name, each in SETTINGS.items()}
    chat, completion = calls["greedy"], call(COMPLETIONS, PROMPT, 12, GREEDY)
    sampled = {"temperature": 1, "seed": 7, "n": 3}
    calls |= {f"chat-top-{k}": chat.but(logprobs=True, top_logprobs=k) for k in (0, 1, 2, 5, 9)}
    calls |= {f"logprobs-{k}": completion.but(logprobs=k) for k in (None, 0, 2, 9)}
    calls |= {
        "n": chat.but(**sampled),
        "n-logprobs": completion.but(**sampled, logprobs=2),
        "echo": completion.but(echo=True, logprobs=1),
        "echo-alone": completion.but(echo=True),
        "prompts": completion.but(prompt=[PROMPT, "ab cd"]),
        "chosen-ids": completion.but(logprobs=2, logprob_token_ids=[5, 6]),
        "stop-string": completion.but(prompt="hello there", stop=["ve"]),
        "token-ids": chat.but(return_token_ids=True),
        "messages": call(MESSAGES, PROMPT, 12, GREEDY),
        "responses": call(RESPONSES, PROMPT, 12, GREEDY),
    }
    calls |= {f"{name}-stream": each.but(stream=True) for name, each in calls.items()}
    return calls | {"beams": completion.but(use_beam_search=True, n=2, max_tokens=4)}


CALLS = _calls()


def _essence(reply: Any) -> Any:
    if isinstance(reply, dict):
        return {k: _essence(v) for k, v in reply.items() if k not in DIFFERENT_EACH_TIME}
    return [_essence(each) for each in reply] if isinstance(reply, list) else reply


def whole(reply: Any) -> Any:
    """The reply, or what its stream adds up to: vLLM merges chunks when it falls behind."""
    if not isinstance(reply, list):
        return _essence(reply)
    parts: dict[str, Any] = {}

    def gather(path: str, value: Any) -> None:
        if isinstance(value, dict):
            for name, member in value.items():
                gather(f"{path}/{value.get('index', '')}{name}", member)
        elif isinstance(value, list):
            for element in value:
                gather(path, element)
        elif isinstance(value, str) and path.endswith(("text", "content", "delta")):
            parts[path] = parts.get(path, "") + value
        elif value is None or path.endswith(("sequence_number", "text_offset")):
            pass
        elif "logprobs" in path or "token_ids" in path:
            parts.setdefault(path, []).append(value)
        else:
            parts.setdefault(path, {})[value] = None

    gather("", _essence(reply))
    return parts


def _roughly(reply: Any) -> Any:
    if isinstance(reply, dict):
        return {name: _roughly(member) for name, member in reply.items()}
    if isinstance(reply, list):
        return [_roughly(each) for each in reply]
    return pytest.approx(reply, abs=1e-4) if isinstance(reply, float) else reply


def expected(request: Call, reply: Any) -> Any:
    """What `whole` must give for another reply to the same request."""
    # Which sequences share a step is a matter of timing, and changes the last digits.
    several = "n" in request.body or isinstance(request.body.get("prompt"), list)
    return _roughly(whole(reply)) if several else whole(reply)
