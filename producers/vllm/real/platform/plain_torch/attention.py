"""Causal attention over vLLM's paged cache, for the whole batch in one call."""

from typing import Any

import torch
from vllm.v1.attention.backend import AttentionMetadataBuilder
from vllm.v1.attention.backends.cpu_attn import CPUAttentionBackend, CPUAttentionBackendImpl


class Builder(AttentionMetadataBuilder):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)

    def build(self, common_prefix_len: int, common_attn_metadata: Any, **_: Any) -> Any:
        return common_attn_metadata


class Attention(CPUAttentionBackendImpl):
    """The cache's shape is [block, key-value head, position in block, key then value]."""

    def do_kv_cache_update(
        self,
        layer: Any,
        key: torch.Tensor,
        value: torch.Tensor,
        kv_cache: torch.Tensor,
        slot_mapping: torch.Tensor,
    ) -> None:
        size = kv_cache.shape[2]
        entries = torch.cat((key, value), dim=-1)[: len(slot_mapping)]
        kv_cache[slot_mapping // size, :, slot_mapping % size] = entries

    def forward(
        self,
        layer: Any,
        query: torch.Tensor,
        key: torch.Tensor,
        value: torch.Tensor,
        kv_cache: torch.Tensor,
        attn_metadata: Any,
        output: torch.Tensor,
        **_: Any,
    ) -> torch.Tensor:
        if attn_metadata is None:
            return output
        starts = attn_metadata.query_start_loc.long()
        widths = starts.diff()
        # Requests with equally many new tokens go together, so all decodes are one call.
        for width in widths.unique().tolist():
            rows = (widths == width).nonzero().flatten()
            lengths = attn_metadata.seq_lens[rows]
            blocks = -(-int(lengths.max()) // kv_cache.shape[2])
            cached = kv_cache[attn_metadata.block_table_tensor[rows, :blocks]]
            keys, values = cached.transpose(1, 2).flatten(2, 3).chunk(2, dim=-1)
            tokens = starts[rows, None] + torch.arange(width)
            positions = lengths[:, None] - width + torch.arange(width)
            visible = torch.arange(keys.shape[2]) <= positions[:, None, :, None]
            output[tokens] = torch.nn.functional.scaled_dot_product_attention(
                query[tokens].transpose(1, 2),
                keys,
                values,
                visible,
                scale=self.scale,
                enable_gqa=True,
            ).transpose(1, 2)
        return output


class Backend(CPUAttentionBackend):
    @staticmethod
    def get_impl_cls() -> type[Attention]:
        return Attention

    @staticmethod
    def get_builder_cls() -> type[Builder]:
        return Builder
