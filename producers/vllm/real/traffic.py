"""Requests for a vLLM server: every route and setting, mixed load, and waves for the row swap."""

import json
import random
import string
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import requests

from servers import MODEL, PATIENCE, STEP_BUDGET

CHAT = "/v1/chat/completions"
COMPLETIONS = "/v1/completions"
MESSAGES = "/v1/messages"
RESPONSES = "/v1/responses"

GREEDY = {"temperature": 0}
HOT = {"temperature": 1.5}
PENALISED = {"temperature": 0, "frequency_penalty": 1.5, "presence_penalty": 1.0}

SETTINGS: dict[str, dict[str, Any]] = {
    "greedy": GREEDY,
    "defaults": {},
    "cool": {"temperature": 0.3},
    "hot": HOT,
    "top-p": {"temperature": 0.7, "top_p": 0.9},
    "top-k": {"temperature": 1.0, "top_k": 3},
    "min-p": {"temperature": 0.8, "min_p": 0.1},
    "penalties": PENALISED,
    "negative-penalty": {"temperature": 0, "presence_penalty": -0.5},
    "sampled-penalty": {"temperature": 0.7, "frequency_penalty": 0.5},
    "repetition": {"temperature": 0, "repetition_penalty": 1.05},
    "bias": {"temperature": 0, "logit_bias": {"642": -100, "532": 2}},
    "allowed": {"temperature": 0, "allowed_token_ids": list(range(257, 700))},
    "min-tokens": {"temperature": 0, "min_tokens": 4},
    "grammar": {"temperature": 0, "structured_outputs": {"regex": "[a-m ]{200}"}},
}


@dataclass(frozen=True)
class Call:
    route: str
    body: dict[str, Any]

    def but(self, **fields: Any) -> "Call":
        return replace(self, body=self.body | fields)

    def open(
        self, url: str, request_id: str | None = None, patience: float = PATIENCE
    ) -> requests.Response:
        reply = requests.post(
            url + self.route,
            json=self.body,
            headers={"X-Request-Id": request_id} if request_id else {},
            stream=True,
            timeout=patience,
        )
        assert reply.ok, reply.text
        return reply

    def send(self, url: str, request_id: str | None = None) -> Any:
        """The reply's JSON, or a list of its events if it is streamed."""
        content = self.open(url, request_id).content
        if not self.body.get("stream"):
            return json.loads(content)
        lines = content.splitlines()
        return [json.loads(line[6:]) for line in lines if line.startswith(b"data: {")]


def call(route: str, prompt: str, tokens: int, settings: dict[str, Any]) -> Call:
    if route == RESPONSES:
        body: dict[str, Any] = {"input": prompt, "max_output_tokens": tokens}
    elif route == COMPLETIONS:
        body = {"prompt": prompt, "max_tokens": tokens}
    else:
        body = {"messages": [{"role": "user", "content": prompt}], "max_tokens": tokens}
    return Call(route, {"model": MODEL} | body | settings)


def words(seed: int, count: int) -> str:
    """Each word is two tokens of the tiny model: two letters, and a space."""
    letters = random.Random(seed)
    return " ".join("".join(letters.choices(string.ascii_lowercase, k=2)) for _ in range(count))


def mixed(count: int, tokens: int) -> list[Call]:
    """Every setting on every route that takes it. Some prompts take several steps."""
    kinds = [(route, s) for s in SETTINGS.values() for route in (CHAT, COMPLETIONS)]
    kinds += [(route, s) for s in (GREEDY, {"temperature": 0.7}) for route in (MESSAGES, RESPONSES)]
    kinds += [(CHAT, {"temperature": 0.9, "n": 3})]
    calls = []
    for i in range(count):
        route, settings = kinds[i % len(kinds)]
        prompt = words(i, STEP_BUDGET if i % 8 == 0 else 12)
        calls.append(call(route, prompt, tokens, settings).but(stream=i % 3 == 0))
    return calls


def send_together(url: str, calls: list[Call], concurrency: int = 16) -> list[Any]:
    with ThreadPoolExecutor(concurrency) as pool:
        return list(pool.map(lambda each: each.send(url), calls))


def wave(url: str, seed: int, neighbour: dict[str, Any], **asked: Any) -> Any:
    """Sends a greedy request with a long prompt beside one neighbour, and gives its reply.

    Nobody else joins or leaves meanwhile, so a stale row lasts.
    """
    beside = call(CHAT, words(seed, 8), 1500, neighbour).but(stream=True, ignore_eos=True)
    with beside.open(url) as running:
        events = running.iter_lines()
        next(events)
        return call(CHAT, words(seed, 2 * STEP_BUDGET), 60, GREEDY | asked).send(url)
