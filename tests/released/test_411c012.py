"""What the first release stored still opens, and the same method still finds it."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import synvec
from synvec.api import run as run_command
from tests.released import commands
from tests.support import runs_in

HERE = Path(__file__).parent
RELEASE = HERE / "411c012"
PINS = json.loads((RELEASE / "pins.json").read_text())


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    shutil.copytree(RELEASE, tmp_path / "copy")
    shutil.copytree(HERE / "inputs", tmp_path / "copy" / "inputs")
    monkeypatch.chdir(tmp_path / "copy")


def stored(model, folder="finished"):
    (path,) = Path(folder).glob(f"runs/{model}-*toy*")
    return synvec.Run(path)


def as_released(model):
    return commands.overrides(commands.EARLIER, commands.STORED[model])


def products():
    patterns = "**/matrix.npy", "**/*.ckpt", "**/results/*.json", "**/*.conllu.gz"
    return {file: file.stat().st_mtime_ns for p in patterns for file in Path().glob(p)}


def test_stored_runs_open_whole():
    runs = runs_in(Path("finished"))
    assert len(runs) == 5
    for run in runs:
        assert run.record["status"] == "finished"
        assert np.array_equal(run.vectors.matrix, np.load(run.path / "vectors" / "matrix.npy"))
        assert run.vectors.neighbors("Dog", 1)
        for file in run.path.glob("results/*.json"):
            assert run.scores[file.stem] == json.loads(file.read_text())["score"]
    assert len(stored("gsg").history["train/loss"]) == 64


@pytest.mark.parametrize("model", commands.STORED)
def test_the_same_command_finds_its_run_and_computes_nothing(model):
    before = products()
    run = synvec.train(*as_released(model), "output_dir=finished")
    assert run.path == stored(model).path and products() == before


def test_an_evaluation_is_found_again():
    before = products()
    run = synvec.evaluate(f"vectors={stored('gsg').path}", *commands.EVALUATE.split())
    assert run.path == stored("evaluate").path and products() == before


@pytest.mark.parametrize("model", commands.STORED)
def test_an_interrupted_run_resumes_and_ends_as_it_did_in_the_release(model):
    so_far = stored(model, "interrupted").history["train/seconds"]
    run = synvec.train(*as_released(model), "output_dir=interrupted")
    assert run.history["train/seconds"][: len(so_far)] == so_far
    np.testing.assert_allclose(run.vectors.matrix, stored(model).vectors.matrix, atol=2e-3)
    for metric in stored(model).history.keys() & {"train/loss", "train/lr", "val/loss"}:
        np.testing.assert_allclose(run.history[metric], stored(model).history[metric], rtol=1e-3)


@pytest.mark.parametrize("model", commands.STORED)
def test_a_command_trains_the_vectors_that_it_did_in_the_release(model):
    run = synvec.train(*as_released(model), "output_dir=new")
    np.testing.assert_allclose(run.vectors.matrix, stored(model).vectors.matrix, atol=2e-3)
    assert run.history.keys() == stored(model).history.keys()


def test_a_stored_won_orders_words_as_it_did():
    run = stored("won")
    scored = synvec.evaluate(f"vectors={run.path}", "task=[ordering]", *commands.PLACES.split())
    assert scored.scores == run.scores
    assert run_command("order", f"run={run.path}", "text='dog the'") in ("dog the", "the dog")


def test_a_parse_is_found_again_without_its_parser():
    before = products()
    run_command("parse", *commands.PARSE.split())
    assert products() == before
    for stage in Path("finished/prepared").iterdir():
        if not stage.name.startswith("parse-"):
            shutil.rmtree(stage)
    run = synvec.train(
        *commands.overrides(commands.EARLIER, commands.ON_A_PARSE), "output_dir=finished"
    )
    assert run.has_vectors and products() == before


def test_stored_runs_join_new_ones_in_a_report():
    synvec.train(*as_released("gsg"), "output_dir=new", "seed=2")
    synvec.train(*as_released("gsg"), "output_dir=new", "model=gbow")
    folder = synvec.compare("runs=[finished,new]")
    with (folder / "results.csv").open() as stream:
        rows = [row for row in csv.DictReader(stream) if row["task"].startswith("similarity")]
    seeds = {(row["model"], row["seeds"]) for row in rows}
    assert {("gsg", "2"), ("gbow", "1"), ("glove", "1")} <= seeds


@pytest.mark.parametrize(("overrides", "digests"), PINS["own_tasks"].items())
def test_a_task_on_the_users_data_keeps_its_digests(overrides, digests):
    assert commands.task_digests(overrides) == digests


def test_the_public_tasks_keep_their_digests(real_data):
    assert commands.task_digests(f"task=[all] data_dir={real_data}") == PINS["public_tasks"]
