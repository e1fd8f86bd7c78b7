import json
import shutil
from pathlib import Path

import pytest

from synvec.corpus.readers.toy import toy_sentences
from tests.corpus.making import write_conllu
from tests.support import train

PAIRS = "dog fox 9\ndog horse 8\nsoup cake 8\ndog in 1\nowl often 2\nbook rope 3\ndog zzz 5\n"


@pytest.fixture(scope="session")
def tasks(tmp_path_factory):
    """Overrides for a tagging task and a similarity task that the toy corpus covers."""
    folder = tmp_path_factory.mktemp("tasks")
    write_conllu(toy_sentences(3000, 7), folder / "toy.conllu")
    (folder / "pairs.txt").write_text(PAIRS)
    tagging = f"task.tagging.path={folder / 'toy.conllu'}", "task.tagging.window=0"
    return "task=[similarity,tagging]", f"task.similarity.path={folder / 'pairs.txt'}", *tagging


@pytest.fixture(scope="session")
def trained_grid(tmp_path_factory, tasks):
    folder = tmp_path_factory.mktemp("grid")
    for seed in ("seed=1", "seed=2"):
        for form in ("representation=unbound", "representation=bound"):
            train(folder, *tasks, seed, form, "model.epochs=10")
        train(folder, *tasks, seed, "model=random", "model.dim=12")
    return folder


@pytest.fixture
def grid(trained_grid, tmp_path):
    """A folder of runs to change at will: GSG, bound and unbound, and random, with two seeds."""
    return shutil.copytree(trained_grid, tmp_path / "outputs")


@pytest.fixture(scope="session")
def real(tmp_path_factory):
    """A run that the release stored, to imitate. Its task has 300 pairs."""
    stored = next(Path(__file__).parents[1].glob("released/411c012/finished/runs/gsg-linear-*"))
    run = shutil.copytree(stored, tmp_path_factory.mktemp("real") / stored.name)
    result = json.loads((file := run / "results" / "similarity.json").read_text())
    result["items"]["gold"] = list(range(300))
    file.write_text(json.dumps(result))
    return run
