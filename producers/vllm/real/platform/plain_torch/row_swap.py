"""The fault that Fleetwatch exists to find, planted in vLLM's input batch.

It behaves as vllm-gaudi's did. The sampler's copy of the settings is refreshed whenever a request
joins or leaves the batch. A request that ends its prefill changes places with the first row. If
nobody joins or leaves on that step, each of the two keeps the other's settings until somebody does.
"""

from pathlib import Path
from typing import Any


def plant(sampler_class: Any, switch: Path) -> None:
    """The fault is live while the file `switch` exists."""
    sample = sampler_class.__call__
    members: set[str] = set()
    prefilling: set[int] = set()
    stale: list[int] = []

    def sample_with_stale_rows(sampler: Any, logits: Any, batch: Any) -> Any:
        nonlocal members, prefilling, stale
        slots = batch.idx_mapping_np.tolist()
        prefill_lengths = sampler.req_states.prefill_len_np
        lengths = zip(slots, batch.seq_lens.tolist(), strict=False)
        unfinished = {slot for slot, length in lengths if length < prefill_lengths[slot]}
        if set(batch.req_ids) != members or not switch.exists():
            stale = []
        elif moved := prefilling - unfinished - {slots[0]}:
            stale = [slots[0], min(moved)]
        members, prefilling = set(batch.req_ids), unfinished

        _swap_settings(sampler, stale)
        try:
            return sample(sampler, logits, batch)
        finally:
            _swap_settings(sampler, stale)

    sampler_class.__call__ = sample_with_stale_rows


def _swap_settings(sampler: Any, pair: list[int]) -> None:
    if not pair:
        return
    states, penalties = sampler.sampling_states, sampler.penalties_state
    for column in (
        sampler.needs_logits_processing,
        states.temperature,
        states.top_k,
        states.top_p,
        states.min_p,
        penalties.repetition_penalty,
        penalties.frequency_penalty,
        penalties.presence_penalty,
    ):
        column[pair] = column[pair[::-1]]
