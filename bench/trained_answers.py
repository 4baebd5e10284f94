"""Records GPT-2's greedy answers to the probe's fixed prompts, for the scorecard's drift card.

    python bench/trained_answers.py OUT.jsonl.gz    (needs torch and transformers)

Each line is one pass over the prompts: one variant of the model, under one seeded batching.
"""

import gzip
import json
import random
import sys
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

ROOT = Path(__file__).resolve().parents[1]
PROMPTS = ROOT / "producers/src/main/resources/io/fleetwatch/producers/probe/fixed-prompts.txt"
GPT2 = "openai-community/gpt2"
TEMPLATE = "User: {}\nAssistant:"
TOKENS, LISTED = 3, 20

# Name, model, precision, bits of the weights, template, passes.
VARIANTS: list[tuple[str, str, torch.dtype, int | None, str, int]] = [
    ("bf16", GPT2, torch.bfloat16, None, TEMPLATE, 12),
    ("bf16_4_bit", GPT2, torch.bfloat16, 4, TEMPLATE, 4),
    ("bf16_8_bit", GPT2, torch.bfloat16, 8, TEMPLATE, 2),
    ("bf16_longer_template", GPT2, torch.bfloat16, None, "User: {}\n\nAssistant:", 2),
    ("bf16_reworded_template", GPT2, torch.bfloat16, None, "Human: {}\nAI:", 2),
    ("bf16_other_weights", "distilbert/distilgpt2", torch.bfloat16, None, TEMPLATE, 2),
    ("fp32", GPT2, torch.float32, None, TEMPLATE, 4),
    ("fp32_8_bit", GPT2, torch.float32, 8, TEMPLATE, 2),
]


def load(name: str, dtype: torch.dtype, bits: int | None) -> Any:
    """Its layers' weights are rounded in blocks of 32, as in llama.cpp's Q4_0 and Q8_0."""
    model: Any = AutoModelForCausalLM.from_pretrained(name).eval()
    for weights in model.transformer.h.parameters():
        if bits is not None and weights.dim() == 2:
            blocks = weights.T.reshape(-1, 32)
            half = 2 ** (bits - 1)
            extreme = blocks.gather(1, blocks.abs().argmax(1, keepdim=True))
            scale = extreme / -half
            rounded = (blocks / scale).round().clamp(-half, half - 1) * scale
            weights.copy_(rounded.reshape(weights.T.shape).T)
    return model.to(dtype)


def generate(model: Any, prompts: list[list[int]], padding: int, chunk: int) -> list[list[Any]]:
    """The best ids and logprobs at each greedy step of one padded batch, prefilled in chunks."""
    width = max(map(len, prompts)) + padding
    ids = torch.tensor([[0] * (width - len(p)) + p for p in prompts])
    mask = torch.tensor([[0] * (width - len(p)) + [1] * len(p) for p in prompts])
    steps: list[list[Any]] = [[] for _ in prompts]
    cache, done = None, 0
    while len(steps[0]) < TOKENS:
        end = min(done + chunk, ids.shape[1])
        out = model(
            ids[:, done:end],
            attention_mask=mask[:, :end],
            position_ids=(mask.cumsum(1) - 1).clamp(min=0)[:, done:end],
            past_key_values=cache,
            logits_to_keep=1,
        )
        cache, done = out.past_key_values, end
        if done == ids.shape[1]:
            values, best = out.logits[:, -1].float().log_softmax(-1).topk(LISTED)
            for row, listed, logprobs in zip(steps, best.tolist(), values.tolist(), strict=True):
                row.append([listed, [round(value, 3) for value in logprobs]])
            ids = torch.cat([ids, best[:, :1]], 1)
            mask = torch.cat([mask, torch.ones_like(mask[:, :1])], 1)
    return steps


def one_pass(model: Any, prompts: list[list[int]], seed: str, size: int) -> list[Any]:
    chance = random.Random(seed)
    order = chance.sample(range(len(prompts)), len(prompts))
    answers: list[Any] = [None] * len(prompts)
    for start in range(0, len(order), size):
        batch = order[start : start + size]
        padding, chunk = chance.randrange(16), chance.choice([16, 32, 128])
        for n, steps in zip(
            batch, generate(model, [prompts[n] for n in batch], padding, chunk), strict=True
        ):
            answers[n] = {"prompt_tokens": len(prompts[n]), "steps": steps}
    return answers


def main() -> None:
    torch.set_grad_enabled(False)
    tokenizer: Any = AutoTokenizer.from_pretrained(GPT2)
    texts = PROMPTS.read_text(encoding="utf-8").splitlines()
    with gzip.open(sys.argv[1], "wt", encoding="utf-8") as out:
        for variant, name, dtype, bits, template, passes in VARIANTS:
            model = load(name, dtype, bits)
            prompts = [tokenizer.encode(template.format(text)) for text in texts]
            for n in range(passes):
                size = [4, 16, 1, 8, 24, 6][n % 6]
                answers = one_pass(model, prompts, f"{variant} {n}", size)
                print(
                    json.dumps({"variant": variant, "batch_size": size, "answers": answers}),
                    file=out,
                    flush=True,
                )


if __name__ == "__main__":
    main()
