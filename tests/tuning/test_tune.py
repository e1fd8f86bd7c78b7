import errno
import json
import shlex
import shutil
import signal
import time
from dataclasses import replace
from functools import partial
from itertools import chain, combinations, product
from types import SimpleNamespace

import pytest
import torch
import yaml
from optuna.samplers import GridSampler

import synvec
from synvec.config.composing import invoke
from synvec.corpus.readers.toy import toy_sentences
from synvec.disk.files import writing_to
from synvec.jobs import pipeline
from synvec.models.gbow import GBOW
from synvec.report.comparison import Comparison
from synvec.runs.best import resolve_run
from synvec.tuning.halving import Trial
from synvec.tuning.sampling import ask, grid_of, open_study, split_ranges
from synvec.tuning.search import Search
from synvec.tuning.space import search_space
from synvec.tuning.study import Study
from synvec.tuning.trials import Command
from tests.forking import Forked
from tests.support import REPOSITORY, runs_in, toy_overrides, train, wandb_runs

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


def trials_in(folder):
    (study,) = folder.glob("studies/*")
    return Study(study, time.time()).trials()


def outcomes(folder, rung):
    return [trial.outcome for trial in trials_in(folder) if trial.rung == rung]


def splits(run):
    return sorted(r["protocol"].get("split", "all") for _, r in run.all_results(with_items=False))


@pytest.mark.slow
def test_a_search_selects_on_dev_and_ends_with_the_winner_and_its_command(tmp_path, search, capsys):
    overrides = search(None, "trials=7", "finalists=2", "seeds=2", "logger=wandb")
    winner = synvec.tune(*overrides)
    *_, path, command = capsys.readouterr().out.splitlines()
    trials, runs = trials_in(tmp_path), runs_in(tmp_path)
    (baseline,) = (trial for trial in trials if trial.is_baseline)
    assert (baseline.setting, trials[0].setting) == (
        ["experiment=semantic"],
        ["experiment=syntactic"],
    )
    short = [run for run in runs if run.record["trial"] == "short trial"]
    assert len(short) > 2 and {run.record["settings"]["model.epochs"] for run in short} == {1}
    assert sum(a.seed == 2 for a in trials) == 2 and path.endswith(str(winner.path))
    assert next(a.score for a in trials if a.run == winner.path.name) >= baseline.score
    assert splits(winner) == ["dev", "test"]
    assert all(splits(run) == ["dev"] for run in runs if run.path != winner.path)

    assert resolve_run("best:similarity", tmp_path) == winner.path
    listed = synvec.results(f"output_dir={tmp_path}")
    assert listed["run"][0] == str(winner.path) and list(listed["search"]).count("winner") == 1
    for answer in Comparison.of([tmp_path]).answers:
        best = answer.picks[0]
        assert best.run == str(winner.path) and "winner" in best.reason
        assert synvec.train(*shlex.split(best.command)[2:], "logger=csv").path == winner.path
    (study,) = tmp_path.glob("studies/*")
    assert {logged["group"] for run in runs for logged in wandb_runs(run)} == {study.name}
    logged = [row for part in wandb_runs(winner) for row in part["history"]]
    assert not any("similarity/score" in row for row in logged)
    last = [row for row in logged if "search" in row][-1]
    assert last["search"] == "winner" and {"similarity/dev/score", "similarity/test/score"} < {
        *last
    }

    assert synvec.tune(*overrides).path == winner.path and trials_in(tmp_path) == trials
    assert synvec.train(*shlex.split(command)[2:]).path == winner.path


def test_a_search_with_no_time_gives_the_recipe_that_suits_its_task(tmp_path):
    task = (
        "task=[tagging]",
        f"task.tagging.path={REPOSITORY / 'tests/released/inputs/entities.txt'}",
    )
    winner = synvec.tune(*toy_overrides(tmp_path, *task, "minutes=1e-6"))
    assert winner.record["labels"]["model"] == "syntactic" and len(runs_in(tmp_path)) == 1


