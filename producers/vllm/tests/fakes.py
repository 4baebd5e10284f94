"""Stand-ins for the few parts of vLLM that the package touches. The real ones are in ../real."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from prometheus_client import CollectorRegistry

from fleetwatch_vllm.accounts import Accounts, Outcome
from fleetwatch_vllm.generation import Generation
from fleetwatch_vllm.settings import Settings

TOP = [70001, 70002, 70003, 70004, 70005, 70006, 70007]
VALUES = [-0.5, -1.5, -2.5, -3.5, -4.5, -5.5, -6.5]


@dataclass
class Params:
    temperature: float = 0
    top_k: int = 0
    top_p: float = 1
    min_p: float = 0
    presence_penalty: float = 0
    frequency_penalty: float = 0
    repetition_penalty: float = 1
    min_tokens: int = 0
    logprobs: int | None = None
    logit_bias: dict[int, float] | None = None
    allowed_token_ids: list[int] | None = None
    logprob_token_ids: list[int] | None = None
    trace_decode_token_ids: list[int] | None = None
    bad_words: list[str] | None = None
    structured_outputs: object = None
    watermarking: bool = False


@dataclass
class Request:
    request_id: str
    sampling_params: Params | None
    prompt_token_ids: list[int] = field(default_factory=lambda: [80001, 70002])
    prompt_embeds: object = None
    lora_request: object = None
    resumable: bool = False


@dataclass
class Output:
    request_id: str
    new_token_ids: list[int]
    new_logprobs: Any
    finish_reason: str | None = None


class Processor:
    """Like vLLM's, it fails on logprobs for a request that asked for none."""

    def __init__(self) -> None:
        self.tokenizer = None
        self.request_states: dict[str, int | None] = {}
        self.lists_seen = 0

    def add_request(self, request: Request) -> None:
        params = request.sampling_params
        self.request_states[request.request_id] = params.logprobs if params else None

    def process_outputs(self, outputs: list[Output]) -> None:
        for output in outputs:
            if output.request_id in self.request_states:
                if output.new_logprobs is not None:
                    assert self.request_states[output.request_id] is not None
                    self.lists_seen += 1
                if output.finish_reason:
                    del self.request_states[output.request_id]

    def abort_requests(self, request_ids: list[str]) -> list[str]:
        for request_id in request_ids:
            del self.request_states[request_id]
        return request_ids

    def propagate_error(self, error: Exception) -> None:
        pass


class Books(Accounts):
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        super().__init__(self.registry)

    def counts(self) -> dict[str, float]:
        name, read = "fleetwatch_vllm_requests_total", self.registry.get_sample_value
        return {each: count for each in Outcome if (count := read(name, {"outcome": each}))}


def rows(tokens: Sequence[int]) -> tuple[Any, Any]:
    """The engine's lists for these tokens, in a batch where somebody asked for seven."""
    ids = [[token, *TOP] for token in tokens]
    values = [[VALUES[TOP.index(token)], *VALUES] for token in tokens]
    return np.array(ids, np.int32), np.array(values, np.float32)


def generated(
    tokens: Sequence[int], prompt: list[int] | None = None, ending: str = "stop", **params: Any
) -> Generation:
    generation = Generation("chatcmpl-1", None, Params(**params), 5, prompt)
    generation.add(list(tokens), rows(tokens))
    generation.end(ending)
    return generation


def settings(**variables: str) -> Settings:
    given = {"URL": "http://127.0.0.1:1", "OFF_FILE": "/nonexistent/off"} | variables
    return Settings.read({f"FLEETWATCH_{name}": value for name, value in given.items()})
