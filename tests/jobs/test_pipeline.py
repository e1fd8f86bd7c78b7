import csv
import json
import shutil
import weakref

import numpy as np
import pytest
from filelock import FileLock
from pytorch_lightning import Callback

import synvec
from synvec.config.composing import CONF, invoke
from synvec.errors import SynvecError
from synvec.jobs.gradient_training import with_usable_optimizer
from synvec.models.progress import Mean
from synvec.optim import update_rules
from synvec.tasks.similarity import Similarity
from tests.support import runs_in, text_corpus, train


def written_at(run, *names):
    return [(run.path / name).stat().st_mtime_ns for name in names]


def test_a_run_directory_holds_the_whole_record(tmp_path, similarity):
    run = train(tmp_path, *similarity, "model=gbow", "model.pooling=mean")
    record = json.loads((run.path / "run.json").read_text())
    result = json.loads((run.path / "results" / "similarity.json").read_text())
    assert (record["status"], record["path"]) == ("finished", "fused")
    assert record["settings"]["model.pooling"] == "mean"
    assert record["timings"].keys() == {"prepare", "train", "evaluate"}
    assert {"corpus", "contexts"} <= record["data"].keys() and record["versions"]["torch"]
    assert (result["covered"], result["total"]) == (5, 6) and -1 <= result["score"] <= 1
    assert "${" not in (run.path / "config.yaml").read_text()
    assert run.checkpoint.is_file() and synvec.WordVectors.load(run.path).dim == 12


def test_a_repeated_job_computes_only_what_is_missing(tmp_path, similarity):
    run = train(tmp_path, *similarity)
    kept = "vectors/matrix.npy", "checkpoints/last.ckpt", "results/similarity.json"
    before = written_at(run, *kept)
    again = train(tmp_path, *similarity, "task=[similarity,ws353]", "threads=2")
    assert again.path == run.path and written_at(run, *kept) == before
    assert again.scores.keys() == {"similarity", "ws353"}


def test_another_protocol_sets_the_old_result_aside(tmp_path, similarity):
    run = train(tmp_path, *similarity)
    first = run.results["similarity"]
    second = train(tmp_path, *similarity, "task.similarity.unknown=skip").results["similarity"]
    assert second["protocol_digest"] != first["protocol_digest"]
    assert train(tmp_path, *similarity).results["similarity"] == first


@pytest.mark.parametrize(
    ("model", "ignored", "heeded"),
    [
        ("won", "context=deps representation=bound model.negatives=9", "model.hidden=8"),
        ("gsg", "model.hidden=9 model.x_max=3 context.weighting=harmonic", "context.window=1"),
        ("glove", "model.negatives=9 memory_gb=1 model.subsample=0.1", "seed=0"),
        ("random", "model.epochs=9 context=deps optimizer.lr=1", "corpus.min_count=9"),
        ("gsg context=deps", "context.window=9", "context.collapse_prepositions=false"),
    ],
)
def test_only_settings_that_matter_make_another_run(tmp_path, model, ignored, heeded):
    plain, same, other = (
        train(tmp_path, *f"model={model} {extra}".split()) for extra in ("", ignored, heeded)
    )
    assert plain.path == same.path != other.path


def test_a_corpus_is_known_by_its_content(tmp_path):
    corpus = text_corpus(tmp_path, "a b c\nb c a\n")
    (path,) = tmp_path.glob("corpus-*.txt")
    first = train(tmp_path, *corpus)
    (tmp_path / "moved").mkdir()
    moved = shutil.copy(path, tmp_path / "moved")
    assert train(tmp_path, *corpus, f"corpus.path={moved}").path == first.path
    path.write_text("a b c\nb c d\n")
    assert train(tmp_path, *corpus).path != first.path


def test_one_thread_repeats_exactly_and_seeds_form_a_group(tmp_path):
    a, b, c = (train(tmp_path / name, f"seed={s}") for name, s in zip("abc", "001", strict=True))
    assert np.array_equal(a.vectors.matrix, b.vectors.matrix)
    assert not np.array_equal(a.vectors.matrix, c.vectors.matrix)
    assert a.record["group"] == c.record["group"]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("model.dim=0", "model.dim must be"),
        ("model.epochs=1.5", "model.epochs must be"),
        ("model.negatives=-1", "model.negatives must be"),
        ("model.subsample=often", "model.subsample must be"),
        ("context.window=0", "context.window must be"),
        ("optimizer.lr=0", "optimizer.lr must be"),
        ("model.dim=100000000", "model.dim must be at most"),
        ("seed=18446744073709551616", "seed must be at most"),
        ("model.pretrain=[model=sgns]", "model.pretrain"),
        ("corpus=text corpus.path=x corpus.language=German", "a code such as de"),
        ("model.freeze=true", "model.init_from"),
        ("model.subwords=true model.max_n=2", "model.max_n must be"),
        ("model.subwords=true representation=bound model.export=context", "not words"),
        ("score_every=1", "needs tasks"),
        ("+callbacks.stop.patience=1", r"callbacks.stop._target_"),
        ("+trainer.accumulate_grad_batches=2", "optimizer.batch_size"),
        ("+trainer.callbacks=[{_target_:x.Y}]", r"\+callbacks.NAME"),
        ("+trainer.logger={_target_:x.Y}", "logger=tensorboard"),
        ("logger._target_=nowhere.Logger", "Cannot import"),
        ("threads=0", "threads must be"),
        ("seed=-1", "seed must be"),
        ("checkpoint_seconds=soon", "checkpoint_seconds must be"),
        ("model=glove context.weighting=odd", "flat, harmonic"),
        ("model=ssg context=deps", "need context=linear"),
        ("model=won optimizer=fused", "no fused kernel"),
        ("model=word2vec", "Could not find 'model/word2vec'"),
        ("model.dimension=5", "Could not override 'model.dimension'"),
        ("+model.dimension=5", "dimension"),
        ("trainer.precision=8", "trainer.precision must be"),
        ("trainer.num_nodes=2", "torchrun or srun"),
        ("task=[similarity] task.similarity.path=nowhere.tsv", "nowhere.tsv does not exist"),
        ("corpus=text corpus.path=nowhere.txt", "nowhere.txt"),
    ],
)
def test_a_mistake_is_named_before_any_work(tmp_path, overrides, message):
    with pytest.raises(SynvecError, match=message):
        train(tmp_path, *overrides.split())
    assert not list(tmp_path.glob("*/*"))


