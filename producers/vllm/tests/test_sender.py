import socket
import threading
import time
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

import pytest

from fakes import TOP, Books, generated, settings
from fleetwatch_vllm.generation import Generation
from fleetwatch_vllm.sender import Pace, Sender

QUICK = Pace(linger=0.01, timeout=30, retries=(0, 0), drain=30)
ACCEPTED = (202, b'{"rejected_count": 0}')


class Fleetwatch(HTTPServer):
    """Gives its replies in turn, and the last one from then on."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = [ACCEPTED]
        self.posts: list[tuple[str, str | None, bytes]] = []
        self.awake = threading.Event()
        self.awake.set()


class Handler(BaseHTTPRequestHandler):
    server: Fleetwatch

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.posts.append((self.path, self.headers["Authorization"], body))
        self.server.awake.wait()
        replies = self.server.replies
        status, reply = replies.pop(0) if len(replies) > 1 else replies[0]
        self.send_response(status)
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, format: str, *args: Any) -> None:
        pass


@pytest.fixture
def fleetwatch() -> Iterator[Fleetwatch]:
    with Fleetwatch() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.awake.set()
        server.shutdown()


def write(generation: Generation) -> bytes:
    return generation.ending.encode("ascii") + b"\n"


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def outcome_of_one(url: str) -> dict[str, float]:
    books = Books()
    sender = Sender(settings(URL=url), write, books, QUICK)
    sender.offer(generated(TOP))
    until(books.counts)
    sender.close()
    return books.counts()


def test_closing_sends_the_queue_in_one_post_but_for_what_cannot_be_written(
    fleetwatch: Fleetwatch,
) -> None:
    books = Books()
    given = settings(URL=fleetwatch.url + "/under/", TOKEN="s3cret\n")
    sender = Sender(given, write, books, Pace(linger=300, drain=30))
    for ending in ("stop", "\ud800", "length"):
        sender.offer(generated(TOP, ending=ending))
    sender.close()

    assert fleetwatch.posts == [("/under/api/v1/exchanges", "Bearer s3cret", b"stop\nlength\n")]
    assert books.counts() == {"delivered": 2, "error": 1}


@pytest.mark.parametrize(
    ("replies", "posts", "outcome"),
    [
        ([(503, b""), (429, b""), ACCEPTED], 3, "delivered"),
        ([(503, b"")], 3, "unreachable"),
        ([(401, b"{}")], 1, "refused"),
        ([(302, b"")], 1, "refused"),
        ([(200, b"<html>")], 1, "refused"),
        ([(202, b"[]")], 1, "refused"),
        ([(202, b'{"rejected_count": 1}')], 1, "refused"),
    ],
)
def test_each_reply_has_an_outcome(
    fleetwatch: Fleetwatch, replies: list[tuple[int, bytes]], posts: int, outcome: str
) -> None:
    fleetwatch.replies = list(replies)
    assert outcome_of_one(fleetwatch.url) == {outcome: 1}
    assert len(fleetwatch.posts) == posts


def test_fleetwatch_is_down() -> None:
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert outcome_of_one(f"http://127.0.0.1:{deaf.getsockname()[1]}") == {"unreachable": 1}


def test_the_queue_is_bounded_while_fleetwatch_hangs_and_empties_afterwards(
    fleetwatch: Fleetwatch, caplog: pytest.LogCaptureFixture
) -> None:
    books, generation = Books(), generated(TOP * 100)
    fits = 2**20 // generation.size()
    fleetwatch.awake.clear()
    sender = Sender(settings(URL=fleetwatch.url, QUEUE_MB="1"), write, books, QUICK)
    for _ in range(100):
        sender.offer(generation)
    assert books.counts() == {"queue_full": 100 - fits}
    assert len(caplog.records) == 1

    fleetwatch.awake.set()
    sender.close()
    assert books.counts() == {"queue_full": 100 - fits, "delivered": fits}
    assert books.registry.get_sample_value("fleetwatch_vllm_queued_bytes") == 0
