"""What is captured of one sequence. This is the only work done for each token on the event loop."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FIXED_BYTES = 2048
_BYTES_PER_LISTED_INT = 40


@dataclass(slots=True)
class Generation:
    request_id: str
    lora: str | None
    params: Any
    """The `SamplingParams` that the engine got, with every default filled in."""

    alternatives: int
    """How many are kept beside each emitted token. With none, tokens are only counted."""

    prompt: Sequence[int] | None
    """Its ids, if they are known and a repetition penalty depends on them."""

    started_at: float = field(default_factory=time.time)
    ended_at: float = 0
    ending: str = "abort"
    tokens: int = 0
    _rows: int = 0
    _ids: bytearray = field(default_factory=bytearray)
    _values: bytearray = field(default_factory=bytearray)

    def add(self, token_ids: list[int], logprobs: Any) -> None:
        """Takes one step's tokens and their `LogprobsLists`: rows that begin with the emitted one.

        A penalty is replayed from every earlier token, so after a step whose rows are missing or
        belong to other tokens, the rest are only counted.
        """
        unbroken = self._rows == self.tokens
        self.tokens += len(token_ids)
        if not (token_ids and unbroken and self.alternatives and logprobs is not None):
            return
        # Rows are as wide as anyone in the batch asked for, so they are copied and not held.
        width = self.alternatives + 1
        ids = np.asarray(logprobs[0], np.int32)[:, :width]
        values = np.asarray(logprobs[1], np.float32)[:, :width]
        if ids.shape == values.shape == (len(token_ids), width) and ids[:, 0].tolist() == token_ids:
            self._ids += ids.tobytes()
            self._values += values.tobytes()
            self._rows = self.tokens

    def end(self, ending: str) -> None:
        self.ending = ending
        self.ended_at = time.time()

    def ids(self) -> NDArray[np.int32]:
        return np.frombuffer(self._ids, np.int32).reshape(self._rows, self.alternatives + 1)

    def values(self) -> NDArray[np.float32]:
        return np.frombuffer(self._values, np.float32).reshape(self._rows, self.alternatives + 1)

    def size(self) -> int:
        """Roughly the bytes that it keeps alive."""
        lists = (self.prompt, self.params.allowed_token_ids, self.params.logit_bias)
        listed = sum(len(each) for each in lists if each)
        return _FIXED_BYTES + len(self._ids) + len(self._values) + _BYTES_PER_LISTED_INT * listed
