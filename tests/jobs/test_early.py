"""What a command does without torch and Lightning."""

import signal
import subprocess
import sys
import time
from functools import partial

import pytest

import synvec
from tests.support import SYNVEC, command, runs_in, text_corpus, toy_overrides, train

WATCHED = """
import atexit, sys
from synvec import cli
atexit.register(lambda: print("heavy:", {"torch", "pytorch_lightning"} & set(sys.modules)))
cli.main()
"""


def light_command(folder, *overrides):
    job = toy_overrides(folder, *overrides)
    done = command("train", *job, cwd=folder, launcher=[sys.executable, "-c", WATCHED])
    assert done.stdout.endswith("heavy: set()\n"), done.stderr
    return done


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("model.dim=0", "model.dim must be"),
        ("optimizer.lr=-1", "optimizer.lr must be"),
        ("corpus=text corpus.path=none.txt", "There is no file at none.txt"),
    ],
)
def test_a_mistake_is_reported_without_them(tmp_path, overrides, message):
    done = light_command(tmp_path, *overrides.split())
    assert done.returncode == 1 and message in done.stderr and not list(tmp_path.iterdir())


def test_a_stored_run_is_shown_without_them(tmp_path, similarity, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = train(tmp_path, *similarity)
    done = light_command(tmp_path, *similarity)
    assert "already trained" in done.stderr and f"{run.scores['similarity']:.3f}" in done.stdout


def test_a_repeated_command_notices_whatever_changed(tmp_path, similarity):
    job = *text_corpus(tmp_path, "dog fox horse in\nowl often quickly dog\n" * 9), *similarity
    first = train(tmp_path, *job)
    score = first.scores["similarity"]
    train(tmp_path, *job, "task.similarity.unknown=wrong")
    assert train(tmp_path, *job).scores["similarity"] == score
    (first.path / "results" / "similarity.json").unlink()
    assert train(tmp_path, *job).scores["similarity"] == score
    (tmp_path / "pairs.txt").write_text("dog fox 9\ndog horse 8\ndog in 1\n")
    assert train(tmp_path, *job).results["similarity"]["total"] == 3
    with open(job[1].partition("=")[2], "a") as stream:  # noqa: PTH123
        stream.write("a further line\n")
    assert train(tmp_path, *job).path != first.path


def test_ctrl_c_while_the_corpus_is_read_beside_the_imports_leaves_nothing_half_written(tmp_path):
    job = toy_overrides(tmp_path / "outputs", *text_corpus(tmp_path, "a b c d e f g\n" * 3_000_000))
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    process = subprocess.Popen(
        [*SYNVEC, "train", *job], stderr=subprocess.PIPE, text=True, preexec_fn=heeding
    )
    while process.poll() is None and not list(
        tmp_path.glob("outputs/prepared/.transcript*.partial")
    ):
        time.sleep(0.005)
    process.send_signal(signal.SIGINT)
    printed = process.communicate()[1]
    assert process.returncode == 130 and "Traceback" not in printed
    assert not list(tmp_path.rglob("*.partial")) and not runs_in(tmp_path / "outputs")


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        ("model.window=3", r"mean context.window\?"),
        ("task=[menn]", r"mean men\?"),
        ("corpus.path=my.txt", "corpus=text"),
    ],
)
def test_a_wrong_key_gets_the_likely_one(mistake, advice):
    with pytest.raises(synvec.SynvecError, match=advice):
        synvec.train(mistake)
