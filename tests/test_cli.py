import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest

from synvec import cli
from synvec.api import run
from synvec.errors import SynvecError
from synvec.normalize import Normalization
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import Vocabulary
from tests.forking import forked
from tests.support import REPOSITORY, SYNVEC, command, runs_in, text_corpus, toy_overrides, train


@pytest.mark.slow
def test_the_demo_runs_offline_from_a_wheel_in_any_folder(tmp_path, from_a_wheel):
    variables = from_a_wheel.variables | {"SYNVEC_DATA": str(tmp_path / "empty")}
    where = "import synvec.config.composing as config; print(config.CONF)"
    found = command("-c", where, cwd=tmp_path, launcher=[sys.executable], **variables)
    assert found.stdout.startswith(str(from_a_wheel.site))
    done = command("train", cwd=tmp_path, **variables)
    assert done.returncode == 0, done.stderr
    assert "warn" not in done.stderr.lower()
    assert all(part in done.stderr for part in ("tokens/s", "loss", "left", "wandb sync"))
    assert all(part in done.stdout for part in ("simlex", "covered", "neighbours", "Vectors"))
    (demo,) = runs_in(tmp_path / "outputs")
    assert demo.scores.keys() == {"ws353", "simlex", "google"} and demo.scores["ws353"] > 0.25


def test_the_readmes_command_scores_each_relation_of_a_bats_folder(tmp_path, monkeypatch, capsys):
    (line,) = (x for x in (REPOSITORY / "README.md").read_text().split("\n") if "task=[bats]" in x)
    (tmp_path / "my-relations").mkdir()
    (tmp_path / "my-relations" / "plural.txt").write_text("a\tas\nb\tbs\nc\tcs\nd\tdz/ds\n")
    rows = np.c_[np.tile(np.eye(4), (2, 1)), np.repeat([0, 1], 4)]
    words = "a", "b", "c", "d", "as", "bs", "cs", "ds"
    lines = (" ".join([word, *map(str, row)]) for word, row in zip(words, rows, strict=True))
    (tmp_path / "my-vectors.txt").write_text("\n".join(lines))
    monkeypatch.chdir(tmp_path)
    run(*shlex.split(line)[1:])
    printed = capsys.readouterr().out
    assert "4 of 4" in printed and "Scores by relation" in printed
    (scored,) = runs_in(tmp_path / "outputs")
    assert scored.results["bats"]["categories"]["plural"]["score"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", cli.COMMANDS)
def test_each_command_has_help(tmp_path, name):
    done = forked(name, "--help", cwd=tmp_path)
    assert done.returncode == 0 and done.stdout.startswith(f"usage: synvec {name} ")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("trian", "no command 'trian'"),
        ("train model=bert", "Could not find 'model/bert'"),
        ("train model=gsg,gbow", "--multirun"),
        ("train task=[ws353", "synvec train --help"),
        ("neighbors words=[a]", "needs vectors="),
        ("contexts corpus=text corpus.path=nowhere.txt", "nowhere.txt"),
    ],
)
def test_a_mistake_ends_in_a_few_lines(tmp_path, arguments, message):
    done = command(*arguments.split(), cwd=tmp_path)
    assert done.returncode == 1 and done.stderr.startswith("error: ") and message in done.stderr
    assert "Traceback" not in done.stderr and not done.stdout


