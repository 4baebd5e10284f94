"""vLLM's CPU worker, with the stand-in kernels and, on request, planted faults."""

import os
from pathlib import Path
from typing import Any

import torch
from vllm.v1.worker.cpu.sampler import CPUSampler
from vllm.v1.worker.cpu_worker import CPUWorker

from plain_torch import kernels, row_swap


class Worker(CPUWorker):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        for name, kernel in vars(kernels).items():
            if "_cpu" in name:
                setattr(torch.ops._C, name, kernel)
        if switch := os.environ.get("PLAIN_TORCH_ROW_SWAP"):
            row_swap.plant(CPUSampler, Path(switch))
        if switch := os.environ.get("PLAIN_TORCH_NAN"):
            _plant_nan_logits(Path(switch))
        if os.environ.get("TRITON_INTERPRET"):
            _let_masks_be_integers()
        super().__init__(*args, **kwargs)


def _plant_nan_logits(switch: Path) -> None:
    sample = CPUSampler.__call__

    def sample_from_nan(sampler: Any, logits: Any, batch: Any) -> Any:
        return sample(sampler, logits * torch.nan if switch.exists() else logits, batch)

    CPUSampler.__call__ = sample_from_nan


def _let_masks_be_integers() -> None:
    """Triton's interpreter makes such masks in the n-gram kernel, and then refuses them."""
    from triton.runtime.interpreter import InterpreterBuilder

    load = InterpreterBuilder.create_masked_load

    def load_by_truth(builder: Any, pointers: Any, mask: Any, *args: Any) -> Any:
        mask.data = mask.data.astype(bool)
        return load(builder, pointers, mask, *args)

    InterpreterBuilder.create_masked_load = load_by_truth
