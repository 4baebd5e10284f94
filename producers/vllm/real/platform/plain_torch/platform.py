"""vLLM's CPU platform, steered to the model runner that needs no Triton."""

from typing import Any

from vllm.platforms.cpu import CpuPlatform
from vllm.platforms.interface import CpuArchEnum


class PlainTorchPlatform(CpuPlatform):
    @classmethod
    def get_cpu_architecture(cls) -> CpuArchEnum:
        # On x86 vLLM insists on Triton, and on the others it picks compiled kernels.
        return CpuArchEnum.OTHER

    @classmethod
    def import_kernels(cls) -> None:
        pass

    @classmethod
    def get_attn_backend_cls(cls, *_: Any, **__: Any) -> str:
        return "plain_torch.attention.Backend"

    @classmethod
    def check_and_update_config(cls, vllm_config: Any) -> None:
        super().check_and_update_config(vllm_config)
        vllm_config.parallel_config.worker_cls = "plain_torch.worker.Worker"
        vllm_config.parallel_config.distributed_executor_backend = "uni"
        vllm_config.compilation_config.custom_ops = ["none"]
