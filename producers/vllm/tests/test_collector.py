from pathlib import Path
from typing import Any

import pytest

from fakes import TOP, Books, Output, Params, Processor, Request, rows, settings
from fleetwatch_vllm.collector import Collector
from fleetwatch_vllm.generation import Generation


class Stage:
    def __init__(self, **variables: str) -> None:
        self.processor, self.books = Processor(), Books()
        self.ended: list[Generation] = []
        Collector(settings(**variables), 5, self.books, self.ended.append).attach(self.processor)

    def begin(self, **params: Any) -> int | None:
        """Gives the list length that the engine is asked for."""
        request = Request("a", Params(**params))
        self.processor.add_request(request)
        assert request.sampling_params is not None
        return request.sampling_params.logprobs

    def step(self, tokens: list[int], logprobs: Any, finish: str | None = None) -> None:
        self.processor.process_outputs([Output("a", tokens, logprobs, finish)])


@pytest.mark.parametrize(("client", "engine"), [(None, 5), (0, 5), (2, 5), (7, 7), (-1, -1)])
def test_only_the_engine_is_asked_for_more(client: int | None, engine: int) -> None:
    stage = Stage()
    assert stage.begin(logprobs=client) == engine
    assert stage.processor.request_states == {"a": client}

    stage.step(TOP[:2], rows(TOP[:2]))
    stage.step(TOP[6:], rows(TOP[6:]), "length")

    (generation,) = stage.ended
    assert generation.ids().tolist() == [[token, *TOP[:5]] for token in (*TOP[:2], TOP[6])]
    assert generation.ending == "length"
    assert stage.processor.lists_seen == (0 if client is None else 2)


def test_parameters_that_choices_share_are_left_alone() -> None:
    shared = Params()
    Stage().processor.add_request(Request("0_a", shared))
    assert shared == Params()


def test_a_list_of_chosen_ids_is_not_widened() -> None:
    assert Stage().begin(logprobs=2, logprob_token_ids=[1, 2]) == 2


def test_a_request_outside_the_fraction_is_untouched_but_counted() -> None:
    stage = Stage(FRACTION="0")
    assert stage.begin() is None
    stage.step(TOP[:2], None, "stop")
    assert [(each.tokens, len(each.ids())) for each in stage.ended] == [(2, 0)]


def test_the_fraction_is_the_share_that_is_asked_for_logprobs() -> None:
    stage, asked = Stage(FRACTION="0.25"), 0
    for _ in range(2000):
        asked += stage.begin() is not None
        stage.processor.abort_requests(["a"])
    assert 350 < asked < 650


def test_the_off_switch_spares_new_requests_and_keeps_hiding_the_rest(tmp_path: Path) -> None:
    stage = Stage(OFF_FILE=str(tmp_path / "off"))
    stage.begin()
    (tmp_path / "off").touch()
    stage.step(TOP[:1], rows(TOP[:1]), "stop")

    assert stage.begin() is None
    assert stage.books.counts() == {"switched_off": 1}


@pytest.mark.parametrize("odd", [None, rows(TOP[1:2]), rows(TOP[:2])])
def test_tokens_after_missing_or_misplaced_rows_are_only_counted(odd: Any) -> None:
    stage = Stage()
    stage.begin()
    for logprobs in (rows(TOP[:1]), odd, rows(TOP[:1])):
        stage.step(TOP[:1], logprobs)
    stage.processor.abort_requests(["a"])
    assert [(each.ending, each.tokens, len(each.ids())) for each in stage.ended] == [
        ("abort", 3, 1)
    ]


def test_rows_that_cannot_be_read_never_reach_the_request() -> None:
    stage = Stage()
    stage.begin()
    stage.step(TOP[:1], object())
    stage.step(TOP[:1], rows(TOP[:1]), "stop")
    assert (stage.ended, stage.books.counts()) == ([], {"error": 1})


def test_an_engine_failure_ends_every_request_once() -> None:
    stage = Stage()
    stage.begin()
    stage.processor.propagate_error(RuntimeError())
    stage.step(TOP[:1], rows(TOP[:1]), "stop")
    assert [each.ending for each in stage.ended] == ["error"]


def test_requests_that_cannot_be_judged_are_untouched() -> None:
    stage = Stage()
    streamed = Request("b", Params(), resumable=True)
    for request in (streamed, Request("b", Params()), Request("embedding", None)):
        stage.processor.add_request(request)
    assert stage.begin(trace_decode_token_ids=[1]) is None
    assert streamed.sampling_params == Params()
    assert stage.books.counts() == {"unsupported": 2}
