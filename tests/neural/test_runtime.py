"""Devices, and torch's global state."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import postag_lib as pt
from postag_lib.errors import InputError
from postag_lib.taggers.contract import toy_corpus
from postag_lib.taggers.neural.runtime import Randomness


def losses(random_state):
    tagger = pt.make_tagger("bilstm", epochs=15, batch_tokens=40, device="cpu", random_state=random_state)
    return [row["loss"] for row in tagger.fit(toy_corpus()).history_]


def test_networks_in_threads_learn_what_they_learn_alone_and_leave_no_trace():
    alone, before = [losses(1), losses(2)], (torch.get_rng_state().tolist(), torch.get_num_threads())
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(losses, [1, 2, 1])) == [*alone, alone[0]]
    assert alone[0] != alone[1]
    assert (torch.get_rng_state().tolist(), torch.get_num_threads()) == before


def test_turns_continue_one_stream_on_their_own_threads():
    randomness, before, drawn = Randomness(7, "cpu", threads=3), torch.get_num_threads(), []
    for _ in range(2):
        with randomness.turn():
            drawn.append(torch.rand(1).item())
            assert torch.get_num_threads() == 3
        assert torch.get_num_threads() == before
    assert drawn == torch.rand(2, generator=torch.Generator().manual_seed(7)).tolist()


def test_the_setting_outranks_the_environment_variable(monkeypatch):
    monkeypatch.setenv("DEVICE", "cuda:99")
    assert pt.make_tagger("rnn", epochs=1, device="cpu").fit(toy_corpus()).device_ == "cpu"
    with pytest.raises(InputError, match="DEVICE is 'cuda:99'"):
        pt.make_tagger("rnn").fit(toy_corpus())


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine on which no GPU works")
@pytest.mark.parametrize("device", ["cpu", None])
def test_a_gpu_that_is_counted_but_does_not_work_is_left_alone(device, monkeypatch, tmp_path):
    monkeypatch.delenv("DEVICE", raising=False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    pt.make_tagger("rnn", epochs=1, device=device).fit(toy_corpus()).save(tmp_path / "model")
    assert pt.load_tagger(tmp_path / "model", device=device).device_ == "cpu"
    with pytest.raises(InputError, match="not a working GPU"):
        pt.make_tagger("rnn", device="cuda").fit(toy_corpus())
