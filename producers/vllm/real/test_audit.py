"""A real vLLM, audited by a real `fleetwatch serve`, through the package and through the tap."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pytest

import servers
import traffic
from replies import CALLS, PROMPT, expected, whole
from servers import Fleetwatch, Vllm
from traffic import CHAT, GREEDY, HOT, PENALISED, call

TAPPED = "tapped"
NAN_CALL = call(CHAT, PROMPT, 40, GREEDY).but(ignore_eos=True)


@dataclass(frozen=True)
class Audit:
    fleetwatch: Fleetwatch
    tap: str
    webhook_messages: list[bytes]

    def verdicts(self, deployment: str, tokens: float) -> Any:
        """The deployment's verdicts, once each of that many tokens is in some count."""

        def complete() -> Any:
            for item in self.fleetwatch.items("deployments", deployment=deployment):
                counts = item["counts"]
                counted = sum(counts["violations"].values()) + sum(counts["unverifiable"].values())
                counted += sum(
                    counts[k] for k in ("clean", "sampled", "unreported", "sampled_unreported")
                )
                assert counted <= tokens, counts
                return counted == tokens and item
            return None

        verdicts = servers.until(complete, f"{tokens} tokens of {deployment}")
        print(verdicts)
        return verdicts

    def page(self, kind: str, deployment: str) -> Any:
        """The evidence of such a critical alert, once the webhook has it."""

        def arrived() -> Any:
            for alert in map(json.loads, self.webhook_messages):
                subject = alert["kind"], alert["severity"], alert["labels"]["deployment"]
                if subject == (kind, "critical", deployment):
                    return alert
            return None

        return servers.until(arrived, f"a critical {kind} at the webhook")["evidence"]

    def await_neighbour(self, deployment: str, setting: str) -> None:
        def named() -> bool:
            (alert,) = self.fleetwatch.items(
                "alerts", kind="greedy_violations", deployment=deployment
            )
            return setting in alert["evidence"].get("neighbours", "")

        servers.until(named, f"a neighbour with {setting}")


@pytest.fixture(scope="class")
def audit(tmp_path_factory: pytest.TempPathFactory, vllm: Vllm, port: int) -> Iterator[Audit]:
    """Each class gets a Fleetwatch that has seen nothing."""
    listen = f"127.0.0.1:{servers.free_port()}"
    injection = {"fraction": 1, "sampled": True, "max_concurrent": 64}
    tap = {"listen": listen, "upstream": vllm.url, "inject_logprobs": injection}
    with servers.inbox() as (webhook, messages):
        config = {
            "deployments": [{"name": TAPPED, "engine": "vllm", "defaults": {}, "tap": tap}],
            "alerts": {"webhook": [webhook]},
        }
        with servers.fleetwatch(tmp_path_factory.mktemp("audit"), port, config) as fleetwatch:
            yield Audit(fleetwatch, f"http://{listen}", messages)
            vllm.settle()


@pytest.fixture
def tap_alone(vllm: Vllm) -> Iterator[None]:
    with servers.switched_on(vllm.off_file):
        yield


def generated(vllm: Vllm) -> float:
    vllm.settle()
    return vllm.metric("vllm:generation_tokens_total")


class TestOneFleetwatch:
    """In order: the healthy load comes before any fault."""

    def test_the_package_has_mixed_load_judged(self, vllm: Vllm, audit: Audit) -> None:
        before = generated(vllm)
        traffic.send_together(vllm.url, traffic.mixed(210, tokens=100))

        verdicts = audit.verdicts(servers.MODEL, generated(vllm) - before)
        assert verdicts["counts"]["violations"] == {}
        assert verdicts["judged_share"] >= 0.9
        posts = "fleetwatch_vllm_requests_total"
        assert vllm.metric(posts) == vllm.metric(posts, outcome="delivered") == 222
        assert audit.fleetwatch.items("alerts") == audit.fleetwatch.items("dead-letters") == []

    @pytest.mark.usefixtures("tap_alone")
    def test_the_tap_counts_every_token_of_mixed_load(self, vllm: Vllm, audit: Audit) -> None:
        before = generated(vllm)
        traffic.send_together(audit.tap, traffic.mixed(70, tokens=40))

        verdicts = audit.verdicts(TAPPED, generated(vllm) - before)
        assert verdicts["counts"]["violations"] == {}
        assert verdicts["judged_share"] >= 0.7

    @pytest.mark.usefixtures("tap_alone")
    def test_injection_changes_no_reply(self, vllm: Vllm, audit: Audit) -> None:
        for name, each in CALLS.items():
            assert whole(each.send(audit.tap)) == expected(each, each.send(vllm.url)), name

    @pytest.mark.usefixtures("tap_alone")
    def test_the_tap_cites_the_servers_id(self, vllm: Vllm, audit: Audit) -> None:
        assert audit.fleetwatch.items("violations") == []
        swap_rows(vllm, audit.tap, HOT)

        evidence = audit.page("greedy_violations", TAPPED)
        assert f"Added request {evidence['latest_exchange']}" in vllm.log.read_text()

    @pytest.mark.usefixtures("tap_alone")
    def test_the_tap_serves_requests_whose_logprobs_are_nan(self, vllm: Vllm, audit: Audit) -> None:
        with servers.switched_on(vllm.nan_logits):
            for _ in range(12):
                assert whole(NAN_CALL.send(audit.tap)) == whole(NAN_CALL.send(vllm.url))

        failures = "fleetwatch_tap_injection_failures_total"
        assert servers.metric(audit.fleetwatch.url, failures, kind="only_with_logprobs") == 5

    def test_the_package_reports_nan_logits(self, vllm: Vllm, audit: Audit) -> None:
        with servers.switched_on(vllm.nan_logits):
            traffic.send_together(vllm.url, [NAN_CALL] * 6)

        audit.page("degenerate_output", servers.MODEL)

    def test_a_swapped_temperature_reaches_a_webhook(self, vllm: Vllm, audit: Audit) -> None:
        assert_paged(vllm, audit, HOT, "temperature=1.5")


class TestAnotherFleetwatch:
    def test_a_swapped_penalty_reaches_a_webhook(self, vllm: Vllm, audit: Audit) -> None:
        assert_paged(vllm, audit, PENALISED, "frequency_penalty=1.5")


def swap_rows(vllm: Vllm, url: str, neighbour: dict[str, Any]) -> None:
    with servers.switched_on(vllm.row_swap):
        for seed in range(4):
            traffic.wave(url, seed, neighbour)


def assert_paged(vllm: Vllm, audit: Audit, neighbour: dict[str, Any], setting: str) -> None:
    alerts = audit.fleetwatch.items("alerts", kind="greedy_violations", deployment=servers.MODEL)
    assert alerts == []
    swap_rows(vllm, vllm.url, neighbour)

    evidence = audit.page("greedy_violations", servers.MODEL)
    print(evidence)
    assert f"Added request {evidence['latest_exchange']}." in vllm.log.read_text()
    audit.await_neighbour(servers.MODEL, setting)
