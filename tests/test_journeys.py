"""Commands in turn, as a user gives them. After each, every score and command must be right."""

import csv
import lzma
import random
import shlex
import shutil
import sys
from contextlib import chdir
from itertools import islice
from pathlib import Path

import pytest

import synvec
from synvec.api import run as run_command
from synvec.report.comparison import Comparison
from synvec.runs.best import resolve_run
from tests.forking import forked
from tests.support import REPOSITORY, runs_in, toy_overrides

OUTPUTS = Path("outputs")
WORDS = ["dog", "fox", "owl", "horse", "in", "often", "the", "doggy"]


@pytest.fixture(autouse=True)
def in_the_example(tmp_path, monkeypatch):
    shutil.copytree(REPOSITORY / "tests" / "released" / "example", tmp_path / "work")
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "work")


def assert_scores_are_earned(task, *overrides):
    """Each listed score is what its folder's vectors score now, and the best has the highest."""
    scores = synvec.results().set_index("run")[task].dropna().to_dict()
    for folder, score in scores.items():
        fresh = synvec.task(task, folder, *overrides).run(synvec.Run(folder).vectors)
        assert score == pytest.approx(fresh.score), folder
    assert scores[str(resolve_run(f"best:{task}", OUTPUTS))] == max(scores.values())
    return scores


@pytest.mark.slow
def test_from_a_multirun_on_real_text_to_a_report(real_data):
    def shell(line, cwd=".", **variables):
        done = forked(*shlex.split(line)[1:], cwd=Path(cwd).resolve(), **variables)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    with lzma.open(real_data / "corpus" / "english.txt.xz", "rt", encoding="utf-8") as stream:
        Path("my.txt").write_text("".join(islice(stream, 4000)), "utf-8")
    scoring = f"task=[men] data_dir={real_data} logger=csv"
    train = f"synvec train corpus=text corpus.path=my.txt model.dim=16 model.epochs=2 {scoring}"
    own = f"{train.replace('train', 'train -cd conf')} model=hinge optimizer.batch_size=9999"
    own += " context=previous"
    shell(f"{train.replace('train', 'train -m')} model=fasttext,svd seed=1,2")
    shell(f"{train} model=fasttext model.init_from=best:men context.window=3")
    (continued,) = (run for run in runs_in(OUTPUTS) if run.record["starts"])
    shell(f"synvec export vectors={continued.path} out=my.vec")
    shell(f"synvec evaluate vectors=my.vec {scoring}")
    shell(own, PYTHONPATH=".")
    Path("my_parts.py").write_text(Path("my_parts.py").read_text().replace("relu()", "sigmoid()"))
    shell(own, PYTHONPATH=".")
    printed = shell("synvec compare")

    assert len(assert_scores_are_earned("men", f"data_dir={real_data}")) == 8
    with Path("report/results.csv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    assert sorted(row["seeds"] for row in rows) == ["1", "1", "1", "1", "2", "2"]
    lines = [line.strip() for line in printed.splitlines()]
    commands = {lines[n - 1]: x for n, x in enumerate(lines) if x.startswith("synvec train")}
    assert commands
    for folder, command in commands.items():
        assert f"{Path(folder).name} is already trained" in shell(command, cwd="../elsewhere")
    hinges = [run for run in runs_in(OUTPUTS) if run.path.name.startswith("hinge")]
    before_the_edit = min(hinges, key=lambda run: run.record["started"]).path.name
    assert printed.count("its class was edited since") >= 1
    for row in rows:  # whose paths start from the report's folder
        name = Path(row["run"]).name
        if name == before_the_edit or name.startswith("evaluate"):
            assert row["overrides"] == ""
        else:
            command = f"synvec train {row['overrides']} task=[] logger=csv output_dir=../outputs"
            assert f"{name} is already trained" in shell(command, cwd="report")
    assert len(runs_in(OUTPUTS)) == 8 and not list(Path("../elsewhere").iterdir())


class User:
    """Each method that is listed in `ACTIONS` does one thing, with choices drawn at random."""

    ACTIONS = ("train", "grid", "go_on", "score_export", "score_run", "edit", "rerate", "clean")
    MODELS = ("gsg", "fasttext", "svd", "random", "hinge", "gbow representation=bound")
    TASK = ("task=[similarity]", "task.similarity.path=pairs.txt")

    def __init__(self, seed):
        self.draw, self.outdated = random.Random(seed), set()
        self.rerate()

    def job(self, *more):
        own = f"hydra.searchpath=[file://{Path('conf').resolve()}]", "import_path=[.]"
        small = "corpus.size=2000", "model.epochs=1", "model.buckets=99"
        return toy_overrides(OUTPUTS, *own, *small, *self.TASK, *more)

    def any_run(self):
        trained = [run for run in runs_in(OUTPUTS) if run.record["command"] == "train"]
        return self.draw.choice(trained).path

    def train(self):
        model, seed = self.draw.choice(self.MODELS), self.draw.randrange(2)
        synvec.train(*self.job(*f"model={model}".split(), f"seed={seed}"))

    def grid(self):
        synvec.grid(*self.job("model=hinge,svd", f"context.window={self.draw.randint(1, 2)}"))

    def go_on(self):
        start = self.draw.choice(["best:similarity", self.any_run()])
        frozen = self.draw.choice(["true", "false"])
        job = "model=fasttext", f"model.init_from={start}", f"model.freeze={frozen}"
        synvec.train(*self.job(*job, f"corpus.seed={self.draw.randrange(2)}"))

    def score_export(self):
        run_command("export", f"vectors={self.any_run()}", "out=vectors.txt")
        synvec.evaluate("vectors=vectors.txt", *self.TASK, "logger=csv")

    def score_run(self):
        synvec.evaluate(f"vectors={self.any_run()}", *self.TASK, "logger=csv")

    def edit(self):
        text = Path("my_parts.py").read_text().replace("(self.margin", "(1 + self.margin")
        Path("my_parts.py").write_text(text.replace("(1 + ", "(1 + 1 + "))
        sys.modules.pop("my_parts", None)
        self.outdated |= set(OUTPUTS.glob("runs/hinge-*"))

    def rerate(self):
        pairs = [(a, b) for a in WORDS for b in WORDS if a < b]
        Path("pairs.txt").write_text("".join(f"{a} {b} {self.draw.random()}\n" for a, b in pairs))
        self.train()

    def clean(self):
        run_command("clean", "delete=true")


@pytest.mark.parametrize("seed", range(2))
def test_any_sequence_of_commands_keeps_scores_and_commands_right(seed, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "my_parts", raising=False)
    user = User(seed)
    for action in user.draw.choices(User.ACTIONS, k=6) + user.draw.sample(User.ACTIONS, 8):
        getattr(user, action)()
        assert_scores_are_earned("similarity", User.TASK[1])
    outputs, comparison = OUTPUTS.resolve(), Comparison.of([OUTPUTS])
    place = "task=[]", "logger=csv", f"output_dir={outputs}"
    commands = {row.path: [*shlex.split(row.overrides), *place] for row in comparison.rows}
    picks = (pick for answer in comparison.answers for pick in answer.picks if pick.command)
    commands |= {pick.run: shlex.split(pick.command)[2:] for pick in picks}
    outdated = {path.resolve() for path in user.outdated}
    with chdir("../elsewhere"):
        for folder, overrides in commands.items():
            if "evaluate" not in folder and Path(folder) not in outdated:
                assert synvec.train(*overrides).path == outputs.parent / folder
    sys.modules.pop("my_parts", None)
