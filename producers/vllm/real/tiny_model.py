"""Writes a two-layer Llama with random weights, for tests in which the words don't matter.

Usage: python tiny_model.py FOLDER
"""

import itertools
import string
import sys
from pathlib import Path

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

CHAT_TEMPLATE = "{% for m in messages %}{{ m['role'] }}: {{ m['content'] }}\n{% endfor %}assistant:"


def write(folder: Path) -> None:
    # Single bytes are tokens too, so some replies hold parts of characters, as real ones do.
    merges = list(itertools.product(string.ascii_lowercase, repeat=2))
    pieces = ["</s>", *sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, merges)]
    tokenizer = Tokenizer(models.BPE({piece: i for i, piece in enumerate(pieces)}, merges))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token="</s>", chat_template=CHAT_TEMPLATE
    ).save_pretrained(folder)

    torch.manual_seed(0)
    model = LlamaForCausalLM(
        LlamaConfig(
            vocab_size=len(pieces),
            hidden_size=64,
            intermediate_size=128,
            num_hidden_layers=2,
            num_attention_heads=2,
            num_key_value_heads=1,
            max_position_embeddings=2048,
            bos_token_id=None,
            eos_token_id=0,
            initializer_range=0.1,
        )
    )
    # As with a trained model, a few tokens then hold most of the probability.
    model.lm_head.weight.data *= 6
    model.save_pretrained(folder)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
