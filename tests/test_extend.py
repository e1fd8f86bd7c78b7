"""Parts that live outside the package: the examples of docs/extending.md, and more."""

import shutil
import sys

import numpy as np
import pytest

import synvec
from synvec import SynvecError
from synvec.extend import check
from tests.forking import forked
from tests.manual import follow
from tests.support import REPOSITORY, runs_in, toy_overrides, train

EXAMPLE = REPOSITORY / "docs" / "example"
PARTS = """
from dataclasses import dataclass
import numpy as np
import torch
from synvec import WordVectors
from synvec.extend import *

class SkipGram(GSG):
    loss = GSG.loss

class Bag(GBOW):
    loss = GBOW.loss

class Glove(GloVe):
    loss = GloVe.loss

class Ordering(WON):
    def loss(self, batch):
        return super().loss(batch) + self.rows(self.table, torch.tensor([[0, 99]])).square().sum()

class Indexed(GSG):
    def loss(self, batch):
        contexts, targets = self.contexts[batch.contexts], self.words[batch.targets[batch.owners]]
        return negative_sampling_losses(torch.einsum("pd,ptd->pt", contexts, targets)).sum()

class Wide(GSG):
    exported = ("wide",)

    def build(self, data):
        super().build(data)
        self.add_table("wide", len(self.vocabulary), 384)
        self.project = torch.nn.Parameter(torch.randn(384, self.dim) / 20)

    def loss(self, batch):
        targets = self.rows(self.wide, batch.targets) @ self.project
        contexts = torch.dropout(self.rows(self.contexts, batch.contexts), 0.1, True)
        return negative_sampling_losses(batch.pair_products(contexts, targets)).sum()

@dataclass(frozen=True)
class Side(Representation):
    def keys(self, neighbors, labels):
        return 2 * neighbors.astype(np.int64) + (labels >= 10)

    def name(self, key, words, label_name):
        return words[key // 2] + "/" + "LR"[key % 2]

class Lengths(VectorSource):
    def __init__(self, *, dim):
        self.dim = dim

    def word_vectors(self):
        words = self.corpus.vocabulary
        rows = np.eye(self.dim)[[len(word) % self.dim for word in words.words]]
        return WordVectors(words, rows, self.corpus.normalization)

class Mean(GSG):
    def loss(self, batch):
        return super().loss(batch) / len(batch.targets)

class Slip(GSG):
    def loss(self, batch):
        return self.rows(self.wrods, batch.targets).sum()

class Unsummed(GSG):
    def loss(self, batch):
        return self.rows(self.words, batch.targets)

class Undefined(GSG):
    def loss(self, batch):
        return super().loss(batch) + (self.rows(self.words, batch.targets) * 0).log().sum()

class Counting(GSG):
    calls = 0

    def loss(self, batch):
        self.calls += 1
        return super().loss(batch) / (1 + self.calls / 99)

class Outside(Linear):
    def neighbors(self, *arguments):
        bags = super().neighbors(*arguments)
        return bags._replace(contexts=bags.contexts + 9999)
"""


@pytest.fixture(scope="module", autouse=True)
def parts(tmp_path_factory):
    folder = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("parts") / "example")
    (folder / "own_parts.py").write_text(PARTS)
    sys.path.insert(0, str(folder))
    yield folder
    sys.path.remove(str(folder))


def own(name, family="gsg"):
    return f"model={family}", f"model._target_=own_parts.{name}"


@pytest.mark.slow
def test_the_manual_runs_as_written_and_each_example_is_short(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "docs" / "example")
    printed = "".join(follow(REPOSITORY / "docs" / "extending.md", tmp_path))
    assert "positions by_tag" in printed and "positions - gbow" in printed
    runs = runs_in(tmp_path / "docs" / "example" / "outputs")
    assert len(runs) == 4 and all(run.results["odd"]["interval"] for run in runs)
    for yaml in EXAMPLE.glob("conf/*/*.yaml"):
        module = yaml.read_text().partition("_target_: ")[2].partition(".")[0]
        assert (yaml.read_text() + (EXAMPLE / f"{module}.py").read_text()).count("\n") < 60


