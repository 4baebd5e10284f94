"""Starts a real vLLM and a real `fleetwatch serve`, on loopback only.

Run it to keep a vLLM for other tests, or for trying things by hand:

    python servers.py [FLAG OF vllm serve...]

It prints one line of JSON with `url` and `row_swap`, the file to create to plant the fault. It
stops the server when its standard input ends.

Set FLEETWATCH_COMMAND to use another build of Fleetwatch than this checkout's.
"""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, TypeVar

import psutil
import requests
from prometheus_client.parser import text_string_to_metric_families

T = TypeVar("T")

HERE = Path(__file__).parent
MODEL = "tiny"
STEP_BUDGET = 256
PATIENCE = 300
FLEETWATCH = shlex.split(os.environ.get("FLEETWATCH_COMMAND", "")) or [
    str(HERE.parents[2] / "fleetwatch")
]

VLLM_ENVIRONMENT = {
    # Without the first, vLLM learns its address by opening a socket towards a public one.
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "OMP_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "TORCHDYNAMO_DISABLE": "1",
    "VLLM_CPU_OMP_THREADS_BIND": "nobind",
}


def until(condition: Callable[[], T | None], what: str, patience: float = PATIENCE) -> T:
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.2)
    return result


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def metric(url: str, name: str, **labels: str) -> float:
    """The sum of the series that have these labels."""
    text = requests.get(url + "/metrics", timeout=PATIENCE).text
    return sum(
        sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )


@contextmanager
def _running(
    command: Sequence[str], environment: Mapping[str, str], log: Path, ready_url: str
) -> Iterator[psutil.Process]:
    def ready() -> bool:
        assert child.poll() is None, f"{command[0]} ended:\n{log.read_text()[-6000:]}"
        with suppress(requests.ConnectionError):
            return bool(requests.get(ready_url, timeout=PATIENCE).ok)
        return False

    with log.open("w") as out:
        child = subprocess.Popen(
            command,
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=out,
            start_new_session=True,
        )
    try:
        until(ready, ready_url)
        yield psutil.Process(child.pid)
    finally:
        child.terminate()
        with suppress(subprocess.TimeoutExpired):
            child.wait(30)
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)


@dataclass(frozen=True)
class Vllm:
    url: str
    process: psutil.Process
    log: Path
    row_swap: Path
    nan_logits: Path
    off_file: Path

    def metric(self, name: str, **labels: str) -> float:
        return metric(self.url, name, **labels)

    def settle(self) -> None:
        """Waits until no request is running, and the package has posted all that it had."""
        until(lambda: self.metric("vllm:num_requests_running") == 0, "requests to end")
        until(lambda: self.metric("fleetwatch_vllm_queued_bytes") == 0, "the package to post")

    def listeners(self) -> set[str]:
        return {
            connection.laddr.ip
            for process in (self.process, *self.process.children(recursive=True))
            for connection in process.net_connections()
            if connection.status == psutil.CONN_LISTEN
        }


@contextmanager
def switched_on(file: Path) -> Iterator[None]:
    file.touch()
    try:
        yield
    finally:
        file.unlink()


def tiny_model() -> Path:
    """It is written once, beside the Python that runs vLLM, and again when its recipe changes."""
    recipe, folder = HERE / "tiny_model.py", Path(sys.prefix, "tiny-model")
    weights = folder / "model.safetensors"
    if not weights.exists() or weights.stat().st_mtime < recipe.stat().st_mtime:
        environment = {**os.environ, **VLLM_ENVIRONMENT}
        subprocess.run([sys.executable, recipe, folder], env=environment, check=True)
    return folder


@contextmanager
def vllm(folder: Path, *flags: str, **environment: str) -> Iterator[Vllm]:
    port = free_port()
    url, log = f"http://127.0.0.1:{port}", folder / "vllm.log"
    row_swap, nan_logits, off_file = folder / "row-swap", folder / "nan", folder / "off"
    command = [sys.executable, "-m", "vllm.entrypoints.cli.main", "serve", str(tiny_model())]
    command += f"""
        --served-model-name {MODEL} --host 127.0.0.1 --port {port} --dtype float32 --enforce-eager
        --max-num-batched-tokens {STEP_BUDGET} --max-num-seqs 64 --kv-cache-memory-bytes {2**27}
        --no-enable-prefix-caching --enable-log-requests
        """.split()
    switches = {
        "PLAIN_TORCH_ROW_SWAP": str(row_swap),
        "PLAIN_TORCH_NAN": str(nan_logits),
        "FLEETWATCH_OFF_FILE": str(off_file),
    }
    environment = VLLM_ENVIRONMENT | switches | environment
    with _running([*command, *flags], environment, log, url + "/health") as process:
        yield Vllm(url, process, log, row_swap, nan_logits, off_file)


@dataclass(frozen=True)
class Fleetwatch:
    url: str

    def items(self, listing: str, /, **filters: str) -> list[Any]:
        reply = requests.get(f"{self.url}/api/v1/{listing}", filters, timeout=PATIENCE)
        assert reply.ok, reply.text
        return list(reply.json()["items"])


@contextmanager
def fleetwatch(folder: Path, port: int, config: Mapping[str, Any]) -> Iterator[Fleetwatch]:
    url, file = f"http://127.0.0.1:{port}", folder / "fleetwatch.yaml"
    file.write_text(json.dumps(config))
    command = [*FLEETWATCH, "serve", "--config", str(file), "--listen", f"127.0.0.1:{port}"]
    environment = {"FLEETWATCH_DATA": str(folder / "data")}
    with _running(command, environment, folder / "fleetwatch.log", url + "/readyz"):
        yield Fleetwatch(url)


@contextmanager
def inbox(port: int = 0) -> Iterator[tuple[str, list[bytes]]]:
    """A URL that accepts every POST, as a webhook or as Fleetwatch, and the bodies so far."""
    bodies: list[bytes] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(202)
            self.end_headers()
            self.wfile.write(b'{"rejected_count": 0}')

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", bodies
        finally:
            server.shutdown()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, vllm(Path(scratch), *sys.argv[1:]) as served:
        print(json.dumps({"url": served.url, "row_swap": str(served.row_swap)}), flush=True)
        sys.stdin.read()
