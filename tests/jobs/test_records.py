"""Each score stands under the run that earned it, and each input that matters makes a new run."""

import os
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from pytorch_lightning import Callback
from pytorch_lightning.callbacks import Timer

import synvec
from synvec.api import run as run_command
from synvec.errors import SynvecError
from synvec.runs.best import resolve_run
from synvec.training.checkpoints import Stopped
from tests.forking import forked
from tests.support import REPOSITORY, assembled, runs_in, text_corpus, toy_overrides, train

TEXT = "the dog saw a fox .\nthe owl often saw a horse in oslo .\n" * 30


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def evaluate(vectors, *overrides):
    return synvec.evaluate(f"vectors={vectors}", "logger=csv", *overrides)


def listed(task="similarity"):
    return synvec.results().set_index("run")[task].dropna().to_dict()


def test_frozen_runs_that_share_most_rows_keep_their_own_scores(tmp_path):
    rows = np.random.default_rng(0).normal(size=(700, 12))
    words = [*TEXT.split()[:4], *(f"w{n}" for n in range(696))]
    Path("start.txt").write_text(
        "".join(f"{w} {' '.join(map(str, x))}\n" for w, x in zip(words, rows, strict=True))
    )
    Path("pairs.txt").write_text(
        "fox owl 1\nfox horse 2\nowl horse 3\nin fox 4\nin owl 5\nin dog 6"
    )
    job = *text_corpus(tmp_path, TEXT), "model.init_from=start.txt", "model.freeze=true"
    runs = [train("outputs", *job, f"seed={seed}", "model.epochs=1") for seed in (1, 2, 3)]
    task = "task=[similarity]", "task.similarity.path=pairs.txt"
    scores = {str(run.path): evaluate(run.path, *task).scores["similarity"] for run in runs}
    assert listed() == scores and len(set(scores.values())) > 1


def test_an_export_without_the_runs_subwords_has_a_row_of_its_own(similarity):
    Path("pairs.txt").write_text(Path("pairs.txt").read_text().replace("zzz", "horsey"))
    run = train("outputs", "model=fasttext")
    run_command("export", f"vectors={run.path}", "out=plain.txt")
    of_file = evaluate("plain.txt", *similarity)
    assert listed() == {str(of_file.path): of_file.scores["similarity"]}


def test_timers_of_different_lengths_make_different_runs():
    short, long, again = (
        train("outputs", callbacks=[Timer(timedelta(milliseconds=n))]) for n in (1, 10**7, 10**7)
    )
    assert short.path != long.path == again.path
    assert "cut_short" in short.record and "cut_short" not in long.record


@pytest.mark.slow
def test_edited_classes_make_new_runs_counts_and_results(tmp_path):
    shutil.copytree(REPOSITORY / "tests" / "released" / "example", tmp_path, dirs_exist_ok=True)
    job = toy_overrides("outputs", "context=previous", "representation=bound", "model=hinge")

    def trained_after(old, new):
        Path("my_parts.py").write_text(Path("my_parts.py").read_text().replace(old, new))
        variables = {"PYTHONPATH": ".", "PYTHONDONTWRITEBYTECODE": "1"}
        done = forked("train", "-cd", "conf", *job, "task=[odd]", cwd=tmp_path, **variables)
        assert done.returncode == 0, done.stderr
        results = list(Path("outputs").glob("runs/*/results/**/odd*.json"))
        return len(runs_in(Path("outputs"))), len([*Path().glob("*/*/contexts-*")]), len(results)

    assert trained_after("", "") == (1, 1, 1)
    assert trained_after(".relu().sum()", ".relu().square().sum()") == (2, 2, 2)
    assert trained_after("np.zeros(len(places)", "np.ones(len(places)") == (3, 3, 3)
    assert trained_after(".argmin() ==", ".argmax() + 0 ==") == (4, 4, 4)
    assert synvec.results()["model.class"].nunique() == 4


@pytest.mark.parametrize("rescored", [1, 2])
def test_best_goes_by_a_tasks_current_file(similarity, rescored):
    runs = [train("outputs", *similarity, f"model={model}") for model in ("gsg", "random")]
    runs.sort(key=lambda run: run.scores["similarity"])
    assert resolve_run("best:similarity", "outputs") == runs[1].path
    rows = map(str.split, Path("pairs.txt").read_text().splitlines())
    Path("pairs.txt").write_text("".join(f"{a} {b} -{rating}\n" for a, b, rating in rows))
    for run in runs[:rescored]:
        train("outputs", *similarity, f"model={run.record['labels']['model']}")
    assert resolve_run("best:similarity", "outputs") == runs[0].path


def test_a_start_from_best_stays_the_run_that_it_first_meant(similarity):
    first = train("outputs", *similarity, "model.epochs=1")
    job = *similarity, "model.init_from=best:similarity"
    later = [train("outputs", *job, f"seed={seed}") for seed in (1, 2)]
    for run in (*later, better := train("outputs", *similarity, "seed=9")):
        file = run.path / "results" / "similarity.json"
        file.write_text(file.read_text().replace('"score": ', '"score": 2, "was": ', 1))
    assert train("outputs", *job, "seed=1").path == later[0].path
    for run in later:
        assert run.record["settings"]["model.init_from"] == str(first.path.absolute())
        assert "best:" not in " ".join(run.record["overrides"])
    assert train("outputs", *job, "seed=3").record["settings"]["model.init_from"] == str(
        better.path.absolute()
    )
    run_command("clean", "delete=true")
    assert first.checkpoint.exists() and not later[0].checkpoint.exists()