def test_a_search_for_whole_texts_names_the_recipe_that_it_leaves_out(tmp_path, caplog):
    rows = [f"the {a} runs,the {b} runs,{len(a + b)}" for a, b in combinations(chain(*KINDS), 2)]
    (tmp_path / "pairs.csv").write_text("\n".join(rows))
    task = "task=[sentence_pairs]", f"task.sentence_pairs.path={tmp_path / 'pairs.csv'}"
    synvec.tune(*toy_overrides(tmp_path, *task, "minutes=0.0001", "model.epochs=1"))
    assert "Add experiment=texts" in caplog.text


def test_only_runs_that_the_search_would_make_take_part(tmp_path, search):
    overrides = search({"recipes": ["model=random"]}, "minutes=1e-6")
    task = [override for override in overrides if override.startswith("task")]
    seeds = [train(tmp_path, *task, "model=random", f"seed={seed}") for seed in (1, 2, 3)]
    unlucky = min(seeds, key=lambda run: run.scores["similarity"])
    better = train(tmp_path, *task, "model=svd")
    assert better.scores["similarity"] > unlucky.scores["similarity"]
    overrides.append(f"seed={unlucky.record['seed']}")
    assert synvec.tune(*overrides).path == unlucky.path and len(runs_in(tmp_path)) == 4

    # An earlier release took such a run in as a baseline, and let it win.
    (folder,) = tmp_path.glob("studies/*")
    study = Study(folder, time.time())
    name = better.path.name
    study.begin(taken_in := Trial([name], "long", None, is_baseline=True, score=1, run=name))
    taken_in.outcome = "scored"
    study.end(taken_in)
    with better.editing() as state:
        state.won[folder.name] = True
    assert synvec.tune(*overrides).path == unlucky.path and better.state.search_role is None


@pytest.mark.parametrize(("role", "kept"), [("short trial", "short trial"), ("trial", None)])
def test_only_a_short_trial_keeps_its_mark_when_the_user_asks_for_it(tmp_path, search, role, kept):
    config, invocation = invoke("train", toy_overrides(tmp_path, "model=random"))
    run = pipeline.train(config, replace(invocation, study="tune-0", trial=role))
    task = [override for override in search(None) if override.startswith("task")]
    assert train(tmp_path, "model=random", *task).path == run.path and run.state.trial == kept


@pytest.mark.filterwarnings("error")
def test_a_grid_has_the_values_that_hydra_gives():
    lines = ["a=range(10,31,10)", "b=range(1,3)", "c=range(0.25,0.8,0.25)", "d=x,2", "e=1"]
    grid = grid_of(lines)
    assert grid == {"a": [10, 20, 30], "b": [1, 2], "c": [0.25, 0.5, 0.75], "d": ["x", 2]}
    study = open_study(None, None, "maximize")
    drawn = [ask(study, split_ranges(lines)[0], partial(GridSampler, grid), 0) for _ in range(36)]
    assert {tuple(trial.params.values()) for trial in drawn} == set(product(*grid.values()))
    with pytest.raises(synvec.SynvecError, match="cannot hold the interval of a"):
        grid_of(["a=int(interval(1,3))"])


def test_a_clear_gain_takes_the_baselines_place(tmp_path, search):
    space = {"recipes": ["model=random", "model=svd"]}
    winner = synvec.tune(*search(space, "trials=1", "seeds=3", "finalists=2"))
    assert winner.record["labels"]["model"] == "svd"
    assert [run.path for run in runs_in(tmp_path) if any(run.record.get("won", {}).values())] == [
        winner.path
    ]


@pytest.mark.parametrize("typed", ["experiment=semantic", "model=won", "model=svd"])
def test_the_default_space_serves_any_model(search, typed):
    command = Command(invoke("tune", search(None, typed))[1])
    space = search_space(None, command.keys, command.config)
    setting = space.setting(space.params([], command.config), command.config)
    assert pipeline.assemble(*command.invoke(setting)).record.model == typed.partition("=")[2]
    assert ("optimizer.lr" in str(setting)) == (typed != "model=won")


