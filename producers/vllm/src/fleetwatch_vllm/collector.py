"""Listens between vLLM's API server and its engine, at the `OutputProcessor`.

Every route passes here, with its defaults filled in, and before any parser. The processor learns of
a request just before the engine does. So it can be told what the client asked for, and the engine
be asked for more: the processor cuts lists to the client's length by itself, and no reply is ever
edited. Lists that no client asked for are taken away before vLLM spends time on spelling them.
"""

import copy
import random
from collections.abc import Callable
from typing import Any

from fleetwatch_vllm.accounts import Accounts, Outcome
from fleetwatch_vllm.generation import Generation
from fleetwatch_vllm.settings import Settings


class Collector:
    """Nothing that goes wrong here may reach a request, so every hook catches everything."""

    def __init__(
        self,
        settings: Settings,
        alternatives: int,
        accounts: Accounts,
        offer: Callable[[Generation], None],
    ) -> None:
        self._settings = settings
        self._alternatives = alternatives
        self._accounts = accounts
        self._offer = offer
        self._running: dict[str, Generation] = {}
        self._hidden: set[str] = set()

    def attach(self, processor: Any) -> None:
        add, process = processor.add_request, processor.process_outputs
        abort, fail = processor.abort_requests, processor.propagate_error
        unfinished = processor.request_states

        def add_request(request: Any, *args: Any, **kwargs: Any) -> Any:
            continued = request.request_id in unfinished
            result = add(request, *args, **kwargs)
            if not continued:
                self._guarded(self._begin, request)
            return result

        def process_outputs(outputs: Any, *args: Any, **kwargs: Any) -> Any:
            for output in outputs:
                self._capture(output)
            result = process(outputs, *args, **kwargs)
            for output in outputs:
                if output.request_id not in unfinished:
                    self._guarded(self._finish, output)
            return result

        def abort_requests(*args: Any, **kwargs: Any) -> Any:
            aborted = abort(*args, **kwargs)
            self._guarded(self._forget, aborted, "abort")
            return aborted

        def propagate_error(*args: Any, **kwargs: Any) -> Any:
            self._guarded(self._end_all, list(self._running), "error")
            return fail(*args, **kwargs)

        processor.add_request, processor.process_outputs = add_request, process_outputs
        processor.abort_requests, processor.propagate_error = abort_requests, propagate_error

    def _guarded(self, step: Callable[..., None], *args: Any) -> None:
        try:
            step(*args)
        except Exception as error:  # noqa: BLE001
            self._accounts.failed(error)

    def _begin(self, request: Any) -> None:
        params = request.sampling_params
        if params is None:
            return  # An embedding or a score has no tokens.
        if self._settings.off_file.exists():
            self._accounts.dropped(Outcome.SWITCHED_OFF, f"{self._settings.off_file} exists")
            return
        if getattr(request, "resumable", False) or getattr(params, "trace_decode_token_ids", None):
            why = "its input is streamed, or its tokens are forced"
            self._accounts.dropped(Outcome.UNSUPPORTED, why)
            return

        asked = params.logprobs
        if chosen := getattr(params, "logprob_token_ids", None):
            kept = len(chosen)  # The engine lists those ids instead of the best.
        elif random.random() < self._settings.fraction:
            kept = self._alternatives
        else:
            # What a client asks for is there anyway.
            kept = self._alternatives if asked == -1 else min(asked or 0, self._alternatives)
        needs_prompt = params.repetition_penalty != 1 and request.prompt_embeds is None
        generation = Generation(
            request_id=request.request_id,
            lora=request.lora_request.lora_name if request.lora_request else None,
            params=params,
            alternatives=kept,
            prompt=request.prompt_token_ids if kept and needs_prompt else None,
        )
        if not chosen and asked != -1 and kept > (asked or 0):
            # The choices of one request may share their parameters.
            widened = copy.copy(params)
            widened.logprobs = kept
            request.sampling_params = widened
            if asked is None:
                self._hidden.add(request.request_id)
        self._running[request.request_id] = generation

    def _capture(self, output: Any) -> None:
        request_id, logprobs = output.request_id, output.new_logprobs
        if request_id in self._hidden:
            output.new_logprobs = None
        if generation := self._running.get(request_id):
            try:
                generation.add(output.new_token_ids, logprobs)
            except Exception as error:  # noqa: BLE001
                del self._running[request_id]
                self._accounts.failed(error)

    def _finish(self, output: Any) -> None:
        # The engine gives no reason when the API server has found a stop string.
        reason = output.finish_reason
        self._forget([output.request_id], "stop" if reason is None else str(reason))

    def _forget(self, request_ids: list[str], ending: str) -> None:
        """Lists must stay hidden until the processor has let go of their request."""
        self._hidden.difference_update(request_ids)
        self._end_all(request_ids, ending)

    def _end_all(self, request_ids: list[str], ending: str) -> None:
        for request_id in request_ids:
            if generation := self._running.pop(request_id, None):
                generation.end(ending)
                self._offer(generation)
