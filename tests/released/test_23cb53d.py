"""The latest release's commands still find their runs, and resume them."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import synvec
from synvec.runs.replay import command_for
from tests.released import commands

NAMES = json.loads((Path(__file__).parent / "23cb53d" / "names.json").read_text())
SAME_METHOD = [key for key in commands.THIRD if key != "prose"]  # whose tokeniser has changed


@pytest.fixture(autouse=True)
def in_a_copy(work_in):
    work_in("23cb53d")


def stored(key):
    return synvec.Run(Path("finished/runs", NAMES[key]))


def train(key, folder):
    line = commands.THIRD[key].format(**NAMES)
    return synvec.train(*commands.overrides(line), f"output_dir={folder}")


def matrices():
    return {file: file.stat().st_mtime_ns for file in Path().resolve().rglob("matrix.npy")}


@pytest.mark.parametrize("key", SAME_METHOD)
def test_its_command_and_its_printed_command_find_a_run(key, tmp_path, monkeypatch):
    path, before = stored(key).path.resolve(), matrices()
    _, _, *printed = shlex.split(command_for(path, stored(key).read()[0], []))
    assert train(key, "finished").path == stored(key).path
    monkeypatch.chdir(tmp_path)
    assert synvec.train(*printed).path == path and matrices() == before


def test_an_evaluation_is_found():
    before = matrices()
    scored = commands.overrides(f"vectors={stored('svd').path}", commands.SIMILARITY)
    synvec.evaluate(*scored, "output_dir=finished")
    assert matrices() == before


def test_a_combination_whose_rows_had_equal_lengths_is_made_anew_and_stays():
    before = matrices()
    synvec.combine(*commands.overrides(commands.COMBINATION.format(**NAMES)), "output_dir=finished")
    assert before.items() < matrices().items()


@pytest.mark.parametrize("key", ["subwords", "svd", "random", "frozen"])
def test_the_same_method_trains_the_same_vectors(key):
    matrix = train(key, "new").vectors.matrix
    np.testing.assert_allclose(matrix, stored(key).vectors.matrix, atol=2e-3)


@pytest.mark.parametrize("key", ["semantic", "adagrad"])
def test_an_interrupted_run_resumes(key, caplog):
    matrix = train(key, "interrupted").vectors.matrix
    assert "from the checkpoint at step 15" in caplog.text
    np.testing.assert_allclose(matrix, stored(key).vectors.matrix, atol=2e-3)


def test_a_search_goes_on():
    before = matrices()
    synvec.tune(*commands.overrides(commands.SEARCH, "trials=3"), "output_dir=searched")
    (study,) = Path("searched/studies").iterdir()
    attempts = json.loads((study / "attempts.json").read_text())["attempts"]
    assert [a["number"] for a in attempts if a["stage"] == "short"] == [0, 1, 2]
    assert before.items() < matrices().items()