def test_another_fixed_key_or_other_initial_vectors_make_another_study(tmp_path, search):
    def study(value, *more):
        (tmp_path / "initial.txt").write_text(f"dog{f' {value}' * 12}\n")
        overrides = search(RATES, f"model.init_from={tmp_path / 'initial.txt'}", *more)
        return Search(*invoke("tune", overrides), time.time())._study_name()

    assert len({study(1.5), study(2.5), study(1.5, "model.x_max=3")}) == 3


def test_all_trials_go_on_from_one_best_run(tmp_path, search):
    overrides = search(RATES, "model.init_from=best:similarity", "trials=1")
    first = train(tmp_path, *(o for o in overrides if o.startswith("task")), "optimizer.lr=1e-9")
    assert synvec.tune(*overrides).path == synvec.tune(*overrides).path
    initial = {run.record["settings"]["model.init_from"] for run in runs_in(tmp_path)}
    assert initial == {None, str(first.path)}


def test_a_trial_without_a_score_has_its_reason_in_the_report(tmp_path, search, monkeypatch):
    def out_of_memory(*_):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr(GBOW, "build", out_of_memory)
    recipes = ["model=svd", "optimizer.lr=500", ["model=ssg", "context=deps"], "model=gbow"]
    recipes.append("corpus.max_words=2")
    assert synvec.tune(*search({"recipes": recipes}, "trials=4")).has_vectors
    assert outcomes(tmp_path, "short") == ["diverged", "refused", "failed", "failed"]
    notes = " ".join(Comparison.of([tmp_path]).notes)
    for reason in ("diverged", "need context=linear", "CUDA out of memory", "cover too little"):
        assert reason in notes


def test_a_full_disk_stops_a_search_that_later_goes_on(tmp_path, search, monkeypatch):
    def full(*_):
        with writing_to(tmp_path):
            raise OSError(errno.ENOSPC, "No space left on device")

    overrides = search({"recipes": ["model=svd", "model=gbow"]}, "trials=1")
    with monkeypatch.context() as patch, pytest.raises(synvec.SynvecError, match="No space"):
        patch.setattr(GBOW, "build", full)
        synvec.tune(*overrides)
    with next(tmp_path.glob("studies/*/journal.log")).open("a") as journal:
        journal.write('{"op_code": 8, "wor')
    synvec.tune(*overrides)
    assert outcomes(tmp_path, "short") == ["scored"]


def test_sentences_in_memory_are_never_parsed(tmp_path, search):
    space = {"recipes": ["context=deps", []], "params": {"context": ["deps", "linear"]}}
    overrides = [o for o in search(space, "trials=2") if not o.startswith(("corpus=", "corpus.s"))]
    sentences = (sentence.words for sentence in toy_sentences(6000, 0))
    assert synvec.tune(*overrides, sentences=sentences).record["labels"]["context"] == "linear"
    assert outcomes(tmp_path, "long")[:2] == ["refused", "scored"]


def test_a_run_that_would_break_the_budget_is_stopped(tmp_path, search, monkeypatch):
    monkeypatch.setattr(Study, "seconds", lambda self: 0)  # so that a slow machine changes nothing
    space = {"recipes": ["model.epochs=4", "model.epochs=400000"]}
    overrides = [o for o in search(space, "trials=1", "minutes=0.03") if "epochs" not in o]
    assert synvec.tune(*overrides).record["settings"]["model.epochs"] == 4
    assert outcomes(tmp_path, "short") == ["too slow"]
    assert sorted(run.state.status for run in runs_in(tmp_path)) == ["finished", "stopped"]


@pytest.mark.slow
def test_a_killed_search_goes_on_and_processes_share_it(tmp_path, search):
    overrides = search(RATES, "trials=6", "model.epochs=16")

    def started(trials):
        tuner = Forked("tune", *overrides, cwd=tmp_path)
        tuner.wait_until(lambda: len(list(tmp_path.glob("runs/*/run.json"))) >= trials)
        return tuner

    started(2).finish(sending=signal.SIGKILL)
    assert outcomes(tmp_path, "short") == ["running"]
    other = started(3)
    winner = synvec.tune(*overrides)
    assert f"The winner is {winner.path}" in other.finish().stdout
    trials = trials_in(tmp_path)
    short = [trial for trial in trials if trial.rung == "short"]
    assert sorted(trial.tries for trial in short) == [1, 1, 1, 1, 1, 2]
    assert {trial.outcome for trial in trials} == {"scored"}


