"""What a command does without torch and Lightning."""

import sys

import pytest

import synvec
from tests.support import command, text_corpus, toy_overrides, train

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
    ],
)
def test_a_mistake_is_reported_without_them(tmp_path, overrides, message):
    done = light_command(tmp_path, *overrides.split())
    assert done.returncode == 1 and message in done.stderr and not list(tmp_path.iterdir())


def test_a_repeated_command_notices_whatever_changed(tmp_path, similarity):
    job = *text_corpus(tmp_path, "dog fox horse in\nowl often quickly dog\n" * 9), *similarity
    first = train(tmp_path, *job)
    score = first.scores["similarity"]
    train(tmp_path, *job, "task.similarity.unknown=skip")
    assert train(tmp_path, *job).scores["similarity"] == score
    (first.path / "results" / "similarity.json").unlink()
    assert train(tmp_path, *job).scores["similarity"] == score
    (tmp_path / "pairs.txt").write_text("dog fox 9\ndog horse 8\ndog in 1\n")
    assert train(tmp_path, *job).results["similarity"]["total"] == 3
    with open(job[1].partition("=")[2], "a") as stream:  # noqa: PTH123
        stream.write("a further line\n")
    assert train(tmp_path, *job).path != first.path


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
