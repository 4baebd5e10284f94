"""One vLLM with the package serves the whole suite. Each test puts its own listener at the URL."""

from collections.abc import Iterator

import pytest

import servers


@pytest.fixture(scope="session")
def port() -> int:
    """Where the package posts."""
    return servers.free_port()


@pytest.fixture(scope="session")
def vllm(tmp_path_factory: pytest.TempPathFactory, port: int) -> Iterator[servers.Vllm]:
    url = f"http://127.0.0.1:{port}"
    with servers.vllm(tmp_path_factory.mktemp("vllm"), FLEETWATCH_URL=url) as server:
        yield server
