"""vLLM's CPU worker, with the stand-in kernels and, on request, a planted fault."""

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
        super().__init__(*args, **kwargs)
