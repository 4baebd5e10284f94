"""What became of each request, on vLLM's own /metrics and in its log."""

import logging
import math
import time
from enum import StrEnum

from prometheus_client import CollectorRegistry, Counter, Gauge

# vLLM gives a handler only to loggers under its own.
log = logging.getLogger("vllm.fleetwatch")

_SECONDS_BETWEEN_WARNINGS = 60


class Outcome(StrEnum):
    DELIVERED = "delivered"
    SWITCHED_OFF = "switched_off"
    QUEUE_FULL = "queue_full"
    UNREACHABLE = "unreachable"
    REFUSED = "refused"
    UNKNOWN_VERSION = "unknown_version"
    MISCONFIGURED = "misconfigured"
    UNSUPPORTED = "unsupported"
    ERROR = "error"


class Accounts:
    def __init__(self, registry: CollectorRegistry) -> None:
        requests = Counter(
            "fleetwatch_vllm_requests",
            "Requests, by whether Fleetwatch got them, or why not",
            ["outcome"],
            registry=registry,
        )
        self._requests = {outcome: requests.labels(outcome) for outcome in Outcome}
        self._warned_at: dict[Outcome, float] = {}
        self.queued_bytes = Gauge(
            "fleetwatch_vllm_queued_bytes",
            "Memory held by finished requests that Fleetwatch does not have yet",
            registry=registry,
            multiprocess_mode="livesum",
        )

    def delivered(self, requests: int) -> None:
        self._requests[Outcome.DELIVERED].inc(requests)

    def dropped(self, outcome: Outcome, why: str, requests: int = 1) -> None:
        self._requests[outcome].inc(requests)
        self.warn(outcome, f"Fleetwatch is missing requests ({outcome}): {why}")

    def failed(self, error: Exception) -> None:
        # Its message might quote a request, so only the place is given.
        trace = error.__traceback__
        while trace and trace.tb_next:
            trace = trace.tb_next
        place = f"{trace.tb_frame.f_code.co_filename}:{trace.tb_lineno}" if trace else "?"
        self.dropped(Outcome.ERROR, f"{type(error).__name__} at {place}")

    def warn(self, subject: Outcome, message: str) -> None:
        now = time.monotonic()
        if now - self._warned_at.get(subject, -math.inf) >= _SECONDS_BETWEEN_WARNINGS:
            self._warned_at[subject] = now
            log.warning("%s", message)
