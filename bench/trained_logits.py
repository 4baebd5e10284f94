"""Records a trained model's logits in bfloat16, for the scorecard to sample from.

Needs torch and transformers: python bench/trained_logits.py testdata/trained-logits.json.gz
"""

import gzip
import json
import sys
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "distilbert/distilgpt2"
STEPS = 128
CANDIDATES = 100
# The scorecard's masks and biases name the ids below this, so each position must score them.
COMMON = 16
PROMPTS = [
    "The harbour was quiet when",
    "Prices rose again last month, and",
    "To change a bicycle tyre, first",
    "Dear customer, we are sorry that",
    "Q: Why is the sky blue?\nA:",
    "The committee voted on Tuesday to",
    "In the second half, the visitors",
    "Mix the flour and the butter, then",
    "She opened the letter and read",
    "The patient was admitted with",
    "Our results suggest that the",
    "Once upon a time there was",
    "def parse(line):\n    return",
    "for (int i = 0; i <",
    '{"name": "Ada", "orders": [{',
    "SELECT name, total FROM orders WHERE",
    "1, 2, 3, 4, 5,",
    "Monday: closed\nTuesday: 9 to 5\n",
    "2026-03-01 12:00:01 ERROR connection",
    "Der Zug nach Berlin hat heute",
    # Their characters take several tokens each, which are all spelled alike.
    "今日は天気がいいので、散歩に",
    "我们明天早上一起去学校",
    "Сегодня утром в городе",
    "오늘은 날씨가 좋아서",
]


def main(out: Path) -> None:
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.bfloat16)
    generated = model.generate(
        **tokenizer(PROMPTS, return_tensors="pt", padding=True),
        do_sample=True,
        min_new_tokens=STEPS,
        max_new_tokens=STEPS,
        pad_token_id=tokenizer.eos_token_id,
        output_logits=True,
        return_dict_in_generate=True,
    )
    logits = torch.stack(generated.logits, dim=1).flatten(0, 1)
    by_use = logits.softmax(-1).sum(0).argsort(descending=True)
    logits = logits[:, by_use]
    rarer = logits[:, COMMON:].topk(CANDIDATES - COMMON).indices + COMMON
    kept = torch.cat([torch.arange(COMMON).expand(len(logits), -1), rarer], dim=1)
    values, order = logits.gather(1, kept).sort(descending=True, stable=True)
    used, ids = kept.gather(1, order).unique(return_inverse=True)
    recording = {
        "spellings": [tokenizer.decode([token]) for token in by_use[used].tolist()],
        "ids": ids.tolist(),
        "logits": values.tolist(),
    }
    out.write_bytes(gzip.compress(json.dumps(recording, separators=(",", ":")).encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
