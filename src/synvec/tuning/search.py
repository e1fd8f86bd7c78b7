"""A search from its checks to its winner."""

import time
from contextlib import suppress
from pathlib import Path

from omegaconf import DictConfig

from synvec import migration
from synvec.config.building import target_of
from synvec.config.composing import CONF, Invocation
from synvec.config.quoting import key_of
from synvec.disk.files import writing_to
from synvec.disk.store import digest
from synvec.errors import SynvecError, check_integer, check_number
from synvec.jobs.job import Job, run_of
from synvec.runs.directory import Run
from synvec.runs.finding import find_runs
from synvec.tuning import halving, messages
from synvec.tuning.attempt import Attempt
from synvec.tuning.objective import Objective
from synvec.tuning.space import RECIPE, Setting, Space
from synvec.tuning.study import Study
from synvec.tuning.trials import Command, Trials


class Search:
    """The constructor refuses whatever can be refused before the first trial."""

    def __init__(self, config: DictConfig, invocation: Invocation, started: float) -> None:
        command = Command(invocation)
        self._command, self._plan, self._started = command, _plan(config), started
        self._objective = Objective(config, command.config, set(map(key_of, command.typed)))
        file = CONF / "space.yaml" if config.space is None else Path(str(config.space)).expanduser()
        space = Space.read(file, is_strict=config.space is not None).without(command.typed)
        (space := space.suited(command.config)).check(command.config)
        self._first = first = _first_job(space, command)
        first.read_corpus()
        self._objective.check(first.encoded)
        self._space = space if first.encoded.has_trees else space.without_trees()
        self._folder = self._find_study()
        self._trials = Trials(command, self._objective, first, self._folder.name)

    def run(self) -> Run:
        with writing_to(self._folder):
            self._study = study = Study(self._folder, self._started)
            messages.announce(self._objective, study, self._plan)
            self._starts = self._suitable_recipes() + self._earlier_runs()
            while self._step():
                pass
        if not (ranked := self._ranking()):
            causes = "\n".join(dict.fromkeys(f"  {a.error}" for a in study.attempts()[:5]))
            raise SynvecError(f"No trial gave a score. The first ones ended so:\n{causes}")
        with study.deciding:
            winner = self._crown()
            messages.print_ranking(ranked, winner, study.attempts(), self._objective)
            self._trials.score(run := self._run_of(winner.best), self._objective.on_test, True)
        messages.print_winner(run, study)
        return run

    def _step(self) -> bool:
        """Make one attempt, or wait for those of other processes. False when all is done."""
        study = self._study
        with study.deciding:
            left = self._plan.seconds - study.seconds()
            attempt, is_busy = self._next(left), study.is_busy()
            if attempt is not None:
                study.begin(attempt)
        if attempt is None:
            time.sleep(0.5 * is_busy)
            return is_busy
        most = self._plan.seconds / halving.REDUCTION if attempt.stage == "short" else left
        try:
            self._trials.run(attempt, None if attempt.is_start else min(left, most))
        except BaseException:
            attempt.outcome = "stopped"
            raise
        finally:
            if attempt.outcome == "stopped" and attempt.error and most < left:
                attempt.outcome = "too slow"
            study.end(attempt)
        if attempt.stage == "long" and self._ranking():
            with study.deciding:
                self._crown()
        messages.announce_attempt(attempt, study.seconds())
        return True

    def _next(self, left: float) -> Attempt | None:
        """The starts run whatever the budget, and if none gives a score, the other recipes do."""
        attempts, unfinished = self._study.attempts(), self._study.unfinished()
        if unfinished and (left > 0 or unfinished.is_start):
            return unfinished
        begun = [a.setting for a in attempts if a.is_start]
        has_hope = any(a.is_start and a.outcome in ("running", "scored") for a in attempts)
        for start in self._starts + ([] if has_hope else [*map(self._start, self._space.recipes)]):
            if start.setting not in begun:
                return start
        due = (a for a in halving.promotions(self._plan, attempts) if a.full_seconds < left)
        if promoted := next(due, None):
            return promoted
        if left > 0 and halving.wants_short_trial(self._plan, attempts):
            return self._short_trial(attempts)
        return None

    def _short_trial(self, attempts: list[Attempt]) -> Attempt:
        """Each recipe as it is, and then changes to the one that leads at full length."""
        space, compose, seed = self._space, self._command.config, self._plan.seeds[0]
        tried = [attempt.setting for attempt in attempts]
        if (setting := next((r for r in space.recipes if r not in tried), None)) is not None:
            trial = self._study.draw(space.distributions, space.params(setting, compose), seed)
        else:
            leaders = (each.best.recipe for each in self._ranking() if each.best.seed is not None)
            recipe = next(leaders, " ".join(space.recipes[0]))
            trial = self._study.draw(space.distributions, {RECIPE: recipe}, seed)
            setting = space.setting(trial.params, compose)
        return Attempt(setting, "short", seed, trial.params[RECIPE], number=trial.number)

    def _start(self, recipe: Setting) -> Attempt:
        return Attempt(recipe, "long", self._plan.seeds[0], " ".join(recipe), is_start=True)

    def _suitable_recipes(self) -> list[Attempt]:
        suitable = [r for r in self._space.recipes if r in self._objective.suitable_recipes]
        return [self._start(recipe) for recipe in suitable or self._space.recipes[:1]]

    def _earlier_runs(self) -> list[Attempt]:
        """For each test of the tasks, the best run on this corpus that has what the user fixed."""
        if not any(self._first.runs.glob("*/run.json")):
            return []
        ours, typed = self._first.record, set(map(key_of, self._command.typed))
        typed |= {"model"} if "experiment" in typed else set()
        fixed = {k: x for k, x in ours.columns.items() if k in typed and not k.startswith("corpus")}
        known, best = {a.run for a in self._study.attempts()}, dict[object, tuple[float, str]]()
        for found in find_runs([self._first.runs]):
            columns, name = found.record.columns, found.run.path.name
            is_alike = all(columns.get(key, value) == value for key, value in fixed.items())
            is_alike &= ours.inputs.items() <= found.record.inputs.items()
            for test, result in found.results.items() if is_alike and found.is_candidate else ():
                if test.task in self._objective.tasks and result["score"] is not None:
                    best[test] = max(best.get(test, (-9, "")), (result["score"], name))
        names = sorted({name for _, name in best.values()} - known)
        return [Attempt([name], "long", None, is_start=True, run=name) for name in names]

    def _ranking(self) -> list[halving.Contender]:
        attempts = self._study.attempts()
        return halving.ranking([a for a in attempts if not a.run or self._run_of(a).has_vectors])

    def _crown(self) -> halving.Contender:
        """Mark the leader's run as this search's winner, and no other."""
        winner = halving.winner(self._ranking(), self._beats)
        for run in {a.run: self._run_of(a) for a in self._study.attempts() if a.run}.values():
            has_won = run.path.name == winner.best.run
            if run.has_vectors and run.state.won.get(self._folder.name, False) != has_won:
                with run.lock(wait=True), run.editing() as state:
                    state.won[self._folder.name] = has_won
                self._trials.score(run, self._objective.on_dev)  # which tells W&B
        return winner

    def _beats(self, challenger: halving.Contender, incumbent: halving.Contender) -> bool:
        runs = ([self._run_of(a) for a in each.attempts] for each in (challenger, incumbent))
        return self._objective.gain(*runs).low > 0

    def _run_of(self, attempt: Attempt) -> Run:
        return Run(self._first.runs / str(attempt.run))

    def _find_study(self) -> Path:
        """Named by the first recipe's record, and by what is fixed for trials that heed more."""
        studies, record = self._first.runs.with_name("studies"), self._first.record
        typed = {key_of(o): o for o in self._command.typed if o.startswith(("model.", "context."))}
        idle = sorted(override for key, override in typed.items() if key not in record.settings)
        name = digest(
            [record.identity, record.seed, idle, repr(self._space), self._objective.digest]
        )
        if (folder := studies / f"tune-{name[:10]}").exists():
            return folder
        return migration.adopted_study(studies, self._space.distributions, self._gives) or folder

    def _gives(self, setting: Setting, name: str, score: float) -> bool:
        """Whether this search's command comes to that stored run and score with the setting."""
        with suppress(SynvecError):
            (job := self._command.job(setting)).read_corpus()
            run = run_of(job.record, job.runs)
            return run.path.name == name and self._objective.of(run) == score
        return False


def _plan(config: DictConfig) -> halving.SearchPlan:
    check_number("minutes", config.minutes, positive=True)
    check_integer("finalists", config.finalists)
    check_integer("seeds", config.seeds)
    check_integer("seed", config.seed, 0)
    if config.trials is not None:
        check_integer("trials", config.trials)
    seeds = range(config.seed, config.seed + config.seeds)
    return halving.SearchPlan(60 * config.minutes, config.trials, config.finalists, seeds)


def _first_job(space: Space, command: Command) -> Job:
    """Of the first recipe that suits what was typed. A search space never has raw text parsed."""
    typed = command.config([])
    wants_trees = target_of(typed.context).needs != "words" or typed.corpus.get("form") == "lemma"
    for recipe in space.recipes:
        with suppress(SynvecError):
            if (job := command.job(recipe)).parser is None or wants_trees:
                return job
    return command.job([])
