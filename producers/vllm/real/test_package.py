"""What clients see of the package, which is nothing, and what it posts."""

import itertools
import json
import time
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

import pytest

import servers
from replies import CALLS, PROMPT, expected, whole
from servers import Vllm
from traffic import CHAT, COMPLETIONS, GREEDY, SETTINGS, Call, call, words

Posted = Callable[[], list[Any]]

ENDLESS = call(COMPLETIONS, PROMPT, 2000, GREEDY).but(stream=True, ignore_eos=True)


def abandon(url: str, request: Call) -> str:
    """Leaves a stream after ten chunks, and gives its first ten characters."""
    with request.open(url) as reply:
        events = itertools.islice(filter(None, reply.iter_lines()), 10)
        return "".join(json.loads(each[6:])["choices"][0]["text"] for each in events)[:10]


@pytest.fixture(scope="module")
def without(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Any]:
    """The replies of a vLLM that has not loaded the package."""
    with servers.vllm(tmp_path_factory.mktemp("bare"), VLLM_PLUGINS="plain_torch") as bare:
        replies = {name: each.send(bare.url) for name, each in CALLS.items()}
        return replies | {"abandoned": abandon(bare.url, ENDLESS)}


@pytest.fixture
def posted(vllm: Vllm, port: int) -> Iterator[Posted]:
    def lines() -> list[Any]:
        vllm.settle()
        return [json.loads(line) for body in bodies for line in body.splitlines()]

    with servers.inbox(port) as (_, bodies):
        yield lines
        vllm.settle()


def test_vllm_listens_on_loopback_only(vllm: Vllm) -> None:
    assert vllm.listeners() == {"127.0.0.1"}


def test_the_stand_in_kernels_compute_what_transformers_does(vllm: Vllm, posted: Posted) -> None:
    import torch
    from transformers import AutoModelForCausalLM

    request = call(COMPLETIONS, words(0, servers.STEP_BUDGET), 8, GREEDY)
    (choice,) = request.but(logprobs=0, return_token_ids=True).send(vllm.url)["choices"]
    tokens = torch.tensor([choice["prompt_token_ids"] + choice["token_ids"]])

    logits = AutoModelForCausalLM.from_pretrained(servers.tiny_model())(tokens).logits
    best = logits[0, -9:-1].log_softmax(-1).max(-1)
    assert choice["token_ids"] == best.indices.tolist()
    assert choice["logprobs"]["token_logprobs"] == pytest.approx(best.values.tolist(), abs=1e-3)


def test_replies_equal_those_without_it_and_every_token_is_collected(
    vllm: Vllm, without: dict[str, Any], posted: Posted
) -> None:
    before = vllm.metric("vllm:generation_tokens_total")
    for name, each in CALLS.items():
        assert whole(each.send(vllm.url)) == expected(each, without[name]), name

    choices = [line["response"]["choices"][0] for line in posted()]
    collected = sum(len(choice["collected"]["logprobs"]) for choice in choices)
    assert collected == vllm.metric("vllm:generation_tokens_total") - before


def test_an_abort_stops_the_engine_and_keeps_its_tokens(
    vllm: Vllm, without: dict[str, Any], posted: Posted
) -> None:
    assert abandon(vllm.url, ENDLESS) == without["abandoned"]
    abandon(vllm.url, ENDLESS.but(temperature=1, n=2))
    with pytest.raises(OSError, match="timed out"):
        ENDLESS.but(stream=False).open(vllm.url, patience=1)

    lines = servers.until(lambda: found if len(found := posted()) == 4 else None, "four aborts")
    for line in lines:
        (choice,) = line["response"]["choices"]
        assert choice["finish_reason"] == "abort"
        assert line["response"]["usage"]["completion_tokens"] < 2000
    assert len(lines[0]["response"]["choices"][0]["collected"]["logprobs"]) >= 10


def test_a_post_has_the_servers_own_id_times_and_settings(vllm: Vllm, posted: Posted) -> None:
    sent = time.time()
    reply = call(CHAT, PROMPT, 40, {"temperature": 0.001}).send(vllm.url, request_id="mine")
    answered = time.time()

    (line,) = posted()
    assert line["id"].startswith("chatcmpl-mine")
    assert f"Added request {line['id']}." in vllm.log.read_text()
    start, end = (datetime.fromisoformat(line[key]).timestamp() for key in ("time", "ended_at"))
    assert sent < start < end < answered
    assert line["request"]["temperature"] == 0.01
    assert line["response"]["system_fingerprint"] == reply["system_fingerprint"]


def test_no_prompt_or_reply_leaves(vllm: Vllm, posted: Posted) -> None:
    request = call(COMPLETIONS, "xyzzy " * 5, 30, SETTINGS["repetition"])
    request = request.but(bad_words=["plugh"], return_token_ids=True)
    (choice,) = request.send(vllm.url)["choices"]

    (line,) = posted()
    collected = line["response"]["choices"][0]["collected"]
    assert collected.keys() == {"logprobs", "top_logprobs", "ids", "top_ids", "in_prompt"}
    assert max(collected["ids"]) < 6 * 30 < max(choice["token_ids"])
    assert "xyzzy" not in json.dumps(line)
    assert "plugh" not in json.dumps(line)


def test_the_off_switch(vllm: Vllm, posted: Posted) -> None:
    before = vllm.metric("fleetwatch_vllm_requests_total", outcome="switched_off")
    with servers.switched_on(vllm.off_file):
        CALLS["greedy"].send(vllm.url)
    assert posted() == []
    assert vllm.metric("fleetwatch_vllm_requests_total", outcome="switched_off") == before + 1


def test_requests_go_on_while_fleetwatch_is_down_and_are_posted_when_it_returns(
    vllm: Vllm, without: dict[str, Any], port: int
) -> None:
    assert whole(CALLS["greedy"].send(vllm.url)) == whole(without["greedy"])
    servers.until(lambda: "FLEETWATCH_URL can't be reached" in vllm.log.read_text(), "a warning")

    with servers.inbox(port) as (_, bodies):
        vllm.settle()
    assert len(bodies) == 1