def test_a_search_says_that_it_begins_anew_beside_a_study_of_version_1(tmp_path, search, caplog):
    shutil.copytree(REPOSITORY / "tests/released/cb1b1f1/searched/studies", tmp_path / "studies")
    (old,) = (tmp_path / "studies").iterdir()
    journal = (old / "journal.log").read_bytes()
    for _ in range(2):
        synvec.tune(*search({"recipes": ["model=svd"]}, "minutes=1e-6"))
    assert caplog.text.count(f"begins anew. An earlier release made {old}") == 1
    assert (old / "journal.log").read_bytes() == journal


@pytest.mark.parametrize(("outcome", "is_taken_up"), [("stopped", True), ("running", False)])
def test_only_a_trial_that_keeps_killing_its_process_is_given_up(tmp_path, outcome, is_taken_up):
    study = Study(tmp_path, time.time())
    trial = Trial([], "long", 1)
    for _ in range(3):
        study.begin(trial)
        trial.outcome = outcome
        study._save(trial)
        study._held.release()
        trial = study.unfinished()
    assert (trial is not None) == is_taken_up


def test_a_trial_is_stored_under_the_keys_of_version_2(tmp_path):
    trial = Trial(["model=svd"], "long", 1, "model=svd", is_baseline=True, tries=2, score=0.5)
    study = Study(tmp_path, time.time())
    study.begin(trial)
    trial.outcome = "scored"
    study.end(trial)
    (stored,) = json.loads((tmp_path / "attempts.json").read_text())["attempts"]
    assert stored == {
        "setting": ["model=svd"],
        "stage": "long",
        "seed": 1,
        "recipe": "model=svd",
        "is_start": True,
        "number": 0,
        "starts": 2,
        "outcome": "scored",
        "error": None,
        "score": 0.5,
        "run": None,
        "full_seconds": 0,
    }
    assert Study(tmp_path, time.time()).trials() == [trial]


def test_a_space_has_the_text_by_which_stored_studies_are_named(tmp_path):
    (tmp_path / "space.yaml").write_text("params: {model.dim: [4, 8], model.name: '2_0'}")
    compose = Command(invoke("tune", [])[1]).config
    assert repr(search_space(tmp_path / "space.yaml", set(), compose)) == (
        "Space(recipes=[[]], ranges={'model.dim': CategoricalDistribution(choices=(4, 8))}, "
        "fixed=['model.name=\"2_0\"'], is_strict=True)"
    )


def test_processes_that_work_at_once_spend_the_time_once(tmp_path, monkeypatch):
    clock = SimpleNamespace(time=lambda: now)
    monkeypatch.setattr("synvec.tuning.study.time", clock)
    for start, now in [(0, 10), (5, 12), (100, 103)]:  # noqa: B007
        study = Study(tmp_path, start)
        study.begin(trial := Trial([], "long", 1))
        study.end(trial)
    assert study.seconds() == 15


@pytest.mark.parametrize(
    ("space", "override", "message"),
    [
        ({"params": {"model.windw": "1,2"}}, "seed=1", "key model.windw, which none"),
        ({"params": {"model.windw": 2}}, "seed=1", "key model.windw, which none"),
        ({"params": {"windw": "1,2"}}, "seed=1", "windw"),
        ({"recipes": ["model.windw=2"]}, "seed=1", "Could not override .model.windw"),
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
    compose = Command(invoke("tune", ["model=gbow"])[1]).config
    space = search_space(None, {"model", "context.window"}, compose)
    assert not any("model=" in o or "experiment=" in o for r in space.recipes for o in r)
    assert "context.window" not in space.ranges
    params = space.params([], compose)
    assert params["optimizer.lr"] == compose([]).optimizer.lr
    assert compose(space.setting(params, compose)).model.epochs == "auto"
