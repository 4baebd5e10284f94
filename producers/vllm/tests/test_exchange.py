import json
import re
from datetime import datetime
from typing import Any

import numpy as np
import pytest

from fakes import TOP, VALUES, Params, generated, rows
from fleetwatch_vllm import exchange
from fleetwatch_vllm.generation import Generation
from fleetwatch_vllm.settings import TokenText

WORDS = dict(zip(TOP, "abcdefg", strict=True))


def written(generation: Generation, policy: TokenText = TokenText.DISPUTED) -> Any:
    server = exchange.Server(
        "chat", "pod-1", "vllm", "tiny", None, "raw_logprobs", False, policy, WORDS.__getitem__
    )
    return json.loads(exchange.write(generation, server))


def collected(generation: Generation, policy: TokenText = TokenText.DISPUTED) -> Any:
    return written(generation, policy)["response"]["choices"][0]["collected"]


def test_a_healthy_greedy_request_is_numbers_alone() -> None:
    generation = generated(TOP[:1])
    line = written(generation)

    assert line["response"]["choices"][0]["collected"] == {
        "logprobs": VALUES[:1],
        "top_logprobs": [VALUES[:5]],
    }
    assert line["request"]["temperature"] == 0
    assert datetime.fromisoformat(line["ended_at"]).timestamp() == pytest.approx(
        generation.ended_at, abs=1e-5
    )


def test_no_id_or_content_leaves() -> None:
    line = written(
        generated(
            TOP,
            prompt=[80001, TOP[1]],
            repetition_penalty=1.1,
            logit_bias={80002: 1},
            allowed_token_ids=[*TOP, 80003],
            bad_words=["secret"],
            structured_outputs={"regex": "secret"},
        )
    )
    del line["time"], line["ended_at"]
    assert not re.search(r"[78]000\d|secret", json.dumps(line))


def test_aliases_agree_within_a_request() -> None:
    line = written(
        generated(
            [TOP[2], TOP[0]],
            prompt=[80001, TOP[1], TOP[1]],
            repetition_penalty=1.1,
            logit_bias={TOP[3]: 2.5},
            allowed_token_ids=[TOP[0], TOP[2]],
        )
    )
    tokens = line["response"]["choices"][0]["collected"]
    top = tokens["top_ids"][0]

    assert len(set(top)) == 5
    assert tokens["top_ids"] == [top, top]
    assert tokens["ids"] == [top[2], top[0]]
    assert tokens["in_prompt"] == [top[1]]
    assert line["request"]["logit_bias"] == {str(top[3]): 2.5}
    assert line["request"]["allowed_token_ids"] == [top[0], top[2]]


def test_aliases_differ_between_requests() -> None:
    assert len({tuple(collected(generated(TOP, ending="length"))["ids"]) for _ in range(5)}) > 1


@pytest.mark.parametrize(
    ("policy", "params", "texts"),
    [
        (TokenText.DISPUTED, {}, {"1": ["c", "a"]}),
        (TokenText.DISPUTED, {"temperature": 1, "top_k": 1}, {"1": ["c", "a"]}),
        (TokenText.DISPUTED, {"temperature": 1}, None),
        (TokenText.DISPUTED, {"presence_penalty": 1}, None),
        (TokenText.DISPUTED, {"bad_words": ["a"]}, None),
        (TokenText.DISPUTED, {"min_tokens": 2}, None),
        (TokenText.NONE, {}, None),
        (TokenText.ALL, {"temperature": 1}, {"0": ["a", "a"], "1": ["c", "a"]}),
    ],
)
def test_text_follows_the_policy(policy: TokenText, params: dict[str, Any], texts: Any) -> None:
    assert collected(generated([TOP[0], TOP[2]], **params), policy).get("texts") == texts


def test_values_that_json_lacks() -> None:
    ids, values = rows(TOP[:2])
    values[0, :], values[1, 2:] = np.nan, -np.inf
    generation = Generation("a", None, Params(), 5, None)
    generation.add(TOP[:2], (ids, values))

    tokens = collected(generation)
    assert tokens["logprobs"] == [None, VALUES[1]]
    assert tokens["top_logprobs"] == [[None] * 5, [VALUES[0], *[-9999] * 4]]


@pytest.mark.parametrize(("temperature", "excused"), [(0, False), (1, True)])
def test_a_watermark_is_declared_where_it_acts(temperature: float, excused: bool) -> None:
    request = written(generated(TOP, temperature=temperature, watermarking=True))["request"]
    assert ("logits_processors" in request) == excused


def test_an_id_of_the_clients_choosing_fits_and_stays_unique() -> None:
    generation = generated(TOP)
    generation.request_id = "chatcmpl-" + "\U0001f600\ud800" * 200 + "-1a2b3c4d"
    shortened = written(generation)["id"]
    assert (len(shortened), shortened[:9], shortened[-9:]) == (200, "chatcmpl-", "-1a2b3c4d")