def test_a_failing_task_loses_nothing(tmp_path, similarity, monkeypatch):
    def breaks_on_the_users_file(task, *arguments, score=Similarity.score):
        return 1 / 0 if task.path else score(task, *arguments)

    overrides = *text_corpus(tmp_path, "dog fox tiger cat book paper\n"), *similarity
    with monkeypatch.context() as patch, pytest.raises(SynvecError, match=r"similarity \(division"):
        patch.setattr(Similarity, "score", breaks_on_the_users_file)
        train(tmp_path, *overrides, "task=[similarity,ws353]")
    (run,) = runs_in(tmp_path)
    assert run.has_vectors and run.scores.keys() == {"ws353"}
    assert train(tmp_path, *overrides).record["status"] == "finished"


def test_two_processes_never_write_one_run(tmp_path):
    run = train(tmp_path)
    with FileLock(run.path / ".lock"), pytest.raises(SynvecError, match="Another process"):
        train(tmp_path)
    assert run.record["status"] == "finished"


def test_evaluate_makes_a_run_and_can_share_a_vocabulary(tmp_path, similarity):
    big, small = train(tmp_path, *similarity), train(tmp_path, "corpus.max_words=25")
    overrides = f"vectors={big.path}", *similarity, "logger=csv", f"output_dir={tmp_path}"
    alone = synvec.evaluate(*overrides)
    assert alone.path != big.path and alone.scores == big.scores
    shared = synvec.evaluate(*overrides, f"shared_with=[{small.path}]").results["similarity"]
    assert shared["covered"] < shared["metrics"]["own_covered"] == 5


def test_the_logged_loss_is_a_mean_over_its_epoch(tmp_path):
    run = train(tmp_path, "model=glove")
    with (run.path / "history.csv").open() as stream:
        logged = {(int(r["step"]), r["metric"]): float(r["value"]) for r in csv.DictReader(stream)}
    second_epoch = [logged[step, "train/recent_loss"] for step in range(33, 65)]
    assert logged[64, "train/loss"] == pytest.approx(np.mean(second_epoch), rel=0.01)
    assert logged[64, "train/loss"] < logged[32, "train/loss"]


def test_the_mean_loss_stays_exact_after_billions_of_examples(tmp_path):
    class PretendMuchHasRun(Callback):
        def on_train_start(self, trainer, model):
            model.progress._epoch = Mean(total=3.0 * 2**32, count=2.0**32)

    losses = train(tmp_path, callbacks=[PretendMuchHasRun()]).history["train/loss"]
    assert 3 < losses[0] < losses[1] < 3.00001  # a float32 sum would stand still at 3


@pytest.mark.parametrize("lack", ["is not installed", "needs a C compiler"])
def test_a_gpu_without_triton_trains_by_autograd_and_says_so(monkeypatch, caplog, lack):
    monkeypatch.setattr(update_rules, "find_spec", lambda x: None if "installed" in lack else x)
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("CC", raising=False)
    config, _ = with_usable_optimizer(*invoke("train", ["trainer=gpu", "model=glove"]))
    assert config.optimizer.algorithm._target_ == "torch.optim.Adagrad"
    assert (config.optimizer.lr, config.data.batch_size) == (0.05, 128)
    assert f"Triton {lack}" in caplog.text


@pytest.mark.parametrize("preset", sorted(p.stem for p in (CONF / "experiment").glob("[a-z]*")))
def test_each_preset_runs_with_only_its_sizes_changed(tmp_path, preset):
    sizes = ["corpus=toy", "corpus.size=5000", "model.dim=8", "model.hidden=8", "model.epochs=1"]
    run = synvec.train(f"experiment={preset}", *sizes, "task=[]", f"output_dir={tmp_path}")
    assert preset.endswith(run.record["labels"]["model"])
    assert ("<EOS>" in run.vectors.words) == preset.startswith("won")


def test_the_model_is_freed_before_the_vectors_are_scored(tmp_path, monkeypatch):
    models, at_scoring = [], []
    monkeypatch.setattr(
        "synvec.models.gsg.GSG.on_fit_end", lambda model: models.append(weakref.ref(model))
    )
    monkeypatch.setattr(
        "synvec.jobs.scoring.Scoring.score", lambda *_: bool(at_scoring.append(models[0]()))
    )
    train(tmp_path)
    assert at_scoring == [None]
