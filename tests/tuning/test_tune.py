import shlex
import signal
import time
from itertools import combinations
from types import SimpleNamespace

import pytest
import yaml

import synvec
from synvec.config.composing import CONF, invoke
from synvec.corpus.readers.toy import toy_sentences
from synvec.tuning.attempt import Attempt
from synvec.tuning.length import Length
from synvec.tuning.space import Space
from synvec.tuning.study import Study
from synvec.tuning.trials import Command
from tests.forking import Forked
from tests.support import runs_in, toy_overrides, wandb_runs

KINDS = [["dog", "fox", "horse", "owl"], ["quickly", "often"], ["oslo", "quito"], ["rice", "apple"]]
RATES = {"params": {"optimizer.lr": "tag(log, interval(0.01, 0.1))"}}


@pytest.fixture
def search(tmp_path):
    """The overrides of a small search, in this space or else the default one."""
    words = [(word, kind) for kind, group in enumerate(KINDS) for word in group]
    rows = [f"{a} {b} {int(i == j)}" for (a, i), (b, j) in combinations(words, 2)]
    (tmp_path / "pairs.txt").write_text("\n".join(rows))

    def overrides(space, *more):
        own = ["task=[similarity]", f"task.similarity.path={tmp_path / 'pairs.txt'}"]
        own += ["trials=3", "finalists=1", "seeds=1", "model.epochs=4"]
        if space is not None:
            (tmp_path / "space.yaml").write_text(yaml.safe_dump(space))
            own.append(f"space={tmp_path / 'space.yaml'}")
        return toy_overrides(tmp_path, *own, *more)

    return overrides


def attempts_in(folder):
    (study,) = folder.glob("studies/*")
    return Study(study, time.time()).attempts()


def splits(run):
    return sorted(result["protocol"]["split"] for _, result in run.all_results(with_items=False))


def test_a_search_selects_on_dev_and_ends_with_the_winner_and_its_command(tmp_path, search, capsys):
    overrides = search(None, "trials=7", "finalists=2", "seeds=2", "logger=wandb")
    winner = synvec.tune(*overrides)
    *_, path, command = capsys.readouterr().out.splitlines()
    attempts, runs = attempts_in(tmp_path), runs_in(tmp_path)
    assert [a.setting for a in attempts[:2]] == [["experiment=semantic"], ["experiment=syntactic"]]
    short = [
        synvec.Run(tmp_path / "runs" / a.run) for a in attempts if a.stage == "short" and a.run
    ]
    assert {run.record["settings"]["model.epochs"] for run in short} == {1}

    long = [a for a in attempts if a.stage == "long"]
    assert sorted(a.seed for a in long) == [1, 1, 2, 2]
    best = max(long, key=lambda a: (sum(b.score for b in long if b.setting == a.setting), a.score))
    assert winner.path.name == best.run and path.endswith(str(winner.path))
    assert splits(winner) == ["dev", "test"]
    assert all(splits(run) == ["dev"] for run in runs if run.path != winner.path)
    (study,) = tmp_path.glob("studies/*")
    assert {logged["group"] for run in runs for logged in wandb_runs(run)} == {study.name}

    assert synvec.tune(*overrides).path == winner.path and attempts_in(tmp_path) == attempts
    assert synvec.train(*shlex.split(command)[2:]).path == winner.path


def test_divergence_and_settings_that_do_not_suit_are_results(tmp_path, search):
    recipes = ["optimizer.lr=500", ["model=ssg", "context=deps"], "model=svd", "model=gbow"]
    space = {"recipes": recipes, "params": {"model.power": [0, 1], "model": ["svd", "glove"]}}
    assert synvec.tune(*search(space, "trials=7")).has_vectors
    attempts = attempts_in(tmp_path)
    assert [a.outcome for a in attempts[:4]] == ["diverged", "refused", "scored", "scored"]
    for attempt in attempts[4:7]:
        assert any("model.power" in o for o in attempt.setting) == ("model=svd" in attempt.setting)


def test_sentences_in_memory_are_never_parsed(tmp_path, search):
    space = {"recipes": ["context=deps", []], "params": {"context": ["deps", "linear"]}}
    overrides = [o for o in search(space, "trials=4") if not o.startswith(("corpus=", "corpus.s"))]
    sentences = (sentence.words for sentence in toy_sentences(6000, 0))
    assert synvec.tune(*overrides, sentences=sentences).record["labels"]["context"] == "linear"
    assert [a.outcome for a in attempts_in(tmp_path)] == ["refused"] + ["scored"] * 4