@pytest.mark.parametrize(
    "overrides",
    [
        ["model=positions", "model.subwords=true"],
        ["context=by_tag", "model=gbow"],
        ["context=by_tag", "model=svd", "task=[odd]", f"task.odd.path={EXAMPLE / 'odd.txt'}"],
        [*own("Glove", "glove"), "model.subwords=true"],
        [*own("Ordering", "won")],
        [*own("Wide")],
        [*own("Indexed"), "optimizer=adagrad", "model.epochs=1"],
        ["representation._target_=own_parts.Side"],
    ],
)
def test_each_kind_of_part_passes_the_check(parts, overrides):
    check(*overrides, config_dir=parts / "conf")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (own("Unsummed"), r"Unsummed.loss \(.*own_parts.py, line \d+\) must return"),
        (own("Mean"), r"Mean.loss .* End it with .sum\(\)"),
        (own("Undefined"), "gives words a gradient that is not finite"),
        (own("Counting"), "A resumed run ends with other vectors"),
        ((*own("Indexed"), "model.subwords=true"), r"self.rows\(table, ids\)"),
        (["context._target_=own_parts.Outside"], r"own_parts.py, line \d+\) gave no sound bags"),
    ],
)
def test_the_check_finds_each_kind_of_fault(overrides, message):
    with pytest.raises(SynvecError, match=message):
        check(*overrides)


@pytest.mark.parametrize("subwords", ["false", "true"])
@pytest.mark.parametrize(
    ("name", "family"), [("SkipGram", "gsg"), ("Bag", "gbow"), ("Glove", "glove")]
)
def test_a_copy_of_the_loss_learns_as_the_kernel_does(tmp_path, name, family, subwords):
    job = f"model.subwords={subwords}", "model.dim=20", "model.epochs=3", "threads=2"
    fused, copy = (train(tmp_path, *job, *x) for x in ([f"model={family}"], own(name, family)))
    assert (fused.record["path"], copy.record["path"]) == ("fused", "autograd")
    losses = [run.history["train/recent_loss"] for run in (fused, copy)]
    assert losses[1][-1] == pytest.approx(losses[0][-1], rel=0.1) and losses[1][-1] < losses[1][0]


def test_a_wide_table_and_a_source_are_exported_whole(tmp_path, parts):
    assert train(tmp_path, *own("Wide")).vectors.dim == 384
    (parts / "conf/model/lengths.yaml").write_text("_target_: own_parts.Lengths")
    vectors = train(tmp_path, "model=lengths", config_dir=parts / "conf").vectors
    assert vectors.similarity("dog", "fox") == 1 and vectors.similarity("dog", "horse") == 0


def test_weights_scale_counts_and_zero_filters(tmp_path, parts):
    def cells(*overrides):
        job = toy_overrides(tmp_path, "model=glove", *overrides)
        cells = synvec.build(*job, config_dir=parts / "conf")[1].cells
        return {(w, c): x for w, c, x in zip(*cells.read(0, cells.n_cells), strict=True)}

    plain, weighted = cells(), cells("context=by_tag", "context.others=0.25")
    assert {round(weighted.get(pair, 0) / count, 4) for pair, count in plain.items()} >= {
        0,
        0.25,
        1,
    }


@pytest.mark.slow
def test_an_own_model_works_on_two_processes_and_in_a_search(tmp_path, parts, similarity):
    job = "model=positions", f"import_path={parts}", *similarity
    job = toy_overrides(tmp_path, *job)
    done = forked("train", "-cd", parts / "conf", *job, "trainer=ddp_cpu", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    (shared,) = runs_in(tmp_path)
    alone = synvec.tune(*job, "trials=1", "finalists=1", "seeds=1", config_dir=parts / "conf")
    assert alone.record["labels"]["model"] == "positions" and shared.record["processes"] == 2
    assert np.diff(shared.history["train/loss"]).sum() < -0.3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Slip", "own_parts.py, line 62, in loss\n    return self.rows(self.wrods"),
        ("Undefined", "at step 1,"),
    ],
)
def test_a_mistake_ends_the_command_with_its_place(tmp_path, parts, name, message):
    done = forked(
        "train", *toy_overrides(tmp_path, *own(name)), cwd=tmp_path, PYTHONPATH=str(parts)
    )
    assert done.returncode == 1 and message in done.stderr.rpartition("error: ")[2]
