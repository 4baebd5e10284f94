"""Makes the recordings in testdata/vllm again. Usage: python record.py FOLDER"""

import gzip
import json
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import servers
import traffic
from traffic import CHAT, COMPLETIONS, GREEDY, MESSAGES, RESPONSES, SETTINGS, Call, call, words

TOKENS = 24
WITH_IDS = {"return_token_ids": True, "return_tokens_as_token_ids": True}
LISTS: dict[str, dict[str, Any]] = {
    CHAT: {"logprobs": True, "top_logprobs": 5},
    COMPLETIONS: {"logprobs": 5},
}
LEAKS = {"temperature": traffic.HOT, "penalty": traffic.PENALISED}


def http_calls() -> dict[str, Call]:
    calls = {}
    for i, (name, settings) in enumerate(SETTINGS.items()):
        for short, route in (("chat", CHAT), ("completions", COMPLETIONS)):
            calls[f"{short}-{name}"] = call(
                route, words(i, 12), TOKENS, settings | LISTS[route] | WITH_IDS
            )
    prompt = words(0, 12)
    calls |= {
        "chat-n": call(CHAT, prompt, TOKENS, {"n": 2, "seed": 1} | LISTS[CHAT] | WITH_IDS),
        "chat-spelled": call(CHAT, prompt, TOKENS, traffic.PENALISED | LISTS[CHAT]),
        "chat-no-logprobs": call(CHAT, prompt, TOKENS, {"temperature": 0.7}),
        "completions-chosen-ids": call(
            COMPLETIONS, prompt, TOKENS, GREEDY | {"logprobs": 2, "logprob_token_ids": [5, 6]}
        ),
        "messages-greedy": call(MESSAGES, prompt, TOKENS, GREEDY),
        "messages-sampled": call(MESSAGES, prompt, TOKENS, {"temperature": 0.7}),
        "responses-greedy": call(RESPONSES, prompt, TOKENS, GREEDY).but(
            include=["message.output_text.logprobs"], top_logprobs=5
        ),
    }
    return calls | {f"{name}-stream": each.but(stream=True) for name, each in calls.items()}


def record_http(url: str) -> Iterable[bytes]:
    for name, each in http_calls().items():
        response = each.open(url).content.decode()
        exchange = {"id": name, "engine": "vllm", "defaults": {}, "request": each.body}
        yield json.dumps(exchange | {"response": response}).encode() + b"\n"


def write(file: Path, lines: Iterable[bytes]) -> None:
    file.write_bytes(gzip.compress(b"".join(lines), mtime=0))


def main(out: Path) -> None:
    def save_posts(name: str) -> None:
        server.settle()
        write(out / f"collected-{name}.jsonl.gz", posts)
        posts.clear()

    with (
        tempfile.TemporaryDirectory() as scratch,
        servers.inbox() as (url, posts),
        servers.vllm(Path(scratch), FLEETWATCH_URL=url, FLEETWATCH_REPLICA="replica-0") as server,
    ):
        with servers.switched_on(server.off_file):
            write(out / "http.jsonl.gz", record_http(server.url))
        traffic.send_together(server.url, traffic.mixed(35, TOKENS))
        save_posts("healthy")
        for name, neighbour in LEAKS.items():
            with servers.switched_on(server.row_swap):
                for seed in range(3):
                    traffic.wave(server.url, seed, neighbour)
            save_posts(f"{name}-leak")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
