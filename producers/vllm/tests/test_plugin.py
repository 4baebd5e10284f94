from types import SimpleNamespace

import pytest

from fakes import Books, Processor
from fleetwatch_vllm import plugin

KNOWN = plugin.KNOWN_VERSIONS[-1] + ".2+cpu"


def refusal(version: str, **variables: str) -> dict[str, float]:
    """Starts on an engine that has next to nothing, and sends it one request."""
    books, processor = Books(), Processor()
    engine = SimpleNamespace(
        generate=lambda prompt: f"reply to {prompt}", model_config=None, output_processor=processor
    )
    given = {"URL": "http://127.0.0.1:1"} | variables
    plugin.start(engine, version, {f"FLEETWATCH_{k}": v for k, v in given.items()}, books)

    assert engine.generate("hello") == "reply to hello"
    assert vars(processor) == vars(Processor())
    return books.counts()


@pytest.mark.parametrize("version", ["0.9.2", "1.35.0", "0.350.0", "dev"])
def test_an_unknown_vllm_is_left_alone(version: str, caplog: pytest.LogCaptureFixture) -> None:
    assert refusal(version) == {"unknown_version": 1}
    assert f"this is {version}" in caplog.text


def test_a_vllm_that_is_tried_and_does_not_fit_is_left_alone() -> None:
    assert refusal("9.1.0", TRY_VLLM="9.1") == {"error": 1}


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("URL", "fleetwatch:8080"),
        ("URL", "http://127.0.0.1:port"),
        ("URL", "http://[::1"),
        ("URL", "http://user:s3cret@127.0.0.1"),
        ("URL", "http://127.0.0.1/?token=s3cret"),
        ("TOKEN", "s3cret\r\nX: y"),
        ("FRACTION", "5%"),
        ("FRACTION", "nan"),
        ("FRACTION", "50"),
        ("QUEUE_MB", "0"),
        ("TOKEN_TEXT", "off"),
        ("REPLICA", "r" * 201),
    ],
)
def test_a_bad_setting_is_named_and_the_server_runs(
    variable: str, value: str, caplog: pytest.LogCaptureFixture
) -> None:
    assert refusal(KNOWN, **{variable: value}) == {"misconfigured": 1}
    assert f"FLEETWATCH_{variable} " in caplog.text
    assert "s3cret" not in caplog.text
