"""A bounded queue, and the thread that posts it to Fleetwatch. A caller never waits."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection

import orjson

from fleetwatch_vllm.accounts import Accounts, Outcome
from fleetwatch_vllm.generation import Generation
from fleetwatch_vllm.settings import Settings

_BATCH_BYTES = 2**20
_MAX_REPLY_BYTES = 2**20
_ADVICE: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "set FLEETWATCH_TOKEN to Fleetwatch's http.token",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: "raise Fleetwatch's http.max_body_mb",
    HTTPStatus.BAD_REQUEST: "check that Fleetwatch is no older than this package, and both clocks",
}


@dataclass(frozen=True)
class Pace:
    """In seconds."""

    linger: float = 1
    timeout: float = 10
    retries: Sequence[float] = (1, 2, 4, 8, 16, 32)
    drain: float = 3


class Sender:
    def __init__(
        self,
        settings: Settings,
        write: Callable[[Generation], bytes],
        accounts: Accounts,
        pace: Pace,
    ) -> None:
        self._settings = settings
        self._write = write
        self._accounts = accounts
        self._pace = pace
        self._queue: deque[tuple[Generation, int]] = deque()
        self._held = 0
        self._held_lock = threading.Lock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="fleetwatch", daemon=True)
        self._thread.start()

    def offer(self, generation: Generation) -> None:
        size = generation.size()
        if self._hold(size):
            self._queue.append((generation, size))
        else:
            why = "Fleetwatch is down or slow, and FLEETWATCH_QUEUE_MB is used up"
            self._accounts.dropped(Outcome.QUEUE_FULL, why)

    def close(self) -> None:
        """Gives what is queued one try, and a moment."""
        self._closed.set()
        self._thread.join(self._pace.drain)

    def _hold(self, size: int) -> bool:
        with self._held_lock:
            if self._held + size > self._settings.queue_bytes:
                return False
            self._held += size
            self._accounts.queued_bytes.set(self._held)
            return True

    def _run(self) -> None:
        closed = False
        while not closed:
            closed = self._closed.wait(self._pace.linger)
            # What arrives meanwhile waits, or a busy server would make one post for each request.
            due = deque(self._queue.popleft() for _ in range(len(self._queue)))
            while due:
                self._send_batch(due)

    def _send_batch(self, due: deque[tuple[Generation, int]]) -> None:
        lines, taken = [], 0
        while due and (not taken or taken + due[0][1] <= _BATCH_BYTES):
            generation, size = due.popleft()
            taken += size
            try:
                lines.append(self._write(generation))
            except Exception as error:  # noqa: BLE001 - one request must not end the thread
                self._accounts.failed(error)
        if lines:
            self._deliver(b"".join(lines), len(lines))
        self._hold(-taken)

    def _deliver(self, body: bytes, count: int) -> None:
        """Fleetwatch counts a repeated exchange once, so sending again is safe."""
        for pause in (*self._pace.retries, None):
            try:
                status, reply = self._post(body)
            except (OSError, HTTPException, UnicodeError) as error:
                problem = f"FLEETWATCH_URL can't be reached: {error!r}"
            else:
                if status < 500 and status != HTTPStatus.TOO_MANY_REQUESTS:
                    self._settle(status, reply, count)
                    return
                problem = f"FLEETWATCH_URL answered {status}"
            if pause is None or self._closed.is_set():
                self._accounts.dropped(Outcome.UNREACHABLE, problem, count)
                return
            self._accounts.warn(Outcome.DELIVERED, f"{problem}. Trying again.")
            self._closed.wait(pause)

    def _settle(self, status: int, reply: bytes, count: int) -> None:
        try:
            rejected = int(orjson.loads(reply)["rejected_count"])
        except (ValueError, LookupError, TypeError):
            rejected = -1
        if status != HTTPStatus.ACCEPTED or not 0 <= rejected <= count:
            advice = _ADVICE.get(status, "check that it is Fleetwatch's address, with no /api/v1")
            why = f"FLEETWATCH_URL answered {status}; {advice}"
            self._accounts.dropped(Outcome.REFUSED, why, count)
            return
        self._accounts.delivered(count - rejected)
        if rejected:
            self._accounts.dropped(Outcome.REFUSED, f"it answered {reply[:300]!r}", rejected)

    def _post(self, body: bytes) -> tuple[int, bytes]:
        # Unlike urllib, this follows no redirect and uses no proxy that was set for other traffic.
        url, token = self._settings.url, self._settings.token
        connect = HTTPSConnection if url.scheme == "https" else HTTPConnection
        headers = {"Content-Type": "application/x-ndjson"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        with closing(connect(url.netloc, timeout=self._pace.timeout)) as connection:
            connection.request("POST", url.path.rstrip("/") + "/api/v1/exchanges", body, headers)
            response = connection.getresponse()
            return response.status, response.read(_MAX_REPLY_BYTES)
