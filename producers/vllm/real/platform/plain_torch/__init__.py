"""A vLLM platform for tests, which lets the makers' CUDA wheel run on a CPU.

Only compiled operations are replaced. The API server, scheduler, input batch, sampling settings,
penalties, logprobs and output processor are vLLM's own.
"""


def platform() -> str:
    return "plain_torch.platform.PlainTorchPlatform"
