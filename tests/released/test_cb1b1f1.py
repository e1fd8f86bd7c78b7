"""What the second release stored still opens, and the same method still finds it."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import synvec
from synvec.api import run as run_command
from synvec.models.gsg import GSG
from synvec.runs.replay import command_for
from tests.released import commands

HERE = Path(__file__).parent
NAMES = json.loads((HERE / "cb1b1f1" / "names.json").read_text())


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    shutil.copytree(HERE / "cb1b1f1", tmp_path / "copy")
    shutil.copytree(HERE / "inputs", tmp_path / "copy" / "inputs")
    monkeypatch.chdir(tmp_path / "copy")


def stored(key):
    return synvec.Run(Path("finished/runs", NAMES[key]))


def train(key, folder):
    line = commands.LATER[key].format(**NAMES)
    return synvec.train(*commands.overrides(line), f"output_dir={folder}")


def matrices():
    return {file: file.stat().st_mtime_ns for file in Path().resolve().rglob("matrix.npy")}


@pytest.mark.parametrize("key", commands.LATER)
def test_the_same_method_finds_its_run_before_and_after_its_record_is_rewritten(key):
    before = matrices()
    assert train(key, "finished").path == train(key, "finished").path == stored(key).path
    assert matrices() == before and stored(key).record["format_version"] == 2


@pytest.mark.parametrize("key", commands.LATER)
def test_a_stored_runs_command_finds_it_from_another_folder(key, tmp_path, monkeypatch):
    path, before = stored(key).path.resolve(), matrices()
    _, _, *overrides = shlex.split(command_for(path, stored(key).read()[0], []))
    monkeypatch.chdir(tmp_path)
    assert synvec.train(*overrides, "logger=csv").path == path and matrices() == before


@pytest.mark.parametrize("key", ["semantic", "subwords", "svd", "random", "adagrad", "frozen"])
def test_the_same_method_trains_the_same_vectors(key):
    matrix = train(key, "new").vectors.matrix
    np.testing.assert_allclose(matrix, stored(key).vectors.matrix, atol=2e-3)


@pytest.mark.parametrize("key", ["semantic", "adagrad"])
def test_a_checkpoint_with_padded_tables_resumes(key, caplog):
    matrix = train(key, "interrupted").vectors.matrix
    assert "from the checkpoint at step 15" in caplog.text
    np.testing.assert_allclose(matrix, stored(key).vectors.matrix, atol=2e-3)


def test_lightning_loads_a_checkpoint_with_padded_tables():
    vectors = GSG.load_from_checkpoint(stored("semantic").checkpoint).word_vectors()
    centred = vectors.postprocessed(center=True).matrix
    np.testing.assert_allclose(centred, stored("semantic").vectors.matrix, atol=1e-6)


def test_each_stored_run_is_listed_with_its_own_score_and_no_file_changes():
    before = {file: file.read_bytes() for file in Path().rglob("run.json")}
    table = synvec.results("output_dir=finished").set_index("run")
    (evaluation,) = map(synvec.Run, Path("finished/runs").glob("evaluate-*"))
    assert len(table) == len(commands.LATER) + 1  # the first stage of fusion too
    assert table["similarity"].dropna().to_dict() == {
        str(stored("semantic").path): stored("semantic").scores["similarity"],
        str(stored("svd").path): evaluation.scores["similarity"],
    }
    assert {file: file.read_bytes() for file in before} == before


def test_clean_spares_a_stored_start_and_a_stored_won():
    deleted = {file.parents[1].name for file in run_command("clean", "output_dir=finished")}
    assert NAMES["syntactic"] in deleted and not {NAMES["semantic"], NAMES["fused"]} & deleted


def test_a_stored_search_has_its_winner_and_goes_on():
    winner, before = Path("searched/runs", NAMES["winner"]), matrices()
    listed = synvec.results("output_dir=searched")
    assert listed["run"][0] == str(winner)
    assert list(listed["search"]) == ["winner", "short trial", "short trial"]
    synvec.tune(*commands.overrides(commands.SEARCH, "trials=3"), "output_dir=searched")
    (study,) = Path("searched/studies").iterdir()
    attempts = json.loads((study / "attempts.json").read_text())["attempts"]
    assert [a["number"] for a in attempts if a["stage"] == "short"] == [0, 1, 2]
    assert before.items() < matrices().items()
    synvec.tune(*commands.overrides(commands.SEARCH, "model.subwords=false"), "output_dir=searched")
    assert len(list(Path("searched/studies").iterdir())) == 2


def test_prose_is_trained_again_once_the_tokenisers_rules_have_changed(monkeypatch):
    monkeypatch.setattr("synvec.corpus.readers.running_text.RULES_VERSION", 2)
    assert train("prose", "finished").path != stored("prose").path
