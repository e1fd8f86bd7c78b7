"""Whatever a release stored opens whole: it is read, listed, scored, exported and built on."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import torch

import synvec
from synvec.api import run as run_command
from synvec.models.gsg import GSG
from synvec.training.checkpoints import read_checkpoint
from synvec.training.trained_model import load_model
from tests.released import commands
from tests.support import REPOSITORY

RELEASES = ["411c012", "cb1b1f1", "23cb53d"]
PINS = json.loads((Path(__file__).parent / "411c012" / "pins.json").read_text())


def stored(pattern="*", folder="finished"):
    return [synvec.Run(path) for path in sorted(Path().glob(f"{folder}/runs/{pattern}"))]


def files():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


@pytest.mark.parametrize("release", RELEASES)
def test_vectors_results_histories_and_checkpoints_open_and_no_file_changes(work_in, release):
    work_in(release)
    before, runs = files(), stored(folder="*")
    assert len(runs) >= 8
    for run in runs:
        written = json.loads((run.path / "run.json").read_text())
        assert run.record.keys() >= {key for key, x in written.items() if x is not None}
        assert all(run.record[key] == written[key] for key in ("id", "status", "labels", "seed"))
        for file in run.path.glob("results/*.json"):
            assert run.results[file.stem] == json.loads(file.read_text())
        if run.history_file.exists():
            assert len(list(run.history_rows())) == run.history_file.read_text().count("\n") - 1
        if run.has_vectors:
            assert np.array_equal(run.vectors.matrix, np.load(run.path / "vectors" / "matrix.npy"))
            assert run.vectors.embed([run.vectors.words[-1]]).shape == (1, run.vectors.dim)
        if run.checkpoint.exists():
            weights = read_checkpoint(run.checkpoint)["state_dict"]
            model = load_model(run)
            assert (model is not None) == run.has_vectors
            for name, weight in model.named_parameters() if model else ():
                assert torch.equal(weight, weights[name][..., : weight.shape[-1]])
    assert files() == before


@pytest.mark.parametrize("release", RELEASES)
def test_each_run_is_listed_and_reported_with_its_own_score(work_in, release):
    work_in(release)
    trained = [run for run in stored() if run.record["command"] != "evaluate"]
    table = synvec.results("output_dir=finished").set_index("run")
    assert set(table.index) == {str(run.path) for run in trained}  # an evaluation joins its run
    scores = {str(r.path): r.scores["similarity"] for r in trained if "similarity" in r.scores}
    assert scores and scores.items() <= table["similarity"].to_dict().items()
    assert table["corpus.min_count"].notna().sum() >= 4
    synvec.train(*commands.overrides(commands.STORED["gsg"]), "output_dir=new", "model=gbow")
    with (synvec.compare("runs=[finished,new]") / "results.csv").open() as stream:
        reported = {row["run"].removeprefix("../") for row in csv.DictReader(stream)}
    assert reported > scores.keys()


@pytest.mark.parametrize("release", RELEASES)
def test_a_run_is_scored_exported_and_trained_further(work_in, release):
    work_in(release)
    (run,) = stored("glove-*")
    keys = commands.overrides(commands.SIMILARITY, f"vectors={run.path}")
    assert synvec.evaluate(*keys).scores["similarity"] is not None
    run_command("export", f"vectors={run.path}", "out=exported.txt")
    np.testing.assert_allclose(synvec.WordVectors.load("exported.txt").matrix, run.vectors.matrix)
    further = f"{commands.STORED['glove']} model.init_from={run.path} optimizer.lr=1e-9"
    continued = synvec.train(*commands.overrides(commands.EARLIER, further))
    np.testing.assert_allclose(continued.vectors.matrix, run.vectors.matrix, atol=1e-5)


@pytest.mark.parametrize("release", RELEASES)
def test_a_won_orders_words_and_clean_spares_it_and_initial_vectors(work_in, release):
    work_in(release)
    (won,) = stored("won*")
    assert run_command("order", f"run={won.path}", "text='dog the'") in ("dog the", "the dog")
    deleted = {file.parents[1].name for file in run_command("clean", "output_dir=finished")}
    needed = {Path(str(run.record["settings"].get("model.init_from"))).name for run in stored()}
    assert deleted and not deleted & {won.path.name, *needed}


@pytest.mark.parametrize("release", RELEASES[1:])
def test_a_search_is_listed_with_its_winner(work_in, release):
    work_in(release)
    listed = synvec.results("output_dir=searched")
    assert Path(listed["run"][0]).name == json.loads(Path("names.json").read_text())["winner"]
    assert listed["search"][0] == "winner" and "short trial" in list(listed["search"])


@pytest.mark.parametrize("release", RELEASES[1:])
def test_lightning_loads_a_checkpoint(work_in, release):
    work_in(release)
    run = synvec.Run(Path("finished/runs", json.loads(Path("names.json").read_text())["semantic"]))
    vectors = GSG.load_from_checkpoint(run.checkpoint).word_vectors()
    centred = vectors.postprocessed(center=True).matrix
    np.testing.assert_allclose(centred, run.vectors.matrix, atol=1e-6)


@pytest.mark.slow
def test_the_wheel_lists_and_reports_what_all_releases_stored(tmp_path, from_a_wheel):
    folders = [REPOSITORY / "tests" / "released" / release / "finished" for release in RELEASES]
    runs = f"runs=[{','.join(map(str, folders))}]"
    for arguments in ("runs", runs), ("compare", runs):
        process = from_a_wheel.start(*arguments, cwd=tmp_path)
        printed, complaints = process.communicate()
        assert process.returncode == 0 and "left out" not in complaints, complaints
        assert "glove" in printed and "syntactic" in printed


@pytest.mark.parametrize("model", commands.STORED)
def test_a_command_of_the_first_release_trains_its_vectors_anew_and_says_so(work_in, model, caplog):
    work_in("411c012")
    (old,) = stored(f"{model}-*toy*")
    job = commands.overrides(commands.EARLIER, commands.STORED[model])
    run = synvec.train(*job, "output_dir=finished")
    assert run.path != old.path and f"{old.path.name} is from a release that" in caplog.text
    np.testing.assert_allclose(run.vectors.matrix, old.vectors.matrix, atol=2e-3)
    assert run.history.keys() == old.history.keys()


def test_a_won_of_the_first_release_scores_as_it_did(work_in):
    work_in("411c012")
    (run,) = stored("won-*")
    scored = synvec.evaluate(f"vectors={run.path}", "task=[ordering]", *commands.PLACES.split())
    assert scored.scores == run.scores


def test_a_parse_is_found_again_without_its_parser(work_in):
    work_in("411c012")
    shards = {file: content for file, content in files().items() if ".conllu" in file.name}
    run_command("parse", *commands.PARSE.split())
    job = commands.overrides(commands.ON_A_PARSE, "model.subsample=0")
    assert synvec.train(*job, "output_dir=finished").has_vectors
    assert {f: content for f, content in files().items() if ".conllu" in f.name} == shards


@pytest.mark.parametrize(("overrides", "digests"), PINS["own_tasks"].items())
def test_a_task_on_the_users_data_keeps_its_digests(work_in, overrides, digests):
    work_in("411c012")
    assert commands.comparable(
        commands.task_digests(f"{overrides} +unknown=skip")
    ) == commands.comparable(digests)


def test_the_public_tasks_keep_their_digests(work_in, real_data):
    work_in("411c012")
    found = commands.task_digests(f"task=[all] +unknown=skip data_dir={real_data}")
    assert commands.comparable(found) == commands.comparable(PINS["public_tasks"])