def test_ctrl_c_during_the_first_imports_is_quiet(tmp_path):
    (tmp_path / "hydra.py").write_text("raise KeyboardInterrupt")
    done = command("train", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (130, "")


def test_a_file_that_a_users_logger_leaves_open_is_written_by_the_exit(tmp_path):
    (tmp_path / "diary.py").write_text(
        "from pytorch_lightning.loggers import CSVLogger\n"
        "class Diary(CSVLogger):\n"
        "    def log_metrics(self, metrics, step=None):\n"
        "        self.cycle = self\n"
        "        self.file = getattr(self, 'file', None) or open('diary.txt', 'w')\n"
        "        self.file.write('logged')\n"
    )
    logger = "logger=csv", "logger._target_=diary.Diary"
    done = command("train", *toy_overrides(tmp_path, *logger), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "logged" in (tmp_path / "diary.txt").read_text()


@pytest.mark.slow
def test_contexts_prints_pairs_and_nothing_else(tmp_path):
    corpus = text_corpus(tmp_path, "Été once b\nété b\n")
    overrides = "corpus.min_count=2", "representation=bound", "context.window=2"
    done = command("contexts", *corpus[:3], *overrides, cwd=tmp_path, PYTHONIOENCODING="ascii")
    assert done.stdout == "été\tb/+2\nb\tété/-2\nété\tb/+1\nb\tété/-1\n"


@pytest.mark.slow
def test_a_word_that_the_terminal_cannot_spell_is_escaped(tmp_path):
    (tmp_path / "v.txt").write_text("tea 1 0\ncafé 1 1\n", "utf-8")
    asked = "neighbors", "vectors=v.txt", "words=[tea]"
    assert (
        command(*asked, cwd=tmp_path, PYTHONIOENCODING="ascii").stdout == "tea: caf\\xe9 (0.71)\n"
    )


@pytest.mark.slow
def test_contexts_ends_quietly_when_its_reader_does(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)  # it hides the broken pipe of one write
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*SYNVEC, "contexts", "corpus=toy"], cwd=tmp_path, **pipes) as process:
        assert b"\t" in process.stdout.readline()
        process.stdout.close()
        assert b"Error" not in process.stderr.read() and process.wait() == 0


@pytest.mark.slow
def test_printing_the_config_ends_quietly_with_no_reader(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*SYNVEC, "train", "--cfg", "job"], cwd=tmp_path, **pipes) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read() and process.wait() == 0


@pytest.mark.parametrize("model", ["gsg", "gbow", "glove"])
def test_printed_contexts_train_as_the_corpus_itself_does(tmp_path, capsys, model):
    bound_deps = "context=deps", "representation=bound"
    toy = "corpus=toy", "corpus.size=6000", "corpus.min_count=2", f"output_dir={tmp_path}"
    run("contexts", *toy, *bound_deps)
    pairs = text_corpus(tmp_path, capsys.readouterr().out)
    direct = train(tmp_path, f"model={model}", *bound_deps)
    from_pairs = train(tmp_path, f"model={model}", *pairs, "context=pairs")
    assert set(direct.vectors.words) >= set(from_pairs.vectors.words) >= {"dog", "the"}
    ours, theirs = (r.record["metrics"]["train/loss"] for r in (from_pairs, direct))
    assert ours == pytest.approx(theirs, rel=0.15)


def test_neighbors_prints_what_it_can_and_names_the_rest(tmp_path, capsys):
    matrix = np.array([[1, 0], [1, 1], [-1, 0]])
    WordVectors(Vocabulary(["true", "[b]", "7"]), matrix, Normalization(True)).save(tmp_path / "v")
    with pytest.raises(SynvecError, match="do not have: zebra"):
        run("neighbors", f"vectors={tmp_path / 'v'}", "words=[true,zebra,7]", "count=1")
    assert capsys.readouterr().out == "true: [b] (0.71)\n7: [b] (-0.71)\n"


@pytest.mark.slow
def test_it_trains_where_numba_can_write_no_cache(tmp_path):
    site = shutil.copytree(REPOSITORY / "src", tmp_path / "src", ignore=lambda *_: ["__pycache__"])
    (tmp_path / "conf").symlink_to(REPOSITORY / "conf")
    for folder in [file.parent for file in site.rglob("__init__.py")]:
        (folder / "__pycache__").touch()  # a file in the way stops even the superuser
    (home := tmp_path / "home").touch()
    variables = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""}
    job = toy_overrides(tmp_path / "outputs", "model=random")
    done = command("train", *job, cwd=tmp_path, PYTHONPATH=str(site), **variables)
    assert done.returncode == 0, done.stderr
