"""The compiled operations of vLLM's CPU model runner, under their own names.

A `slot` is where a request's state is kept, and `slots` gives one for each row of the batch.
`starts` says where each row's tokens begin among the step's tokens.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor


def _rows(slots: Tensor, starts: Tensor) -> Iterator[tuple[int, int, int]]:
    bounds = starts.tolist()
    return zip(slots.tolist(), bounds, bounds[1:], strict=False)


def _slot_of_each_token(slots: Tensor, starts: Tensor) -> Tensor:
    return slots.repeat_interleave(starts[: len(slots) + 1].diff())


def init_cpu_memory_env(_nodes: list[int]) -> None:
    pass


def gather_block_table_cpu(table: Tensor, out: Tensor, slots: Tensor, *_: object) -> None:
    out[: len(slots)] = table[slots]


def compute_slot_mapping_cpu(
    table: Tensor,
    out: Tensor,
    slots: Tensor,
    starts: Tensor,
    positions: Tensor,
    block_size: int,
    _enabled: bool,
    padding: int,
) -> None:
    owners = _slot_of_each_token(slots, starts)
    positions = positions[: len(owners)]
    out.fill_(padding)
    out[: len(owners)] = (
        table[owners, positions // block_size] * block_size + positions % block_size
    )


def prepare_prefill_inputs_cpu(
    input_ids: Tensor,
    _lookahead: Tensor,
    slots: Tensor,
    starts: Tensor,
    tokens: Tensor,
    prefill_lengths: Tensor,
    computed: Tensor,
) -> None:
    for slot, start, end in _rows(slots, starts):
        done = int(computed[slot])
        if done < prefill_lengths[slot]:
            input_ids[start:end] = tokens[slot, done : done + end - start]


def prepare_pos_seq_lens_cpu(
    slots: Tensor, starts: Tensor, computed: Tensor, positions: Tensor, lengths: Tensor
) -> None:
    starts = starts[: len(slots) + 1]
    lengths.zero_()
    lengths[: len(slots)] = computed[slots] + starts.diff()
    offsets = (computed[slots] - starts[:-1]).repeat_interleave(starts.diff())
    positions[: len(offsets)] = offsets + torch.arange(len(offsets))


def combine_sampled_and_draft_tokens_cpu(
    input_ids: Tensor,
    slots: Tensor,
    last_sampled: Tensor,
    starts: Tensor,
    lengths: Tensor,
    prefill_lengths: Tensor,
    *_no_drafts: object,
) -> Tensor:
    last = starts[1 : len(slots) + 1].long() - 1
    decoding = lengths[: len(slots)] > prefill_lengths[slots]
    input_ids[last[decoding]] = last_sampled.view(-1)[slots[decoding]].to(input_ids.dtype)
    return last


def post_update_cpu(
    slots: Tensor,
    computed: Tensor,
    last_sampled: Tensor,
    _counts: None,
    sampled: Tensor,
    sampled_count: Tensor,
    _rejected: Tensor,
    starts: Tensor,
    tokens: Tensor,
    totals: Tensor,
) -> None:
    computed[slots] += starts[: len(slots) + 1].diff()
    emitted = sampled_count > 0
    slots, new = slots[emitted], sampled[emitted, 0]
    last_sampled.view(-1)[slots] = new.to(last_sampled.dtype)
    tokens[slots, totals[slots]] = new.to(tokens.dtype)
    totals[slots] += 1


def get_prompt_logprobs_token_ids_cpu(
    count: int, starts: Tensor, slots: Tensor, computed: Tensor, tokens: Tensor
) -> Tensor:
    following = torch.zeros(count, dtype=torch.int64)
    for slot, start, end in _rows(slots, starts):
        first = int(computed[slot]) + 1
        following[start:end] = tokens[slot, first : first + end - start]
    return following


def gumbel_sample_cpu(
    logits: Tensor,
    slots: Tensor,
    temperatures: Tensor,
    seeds: Tensor,
    positions: Tensor,
    *_already_tempered: object,
) -> Tensor:
    scores = logits.double().numpy().copy()
    for row, slot in enumerate(slots.tolist()):
        if temperatures[slot] != 0:
            random = np.random.default_rng((int(seeds[slot]) % 2**64, int(positions[row])))
            scores[row] += random.gumbel(size=scores.shape[1])
    return torch.from_numpy(scores.argmax(axis=1))


def apply_logit_bias_cpu(
    logits: Tensor,
    slots: Tensor,
    positions: Tensor,
    allowed_count: Tensor,
    allowed: Tensor,
    bias_count: Tensor,
    biased: Tensor,
    biases: Tensor,
    min_lengths: Tensor,
    stop_count: Tensor,
    _restore: Tensor,
    stops: Tensor,
    _check: bool,
) -> None:
    for row, slot, position in zip(logits, slots.tolist(), positions.tolist(), strict=True):
        if count := int(allowed_count[slot]):
            banned = torch.ones_like(row, dtype=torch.bool)
            banned[allowed[slot, :count]] = False
            row[banned] = -torch.inf
        if count := int(bias_count[slot]):
            row[biased[slot, :count]] += biases[slot, :count]
        if position + 1 < min_lengths[slot]:
            row[stops[slot, : stop_count[slot]]] = -torch.inf
