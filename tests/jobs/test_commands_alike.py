"""`train`, `combine` and `evaluate` read vectors alike, and leave their caller as it was."""

import io
import os
import random
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import synvec
from tests.support import command, runs_in, toy_overrides, train

QUIET = "task=[]", "logger=csv"
DROPS_A_CYCLE = """
import gc, sys, weakref, synvec
class Cycle: ...
cycle = Cycle()
cycle.itself, watched = cycle, weakref.ref(cycle)
synvec.train(*sys.argv[1:])
del cycle
gc.collect()
print("collected:", watched() is None)
"""


@pytest.fixture(autouse=True)
def with_two_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("dog 1 0\nfox 1 .2\nin 0 1\nhorse 1 .5\n")
    Path("b.txt").write_text("dog 1 0\nfox .5 1\nin 0 1\ncafé 1 1\n", "cp1252")


def test_combine_and_a_combined_model_of_the_same_parts_are_one_run():
    first = synvec.combine("vectors=[a.txt,b.txt]", "weights=[1,0.5]", "encoding=cp1252", *QUIET)
    parts = "model.parts.teacher=a.txt", "model.parts.semantic=b.txt", "~model.parts.syntactic"
    weights = "model.weights.semantic=0.5", "~model.weights.syntactic"
    second = synvec.train("experiment=combined", *parts, *weights, "encoding=cp1252", *QUIET)
    assert second.path == first.path and len(runs_in(Path("outputs"))) == 1
    assert not Path("outputs/prepared").exists()  # no corpus was read


def test_a_combination_of_a_recipes_own_parts_is_listed_once(similarity):
    parts = "model.parts.teacher=[model=random]", "model.parts.semantic=[model=svd]"
    lacking = "~model.parts.syntactic", "~model.weights.syntactic", "postprocess.subwords=false"
    job = toy_overrides("outputs", "model=combined", *parts, *lacking)
    recipe = synvec.train(*job)
    paths = [str(next(Path("outputs/runs").glob(f"{name}-*"))) for name in ("random", "svd")]
    keys = "weights=[1,0.6]", "dim=12", "postprocess.center=false", "postprocess.subwords=false"
    again = synvec.combine(f"vectors=[{','.join(paths)}]", *keys, *similarity, "logger=csv")
    listed = synvec.results().set_index("run")
    assert len(listed) == 3 and listed["similarity"][str(recipe.path)] == again.scores["similarity"]


@pytest.mark.parametrize("key", ["combine", "model.init_from", "shared_with"])
def test_every_key_that_takes_vectors_takes_the_encoding_that_its_error_advises(key, similarity):
    def use(*more):
        if key == "combine":
            return synvec.combine("vectors=[a.txt,b.txt]", *QUIET, *more)
        if key == "shared_with":
            return synvec.evaluate("vectors=a.txt", "shared_with=[b.txt]", *similarity, *more)
        return train("outputs", f"{key}=b.txt", "model.dim=2", "model.freeze=true", *more)

    with pytest.raises(synvec.SynvecError, match="encoding="):
        use()
    run = use("encoding=cp1252")
    if key == "shared_with":
        assert run.results["similarity"]["covered"] == 2
    else:
        assert "café" in run.vectors


def test_a_job_leaves_the_callers_process_as_it_was(similarity):
    def snapshot():
        handlers = [signal.getsignal(number) for number in signal.valid_signals()]
        draws = random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()
        return handlers, draws, torch.get_num_threads(), list(sys.path)

    before = snapshot()
    threads = torch.get_num_threads() + 1
    train("outputs", *similarity, f"threads={threads}")
    assert snapshot() == before


@pytest.mark.slow
def test_a_cycle_from_before_a_programs_first_job_is_collected(tmp_path):
    job = toy_overrides("outputs", "model=random")
    done = command("-c", DROPS_A_CYCLE, *job, cwd=tmp_path, launcher=[sys.executable])
    assert done.stdout.endswith("collected: True\n"), done.stderr


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_finished_run_stays_finished_when_its_reader_closes_the_pipe(monkeypatch, stream):
    run = train("outputs", "model=random")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb", buffering=0) as pipe, monkeypatch.context() as patch:  # noqa: PTH123
        patch.setattr(sys, stream, io.TextIOWrapper(pipe, write_through=True))
        with pytest.raises((BrokenPipeError, SystemExit)):
            train("outputs", "model=random")
    assert (run.record["status"], run.record["error"]) == ("finished", None)