def test_a_run_that_would_break_the_budget_is_stopped(tmp_path, search, monkeypatch):
    monkeypatch.setattr("synvec.tuning.schedule._TRIAL_SECONDS", 0.5)
    monkeypatch.setattr("synvec.tuning.schedule._TRIAL_PART", 0)
    space = {"recipes": ["model.epochs=4", "model.epochs=400000"]}
    overrides = [o for o in search(space, "trials=2", "minutes=1e6") if "epochs" not in o]
    assert synvec.tune(*overrides).record["settings"]["model.epochs"] == 4
    assert [a.outcome for a in attempts_in(tmp_path)] == ["scored", "too slow", "scored"]
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)


def test_a_killed_search_goes_on_and_processes_share_it(tmp_path, search):
    overrides = search(RATES, "trials=6", "model.epochs=16")

    def started(trials):
        tuner = Forked("tune", *overrides, cwd=tmp_path)
        tuner.wait_until(lambda: len(list(tmp_path.glob("runs/*/run.json"))) >= trials)
        return tuner

    started(2).finish(sending=signal.SIGKILL)
    assert attempts_in(tmp_path)[-1].outcome == "running"
    other = started(3)
    winner = synvec.tune(*overrides)
    assert f"The winner is {winner.path}" in other.finish().stdout
    attempts = attempts_in(tmp_path)
    short = [attempt for attempt in attempts if attempt.stage == "short"]
    assert sorted(attempt.starts for attempt in short) == [1, 1, 1, 1, 1, 2]
    assert {attempt.outcome for attempt in attempts} == {"scored"}


def test_processes_that_work_at_once_spend_the_time_once(tmp_path, monkeypatch):
    clock = SimpleNamespace(time=lambda: now)
    monkeypatch.setattr("synvec.tuning.study.time", clock)
    for start, now in [(0, 10), (5, 12), (100, 103)]:  # noqa: B007
        study = Study(tmp_path, start)
        study.begin(attempt := Attempt([], "long", 1, 1))
        study.end(attempt)
    assert study.seconds() == 15


@pytest.mark.parametrize(
    ("space", "override", "message"),
    [
        ({"params": {"model.windw": "1,2"}}, "seed=1", "key model.windw, which none"),
        ({"params": {"model.windw": 2}}, "seed=1", "key model.windw, which none"),
        ({"params": {"windw": "1,2"}}, "seed=1", "windw"),
        ({"recipes": ["model.windw=2"]}, "seed=1", "no key model.windw"),
        ({"params": {"model": "gsg,gbwo"}}, "seed=1", "gbwo"),
        ({"params": {"task.similarity.unknown": "skip,wrong"}}, "seed=1", "cannot hold task"),
        ({"params": {"optimizer.lr": "tag(log, interval(0, 1))"}}, "seed=1", "no range to search"),
        ({"params": {"optimizer.lr": "interval(0,"}}, "seed=1", "Cannot read the search space"),
        ({"params": {"optimizer": {"lr": "1,2"}}}, "seed=1", "dotted keys"),
        ({"optimizer.lr": "1,2"}, "seed=1", "must hold `recipes`, `params` or both"),
        (RATES, "space=missing.yaml", "Cannot read the search space"),
        (RATES, "objective=men/score", "No task gives objective=men/score"),
        (RATES, "objective=similarity/scor", "Choose one of similarity/score"),
        (RATES, "minutes=0", "minutes must be"),
        (RATES, "model.dim=0", "model.dim must be"),
    ],
)
def test_bad_input_is_refused_before_the_first_trial(tmp_path, search, space, override, message):
    with pytest.raises(synvec.SynvecError, match=message):
        synvec.tune(*search(space, override))
    assert not runs_in(tmp_path) and not (tmp_path / "studies").exists()


def test_a_search_with_no_score_names_the_cause(search):
    with pytest.raises(synvec.SynvecError, match=r"No trial gave a score(?s:.*)diverged"):
        synvec.tune(*search({"recipes": ["optimizer.lr=500"]}, "trials=1"))


def test_what_the_user_types_is_held_fixed_and_the_rest_of_the_default_space_draws():
    space = Space.read(CONF / "space.yaml").without({"model", "context.window"})
    assert not any("model=" in o or "experiment=" in o for r in space.recipes for o in r)
    assert "context.window" not in space.ranges
    compose = Command(invoke("tune", ["model=gbow"])[1]).config
    params = space.params([], compose)
    assert params["optimizer.lr"] == compose([]).optimizer.lr
    assert compose(space.setting(params, compose)).model.epochs == "auto"


def test_an_estimate_does_not_multiply_the_time_of_compiling():
    clock = [10 + step / 10 for step in range(1, 21)]  # ten seconds, and then two of training
    timings = {"prepare": 1, "train": 12, "evaluate": 3}
    assert Length([], 1 / 4, 1 / 2).full_seconds(timings, clock) == pytest.approx(2 + 10 + 16 + 3)
    assert Length([], 1, 1 / 2).full_seconds(timings, []) == 2 + 24 + 3
