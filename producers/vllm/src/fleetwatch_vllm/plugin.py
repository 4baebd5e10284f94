"""The entry point. vLLM calls it in each of its processes, but only an API server has the engine
client that it waits for."""

import atexit
import functools
import os
from collections.abc import Mapping
from importlib import metadata
from typing import Any

from prometheus_client import REGISTRY

from fleetwatch_vllm import exchange
from fleetwatch_vllm.accounts import Accounts, Outcome, log
from fleetwatch_vllm.collector import Collector
from fleetwatch_vllm.sender import Pace, Sender
from fleetwatch_vllm.settings import Settings, SettingsError

KNOWN_VERSIONS = ("0.35",)
"""The collector relies on vLLM's internals, so a version is added only once it has been run."""

ALTERNATIVES = 5
"""Enough to judge sampled tokens and to estimate a leaked temperature."""

_EXACT_SPECULATION = ("standard", "block")


def register() -> None:
    if not os.environ.get("FLEETWATCH_URL", "").strip():
        return
    if os.environ.get("VLLM_USE_RUST_FRONTEND", "0") != "0":
        log.warning("Fleetwatch gets no requests: it can't collect from the Rust front end")
    # vLLM would not start if this raised.
    try:
        from vllm import __version__
        from vllm.v1.engine.async_llm import AsyncLLM
    except Exception:  # noqa: BLE001
        log.exception("Fleetwatch gets no requests: this vLLM has no AsyncLLM")
        return
    construct = AsyncLLM.__init__

    @functools.wraps(construct)
    def construct_and_start(engine: Any, *args: Any, **kwargs: Any) -> None:
        construct(engine, *args, **kwargs)
        start(engine, __version__, os.environ, _accounts())

    AsyncLLM.__init__ = construct_and_start


@functools.cache
def _accounts() -> Accounts:
    return Accounts(REGISTRY)


def start(engine: Any, version: str, environment: Mapping[str, str], accounts: Accounts) -> None:
    minor = ".".join(version.split(".")[:2])
    if minor not in (*KNOWN_VERSIONS, environment.get("FLEETWATCH_TRY_VLLM")):
        why = (
            f"fleetwatch-vllm knows vLLM {', '.join(KNOWN_VERSIONS)}, and this is {version}. "
            f"To try it on a replica without users, set FLEETWATCH_TRY_VLLM={minor}"
        )
        _only_count(engine, accounts, Outcome.UNKNOWN_VERSION, why)
        return
    try:
        if getattr(engine.model_config, "is_diffusion", False):
            _only_count(engine, accounts, Outcome.UNSUPPORTED, "this is a diffusion model")
        else:
            _collect(engine, Settings.read(environment), accounts)
    except SettingsError as error:
        _only_count(engine, accounts, Outcome.MISCONFIGURED, str(error))
    except Exception as error:  # noqa: BLE001 - the server must start all the same
        _only_count(engine, accounts, Outcome.ERROR, f"it could not attach to vLLM: {error!r}")


def _collect(engine: Any, settings: Settings, accounts: Accounts) -> None:
    server = _describe(engine, settings)
    allowed = engine.model_config.max_logprobs
    alternatives = ALTERNATIVES if allowed == -1 else min(ALTERNATIVES, allowed)
    sender = Sender(settings, functools.partial(exchange.write, server=server), accounts, Pace())
    atexit.register(sender.close)
    Collector(settings, alternatives, accounts, sender.offer).attach(engine.output_processor)
    log.info(
        "Fleetwatch at %s gets deployment %s, replica %s, with %d alternatives on %g%% of requests",
        settings.url.geturl(),
        server.deployment,
        server.replica,
        alternatives,
        100 * settings.fraction,
    )


def _describe(engine: Any, settings: Settings) -> exchange.Server:
    from vllm.platforms import current_platform

    model, tokenizer = engine.model_config, engine.output_processor.tokenizer
    speculation = engine.vllm_config.speculative_config
    spell = functools.lru_cache(2**15)(lambda token: tokenizer.decode([token]))
    return exchange.Server(
        deployment=settings.deployment or model.served_model_name,
        replica=settings.replica,
        engine="vllm-gaudi" if current_platform.device_name == "hpu" else "vllm",
        model=model.served_model_name,
        fingerprint=_fingerprint(engine.vllm_config),
        logprobs_mode=model.logprobs_mode,
        custom_sampler=bool(
            model.logits_processors
            or metadata.entry_points(group="vllm.logits_processors")
            or getattr(speculation, "rejection_sample_method", "standard") not in _EXACT_SPECULATION
        ),
        token_text=settings.token_text,
        spell=None if tokenizer is None else spell,
    )


def _fingerprint(vllm_config: Any) -> str | None:
    try:
        from vllm.entrypoints.serve.utils.fingerprint import build_system_fingerprint
    except ImportError:
        return None
    return str(build_system_fingerprint(vllm_config))


def _only_count(engine: Any, accounts: Accounts, outcome: Outcome, why: str) -> None:
    """Counts calls to the engine's public method, and relies on nothing else."""
    accounts.dropped(outcome, why, requests=0)
    generate = engine.generate

    def count_and_generate(*args: Any, **kwargs: Any) -> Any:
        accounts.dropped(outcome, why)
        return generate(*args, **kwargs)

    engine.generate = count_and_generate
