"""Writes a generation as a line for POST /api/v1/exchanges. Only this module decides what leaves.

Token ids can be turned back into text, so none leaves. Where a rule must know which tokens are the
same, they go under aliases that are drawn anew for each request.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from fleetwatch_vllm.generation import Generation
from fleetwatch_vllm.settings import MAX_NAME, TokenText

_FLOOR = np.float32(-9999)
"""Stands for minus infinity, which JSON lacks."""

_NUMBERS = (
    "temperature",
    "top_k",
    "top_p",
    "min_p",
    "presence_penalty",
    "frequency_penalty",
    "repetition_penalty",
    "min_tokens",
    "seed",
    "thinking_token_budget",
)
_random = np.random.default_rng()


@dataclass(frozen=True)
class Server:
    """What is the same for every request."""

    deployment: str
    replica: str
    engine: str
    model: str
    fingerprint: str | None
    logprobs_mode: str
    custom_sampler: bool
    """Whether something beyond a request's settings may lawfully choose its tokens."""

    token_text: TokenText
    spell: Callable[[int], str] | None


def write(generation: Generation, server: Server) -> bytes:
    request = _request(generation, server)
    choice: dict[str, Any] = {"index": 0, "finish_reason": generation.ending}
    if len(generation.ids()):
        choice["collected"], aliased = _collected(generation, server, request)
        request |= aliased
    exchange = {
        "id": _shortened(generation.request_id),
        "deployment": _shortened(server.deployment),
        "replica": server.replica,
        "engine": server.engine,
        "time": datetime.fromtimestamp(generation.started_at, UTC),
        "ended_at": datetime.fromtimestamp(generation.ended_at, UTC),
        "defaults": {},
        "logprobs_mode": server.logprobs_mode,
        "request": request,
        "response": {
            "model": generation.lora or server.model,
            "system_fingerprint": server.fingerprint,
            "usage": {"completion_tokens": generation.tokens},
            "choices": [choice],
        },
    }
    if generation.ending == "error":
        exchange["status"] = 500
    return orjson.dumps(exchange, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)


def _request(generation: Generation, server: Server) -> dict[str, Any]:
    params = generation.params
    request = {name: getattr(params, name, None) for name in _NUMBERS}
    request["logprobs"] = generation.alternatives or None
    # Words and schemas are a client's content, so only the fact that there are some is sent.
    request["bad_words"] = bool(params.bad_words)
    request["structured_outputs"] = params.structured_outputs is not None
    watermarked = bool(getattr(params, "watermarking", None) and params.temperature)
    request["logits_processors"] = server.custom_sampler or watermarked
    return {
        name: value for name, value in request.items() if value is not None and value is not False
    }


def _collected(
    generation: Generation, server: Server, request: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The tokens, and the request's fields that name tokens."""
    params, ids = generation.params, generation.ids()
    values = np.maximum(generation.values(), _FLOOR)
    collected: dict[str, Any] = {
        "logprobs": values[:, 0].copy(),
        "top_logprobs": values[:, 1:].copy(),
    }
    named = {
        name: list(tokens)
        for name in ("logit_bias", "allowed_token_ids", "logprob_token_ids")
        if (tokens := getattr(params, name, None))
    }
    penalised = (
        params.presence_penalty or params.frequency_penalty or params.repetition_penalty != 1
    )
    aliased: dict[str, Any] = {}
    if named or penalised:
        aliases = _Aliases(np.concatenate([ids.ravel(), *named.values()]))
        collected["ids"] = aliases.of(ids[:, 0])
        collected["top_ids"] = aliases.of(ids[:, 1:])
        aliased = {name: aliases.of(tokens).tolist() for name, tokens in named.items()}
        if params.logit_bias:
            keys = map(str, aliased["logit_bias"])
            aliased["logit_bias"] = dict(zip(keys, params.logit_bias.values(), strict=True))
        if generation.prompt is not None:
            shared = set(ids.ravel().tolist()).intersection(generation.prompt)
            collected["in_prompt"] = np.sort(aliases.of(list(shared)))
    elif generation.ending == "length":
        # Enough to see a loop.
        collected["ids"] = _Aliases(ids[:, 0]).of(ids[:, 0])

    if server.spell is not None:
        plain = not (named or penalised) and _is_plain_greedy(request)
        if positions := _spelled_positions(server.token_text, plain, values, params.min_tokens):
            rows, best = ids.tolist(), values[:, 1:].argmax(axis=1).tolist()
            collected["texts"] = {
                str(at): (server.spell(rows[at][0]), server.spell(rows[at][1 + best[at]]))
                for at in positions
            }
    return collected, aliased


def _is_plain_greedy(request: Mapping[str, Any]) -> bool:
    steered = request.keys() & {"bad_words", "logits_processors", "thinking_token_budget"}
    return (request["temperature"] == 0 or request["top_k"] == 1) and not steered


def _spelled_positions(
    policy: TokenText, plain_greedy: bool, values: NDArray[np.float32], first: int
) -> list[int]:
    if policy is TokenText.ALL:
        return list(range(len(values)))
    if policy is TokenText.NONE or not plain_greedy:
        return []
    beaten = np.flatnonzero(values[:, 0] < values[:, 1:].max(axis=1))
    return [position for position in beaten.tolist() if position >= first]


class _Aliases:
    """Numbers tokens in a random order, since even the order of their ids tells of the words."""

    def __init__(self, tokens: NDArray[np.int32]) -> None:
        self._tokens = np.unique(tokens)
        self._aliases = _random.permutation(len(self._tokens))

    def of(self, tokens: NDArray[np.int32] | list[int]) -> NDArray[np.int64]:
        return self._aliases[np.searchsorted(self._tokens, tokens)]


def _shortened(name: str) -> str:
    """A client may choose the start of an id. vLLM makes it unique at the end, so both are kept."""
    name = name.encode("ascii", "backslashreplace").decode()
    half = MAX_NAME // 2
    return name if len(name) <= MAX_NAME else f"{name[: half - 3]}...{name[-half:]}"
