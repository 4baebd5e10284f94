"""Measures processor time for each token. Usage: python cost.py

First a running server is measured, with the off switch on and off in turn. Its noise can hide a few
microseconds, so the package's own share is then measured alone: vLLM's decoder and output processor
are fed with prepared engine messages, and the package's thread posts to another process.
Times are the process's own, over all its threads, so other work on the machine is left out.
"""

import functools
import multiprocessing
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from prometheus_client import CollectorRegistry

import servers
import traffic
from fleetwatch_vllm import exchange
from fleetwatch_vllm.accounts import Accounts
from fleetwatch_vllm.collector import Collector
from fleetwatch_vllm.sender import Pace, Sender
from fleetwatch_vllm.settings import Settings, TokenText

BATCH = 32
TOKENS = 256
PROMPT_TOKENS = 1000
ROUNDS = 5


def report(name: str, microseconds: list[float]) -> None:
    low, middle, high = min(microseconds), statistics.median(microseconds), max(microseconds)
    print(f"{name:58}{middle:7.1f} µs ({low:.1f} to {high:.1f})", flush=True)


def running_server(url: str, scratch: Path) -> None:
    def seconds(process: psutil.Process) -> float:
        return float(sum(process.cpu_times()[:2]))

    cases = {
        "package off": (False, {}),
        "package on": (True, {}),
        "package off, client asks for 5": (False, {"logprobs": True, "top_logprobs": 5}),
    }
    with servers.vllm(scratch, FLEETWATCH_URL=url) as server:
        (engine,) = [each for each in server.process.children() if "EngineCor" in each.name()]
        processes = {"API server": server.process, "engine": engine}
        times: dict[tuple[str, str], list[float]] = {}
        for _ in range(1 + ROUNDS):
            for case, (on, fields) in cases.items():
                request = traffic.call(traffic.CHAT, "hello", TOKENS, traffic.GREEDY | fields)
                before = {name: seconds(process) for name, process in processes.items()}
                with nullcontext() if on else servers.switched_on(server.off_file):
                    traffic.send_together(server.url, [request.but(ignore_eos=True)] * BATCH, BATCH)
                # Each look at the metrics costs the server time, so all cases look equally often.
                time.sleep(Pace().linger + 0.5)
                server.settle()
                for name, process in processes.items():
                    spent = seconds(process) - before[name]
                    times.setdefault((name, case), []).append(1e6 * spent / BATCH / TOKENS)
        for (name, case), microseconds in sorted(times.items()):
            report(f"{name}: {case}", microseconds[1:])


def replay(url: str, tokens: int) -> None:
    from transformers import AutoTokenizer
    from vllm import SamplingParams
    from vllm.sampling_params import RequestOutputKind
    from vllm.v1 import engine
    from vllm.v1.engine.output_processor import OutputProcessor, RequestOutputCollector
    from vllm.v1.outputs import LogprobsLists
    from vllm.v1.serial_utils import MsgpackDecoder, MsgpackEncoder

    tokenizer = AutoTokenizer.from_pretrained(servers.tiny_model())
    random = np.random.default_rng(0)
    prompt = random.integers(1, 900, PROMPT_TOKENS).tolist()

    def message(step: int, lists: bool) -> Any:
        outputs = []
        for row in range(BATCH):
            ids = random.permutation(900)[None, [0, 0, 1, 2, 3, 4]].astype(np.int32) + 1
            values = -np.sort(random.exponential(3, 5))[None, [0, 0, 1, 2, 3, 4]].astype(np.float32)
            logprobs = LogprobsLists(ids, values, np.ones(1, np.int64)) if lists else None
            ending = engine.FinishReason.LENGTH if step == tokens - 1 else None
            outputs.append(
                engine.EngineCoreOutput(str(row), [int(ids[0, 0])], logprobs, finish_reason=ending)
            )
        return MsgpackEncoder().encode(engine.EngineCoreOutputs(outputs=outputs))

    messages = {lists: [message(step, lists) for step in range(tokens)] for lists in (False, True)}
    decoder = MsgpackDecoder(engine.EngineCoreOutputs)
    # A server keeps its spellings for life, so the rounds share them.
    spell = functools.cache(lambda token: tokenizer.decode([token]))

    def timed(work: Callable[[], object]) -> float:
        before = time.process_time()
        work()
        return 1e6 * (time.process_time() - before) / BATCH / tokens

    def decoding(lists: bool) -> float:
        def work() -> None:
            for each in messages[lists]:
                decoder.decode(each)

        return timed(work)

    def serving(policy: TokenText | None, fields: dict[str, Any]) -> float:
        """With no policy, the package is absent."""
        processor = OutputProcessor(tokenizer, collect_stats=False)
        registry, sender = CollectorRegistry(), None
        if policy:
            settings, accounts = Settings.read({"FLEETWATCH_URL": url}), Accounts(registry)
            server = exchange.Server(
                "d", "r", "vllm", "m", None, "raw_logprobs", False, policy, spell
            )
            write = functools.partial(exchange.write, server=server)
            sender = Sender(settings, write, accounts, Pace(drain=60))
            Collector(settings, 5, accounts, sender.offer).attach(processor)

        def work() -> None:
            for row in range(BATCH):
                params = SamplingParams(output_kind=RequestOutputKind.FINAL_ONLY, **fields)
                request = engine.EngineCoreRequest(
                    str(row), prompt, None, params, None, time.time(), None, None, None
                )
                request.external_req_id = request.request_id
                queue = RequestOutputCollector(params.output_kind, request.request_id)
                processor.add_request(request, None, queue=queue)
            for each in messages[policy is not None]:
                processor.process_outputs(decoder.decode(each).outputs)
            if sender:
                sender.close()

        microseconds = timed(work)
        delivered = registry.get_sample_value(
            "fleetwatch_vllm_requests_total", {"outcome": "delivered"}
        )
        assert delivered == (BATCH if policy else None)
        return microseconds

    rounds = range(3 * ROUNDS)
    lists = [decoding(True) - decoding(False) for _ in rounds]
    report(f"{tokens} tokens: vLLM decoding the lists", lists)
    for name, policy, fields in (
        ("greedy", TokenText.DISPUTED, traffic.GREEDY),
        ("repetition penalty", TokenText.DISPUTED, {"repetition_penalty": 1.05}),
        ("repetition penalty, all text", TokenText.ALL, {"repetition_penalty": 1.05}),
    ):
        added = [serving(policy, fields) - serving(None, fields) for _ in rounds]
        report(
            f"{tokens} tokens: the package, {name}",
            [each - statistics.median(lists) for each in added],
        )


def accept_posts(port: int) -> None:
    with servers.inbox(port):
        multiprocessing.Event().wait()


if __name__ == "__main__":
    os.environ.update(servers.VLLM_ENVIRONMENT)
    inbox_port = servers.free_port()
    multiprocessing.Process(target=accept_posts, args=(inbox_port,), daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        running_server(f"http://127.0.0.1:{inbox_port}", Path(folder))
    for length in (TOKENS, 16):
        replay(f"http://127.0.0.1:{inbox_port}", length)
