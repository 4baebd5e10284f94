"""The probe, with its default waves, on a real vLLM."""

import json
import subprocess
from pathlib import Path
from typing import Any

import servers
from servers import Vllm


def probe(vllm: Vllm, *flags: str | Path) -> tuple[int, Any]:
    command = [*servers.FLEETWATCH, "probe", "--url", vllm.url, "--json", *map(str, flags)]
    # A CPU is slow, and the waves are what finds the swap.
    command += ["--requests", "8", "--time-limit", "20m"]
    with servers.switched_on(vllm.off_file):
        run = subprocess.run(command, capture_output=True, text=True, check=False)
    print(run.stdout, run.stderr)
    return run.returncode, json.loads(run.stdout)


def test_a_healthy_server_passes_and_matches_its_saved_release(vllm: Vllm, tmp_path: Path) -> None:
    release = tmp_path / "release.json"

    code, result = probe(vllm, "--save", release)

    assert (code, result["ignored"], result["failed_requests"]) == (0, [], 0)
    assert (result["engine"], result["defaults"]) == ("vllm", {})
    assert probe(vllm, "--compare-only", "--against", release)[0] == 0


def test_a_planted_swap_fails_and_its_wave_repeats_it(vllm: Vllm, tmp_path: Path) -> None:
    wave = tmp_path / "wave.json"

    with servers.switched_on(vllm.row_swap):
        code, result = probe(vllm, "--save-wave", wave)
        assert (code, result["quiet"]["violations"]) == (1, {})
        assert "temperature" in {source["setting"] for source in result["leak"]["sources"]}
        assert probe(vllm, "--replay", wave, "--waves", "4")[0] == 1

    assert probe(vllm, "--replay", wave, "--waves", "4")[0] == 0
