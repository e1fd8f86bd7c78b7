"""What the Python API adds to the commands: objects in memory, grids and tables."""

import json

import numpy as np
import pandas as pd
import pytest

import synvec
from synvec.api import run as run_command
from synvec.errors import SynvecError
from tests.support import REPOSITORY, TOY, train

SENTENCES = [["the", animal, "sleeps"] for animal in ("dog", "fox", "owl", "horse")] * 10


def sizes(folder):
    kept = [override for override in TOY if not override.startswith(("corpus=", "corpus.size"))]
    return *kept, "logger=csv", f"output_dir={folder}"


def test_equal_sentences_make_one_run_whatever_holds_them(tmp_path):
    holders = SENTENCES, iter(SENTENCES), pd.Series(SENTENCES)
    runs = [synvec.train(*sizes(tmp_path), "task=[]", sentences=each) for each in holders]
    assert len({run.path for run in runs}) == 1 and "owl" in runs[0].vectors


@pytest.mark.parametrize(
    ("overrides", "sentences", "message"),
    [([SENTENCES], None, "sentences="), (["corpus=toy"], SENTENCES, "not both"), ([], 3, "int")],
)
def test_a_corpus_in_the_wrong_place_is_named(tmp_path, overrides, sentences, message):
    with pytest.raises(SynvecError, match=message):
        synvec.train(*overrides, f"output_dir={tmp_path}", sentences=sentences)


def test_a_grid_reads_a_generator_once_and_its_best_run_can_be_named(tmp_path, similarity):
    job = *sizes(tmp_path), *similarity, "model=gsg,gbow", "seed=1,2"
    runs = synvec.grid(*job, sentences=iter(SENTENCES))
    table = synvec.results(f"output_dir={tmp_path}", "sort=similarity")
    assert len(runs) == len(table) == 4 and set(table["model"]) == {"gsg", "gbow"}
    place = f"output_dir={tmp_path}", f"out={tmp_path / 'best.txt'}"
    run_command("export", "vectors=best:similarity", *place)
    best = synvec.Run(table["run"][0])
    assert best.scores["similarity"] == max(run.scores["similarity"] for run in runs)
    assert np.array_equal(
        synvec.WordVectors.load(tmp_path / "best.txt").matrix, best.vectors.matrix
    )


def test_a_failed_job_stops_no_other_of_its_grid(tmp_path):
    with pytest.raises(SynvecError, match=r"(?s)1 of 2 jobs failed.*model.negatives must"):
        synvec.grid(*sizes(tmp_path), "task=[]", "model.negatives=-1,1", sentences=SENTENCES)
    assert len(synvec.results(f"output_dir={tmp_path}")) == 1


def test_vectors_in_memory_score_as_their_run_does(tmp_path, similarity):
    run, job = train(tmp_path, *similarity), (*similarity, "logger=csv", f"output_dir={tmp_path}")
    for vectors in (run.vectors, run.vectors.to_gensim(), run.path):
        assert synvec.evaluate(*job, vectors=vectors).scores == run.scores


def test_post_processing_makes_a_run_of_its_own(tmp_path):
    plain, centred = train(tmp_path), train(tmp_path, "postprocess.center=true")
    assert plain.path != centred.path
    matrix = plain.vectors.matrix
    np.testing.assert_allclose(centred.vectors.matrix, matrix - matrix.mean(0), atol=1e-6)


def test_another_language_gets_the_english_tasks_only_on_request(tmp_path):
    job = *sizes(tmp_path), "corpus.language=de"
    assert synvec.train(*job, sentences=SENTENCES).scores == {}
    assert synvec.train(*job, "task=[ws353]", sentences=SENTENCES).scores.keys() == {"ws353"}


def test_the_notebook_runs_and_both_its_models_learn(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in json.loads((REPOSITORY / "docs" / "notebook.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["pipeline_score"] > 0.8 and names["torch_score"] > 0.8
