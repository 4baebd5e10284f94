"""Shows what the package does to n-gram speculation. Usage: python speculation.py TRITON_FOLDER

This runs vLLM's GPU model runner and its rejection sampler, in Triton's interpreter. That is far
too slow for timing, so drafts are counted. Get the folder with

    pip install --no-deps --target TRITON_FOLDER triton==3.9.0
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import servers
from traffic import COMPLETIONS, GREEDY, call

NGRAM = {
    "method": "ngram",
    "num_speculative_tokens": 3,
    "prompt_lookup_min": 1,
    "prompt_lookup_max": 3,
}
# The tiny model repeats itself when it has few tokens to choose from.
FEW = {"allowed_token_ids": [532, 642, 807]}
CALLS = [
    call(COMPLETIONS, "hello there", 40, settings)
    for settings in (GREEDY, GREEDY | FEW, {"temperature": 0.7, "seed": 1} | FEW)
]


def run(server: servers.Vllm) -> tuple[list[str], float, float]:
    names = [f"vllm:spec_decode_num_{what}_tokens_total" for what in ("draft", "accepted")]
    before = [server.metric(name) for name in names]
    texts = [each.send(server.url)["choices"][0]["text"] for each in CALLS]
    server.settle()
    return texts, server.metric(names[0]) - before[0], server.metric(names[1]) - before[1]


def main(triton: str) -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        servers.inbox() as (url, posts),
        servers.vllm(
            Path(scratch),
            f"--speculative-config={json.dumps(NGRAM)}",
            FLEETWATCH_URL=url,
            PYTHONPATH=triton,
            TRITON_INTERPRET="1",
            # vLLM then accepts a Triton that finds no GPU.
            CUDA_VISIBLE_DEVICES="",
        ) as server,
    ):
        with servers.switched_on(server.off_file):
            off = run(server)
        on = run(server)
    for name, (_, drafted, accepted) in (("off", off), ("on", on)):
        print(f"Package {name}: {drafted:.0f} tokens drafted, {accepted:.0f} accepted")
    print("Replies are", "equal" if off[0] == on[0] else "DIFFERENT", flush=True)
    subprocess.run([*servers.FLEETWATCH, "check", "-"], input=b"".join(posts), check=True)


if __name__ == "__main__":
    main(sys.argv[1])