def test_a_renamed_corpus_is_the_same_run_with_a_new_path(tmp_path):
    Path("draft.txt").write_text(TEXT)
    first = train("outputs", "corpus=text", "corpus.path=draft.txt")
    Path("draft.txt").rename("final.txt")
    assert train("outputs", "corpus=text", "corpus.path=final.txt").path == first.path
    assert first.record["settings"]["corpus.path"] == str(tmp_path / "final.txt")


def test_another_version_of_the_tokenizer_reads_the_text_again(monkeypatch):
    Path("prose.txt").write_text(TEXT)
    job = "corpus=text", "corpus.path=prose.txt"
    before = assembled("outputs", *job)
    monkeypatch.setattr("synvec.corpus.tokenize.version.version", lambda library: "99")
    after = assembled("outputs", *job)
    assert before.record.identity != after.record.identity
    assert len(list(Path("outputs/prepared").glob("transcript-*"))) == 2


def test_execution_is_recorded_and_makes_no_new_run():
    run = train("outputs", "optimizer.in_flight=3")
    assert train("outputs", "optimizer.private_rows=8", "threads=2").path == run.path
    assert {"optimizer.in_flight": 3, "threads": 1}.items() <= run.record["execution"].items()


def test_a_users_task_can_name_the_best_run(similarity, monkeypatch):
    Path("agreeing.py").write_text(
        "from synvec.extend import Reference, Scores, Task\n"
        "class Agreement(Task):\n"
        "    metric = 'agreement'\n"
        "    def __init__(self, other: Reference, **keys):\n"
        "        super().__init__(**keys); self.other = other\n"
        "    def read(self, path): return [path.name]\n"
        "    def contents(self): return [self.other.digest]\n"
        "    def protocol(self): return {}\n"
        "    def coverage(self, vectors): return 1, 1\n"
        "    def score(self, vectors, accelerator):\n"
        "        return Scores(score=float((vectors.matrix == self.other.vectors.matrix).mean()))\n"
    )
    monkeypatch.setattr(sys, "path", list(sys.path))
    run = train("outputs", *similarity)
    node = "+task.own={_target_:agreeing.Agreement,path:best:similarity,other:best:similarity}"
    result = evaluate(run.path, "task=[]", node, "import_path=[.]").results["own"]
    assert (result["score"], result["notes"]) == (1, [run.path.name])


class Counting(Callback):
    def __init__(self, total):
        self.total = total

    def on_train_batch_end(self, trainer, *_):
        self.total = self.total + 1
        if trainer.global_step == 5:
            os.kill(os.getpid(), signal.SIGTERM)

    def state_dict(self):
        return {"total": self.total}

    def load_state_dict(self, state):
        self.total = state["total"]


def test_a_callback_with_a_numpy_number_resumes():
    with pytest.raises(Stopped):
        train("outputs", callbacks=[Counting(np.float32(0))])
    train("outputs", callbacks=[resumed := Counting(np.float32(0))])
    assert resumed.total == 64 and len(runs_in(Path("outputs"))) == 1


def test_a_state_that_could_not_be_read_is_named_at_the_first_save():
    with pytest.raises(SynvecError, match="callback Counting"):
        train("outputs", callbacks=[Counting(np.zeros(2))])


@pytest.mark.parametrize(
    "file", ["vectors/matrix.npy", "vectors/new.txt", "run.json", "checkpoints/last.ckpt"]
)
def test_no_export_overwrites_a_run(file):
    run, other = train("outputs"), train("outputs", "model=random")
    with pytest.raises(SynvecError, match="would damage"):
        run_command("export", f"vectors={other.path}", f"out={run.path / file}")
    run_command("export", f"vectors={run.path}", f"out={run.path / 'vectors.txt'}")
    assert len(run.vectors) == len(synvec.WordVectors.load(run.path / "vectors.txt"))


@pytest.mark.slow
@pytest.mark.parametrize("command", ["export vectors={} out=v.txt", "clean delete=true"])
def test_commands_that_meet_all_end_well(tmp_path, command):
    runs = [train("outputs", f"seed={seed}", "model.epochs=1") for seed in range(4)]
    arguments = command.format(runs[0].path).split()
    with ThreadPoolExecutor(3) as pool:
        ended = list(pool.map(lambda _: forked(*arguments, cwd=tmp_path), range(3)))
    assert [done.returncode for done in ended] == [0, 0, 0], [done.stderr for done in ended]


def test_the_next_command_clears_what_a_killed_one_left():
    train("outputs", "model=svd")
    left = [Path("outputs", name, ".any.0123abcd.partial") for name in ("prepared", "sentences")]
    for folder in left:
        (folder / "half").mkdir(parents=True)
    train("outputs", "model=svd")
    assert not any(folder.exists() for folder in left)


@pytest.mark.slow
def test_a_files_name_stays_text(tmp_path):
    name = "${x}\x1b[2J.txt"
    Path(name).write_text(TEXT + "${seed} fox\n")
    corpus = "corpus=text", f"corpus.path={name}", "corpus.tokenizer=whitespace"
    job = toy_overrides(
        "outputs", *corpus, "corpus.min_count=1", "trainer=ddp_cpu", "model.epochs=1"
    )
    done = forked("train", *job, cwd=tmp_path)
    assert done.returncode == 0 and "${x}\\x1b[2J.txt" in done.stderr, done.stderr
    (run,) = runs_in(Path("outputs"))
    done = forked("neighbors", f"vectors={run.path}", "words=[${seed},\x1b]", cwd=tmp_path)
    assert done.stdout.startswith("${seed}: ") and "\x1b" not in done.stderr
