"""A search, from its checks to its winner."""

import time
from contextlib import suppress

from omegaconf import DictConfig

from synvec.config.building import target_of
from synvec.config.composing import Invocation
from synvec.config.quoting import each_key_once, key_of
from synvec.disk.files import writing_to
from synvec.disk.store import digest
from synvec.errors import SynvecError, check_integer, check_number
from synvec.jobs import pipeline
from synvec.jobs.job import Job
from synvec.runs.directory import Run
from synvec.tuning import halving, messages
from synvec.tuning.halving import Contender, SearchPlan, Trial
from synvec.tuning.objective import Objective
from synvec.tuning.space import RECIPE, Setting, Space, search_space
from synvec.tuning.study import Study
from synvec.tuning.trials import Command, TrialRunner


class Search:
    """The constructor refuses whatever can be refused before the first trial."""

    def __init__(self, config: DictConfig, invocation: Invocation, started: float) -> None:
        command = Command(invocation)
        self._started = started
        self._command = command
        self._plan = _plan(config)
        self._objective = Objective(config, command.config, command.keys)
        space = search_space(config.space, command.keys, command.config)
        if config.space is None and not command.keys & {"model", "experiment"}:
            messages.suggest_recipes(self._objective, space.recipes)
        first = _first_job(space, command)
        first.read_corpus()
        self._objective.check(first)
        self._first = first
        self._space = space if first.encoded.has_trees else space.without_trees()
        self._folder = first.runs.with_name("studies") / self._study_name()
        self._runner = TrialRunner(command, self._objective, first, self._folder.name)

    def run(self) -> Run:
        """Run trials until the budget or the space is used up, and return the winner."""
        with writing_to(self._folder):
            study = Study(self._folder, self._started)
            self._study = study
            messages.announce_search(self._objective, study, self._plan)
            while self._step():
                pass
        ranked = self._ranking()
        if not ranked:
            causes = "\n".join(dict.fromkeys(f"  {trial.error}" for trial in study.trials()[:5]))
            raise SynvecError(f"No trial gave a score. The first ones ended so:\n{causes}")
        with study.lock:
            winner = self._choose_winner(ranked)
            messages.print_ranking(ranked, winner, study.trials(), self._objective)
            run = self._runner.run_of(winner.best)
            self._runner.test(run)
        messages.print_winner(run, study)
        return run

    def _step(self) -> bool:
        """Run one trial, or wait for those of other processes. Return False when all is done."""
        study = self._study
        with study.lock:
            left = self._plan.seconds - study.seconds()
            trial = self._next_trial(left)
            if trial:
                study.begin(trial)
            elif not study.is_busy():
                return False
        if not trial:
            time.sleep(0.5)
            return True
        limit = min(left, self._plan.seconds / halving.REDUCTION) if trial.rung == "short" else left
        try:
            self._runner.run(trial, None if trial.is_baseline else limit)
            if trial.outcome == "stopped" and limit < left:
                trial.outcome = "too slow"
        except BaseException:
            trial.outcome = "stopped"
            raise
        finally:
            study.end(trial)
        with study.lock:
            if trial.rung == "long" and (ranked := self._ranking()):
                self._choose_winner(ranked)
        messages.announce_trial(trial, study.seconds())
        return True

    def _next_trial(self, left: float) -> Trial | None:
        """Choose the next trial, with `left` seconds to go. Baselines run whatever the budget."""
        trials = self._study.trials()
        unfinished = self._study.unfinished()
        if unfinished and (left > 0 or unfinished.is_baseline):
            return unfinished
        begun = [trial for trial in trials if trial.is_baseline]
        recipes = self._space.recipes
        baselines = [r for r in recipes if r in self._objective.suitable_recipes] or recipes[:1]
        if not any(trial.outcome in ("running", "scored") for trial in begun):
            baselines += recipes  # so that some run has a score
        for recipe in baselines:
            if all(recipe != trial.setting for trial in begun):
                return Trial(
                    recipe, "long", self._plan.seeds[0], " ".join(recipe), is_baseline=True
                )
        for promoted in halving.promotions(self._plan, trials):
            if promoted.full_seconds < left:
                return promoted
        if left > 0 and halving.wants_short_trial(self._plan, trials):
            return self._short_trial([trial.setting for trial in trials])
        return None

    def _short_trial(self, tried: list[Setting]) -> Trial:
        """Take a recipe that has not been tried, or else draw a change to the leading one."""
        space = self._space
        seed = self._plan.seeds[0]
        if untried := [recipe for recipe in space.recipes if recipe not in tried]:
            setting = untried[0]
            params = space.params(setting, self._command.config)
            drawn = self._study.draw(space.distributions, params, seed)
        else:
            leaders = (each.best.recipe for each in self._ranking())
            recipe = next(leaders, " ".join(space.recipes[0]))
            drawn = self._study.draw(space.distributions, {RECIPE: recipe}, seed)
            setting = space.setting(drawn.params, self._command.config)
        return Trial(setting, "short", seed, drawn.params[RECIPE], number=drawn.number)

    def _ranking(self) -> list[Contender]:
        """Rank the settings at full length, without the runs that have been deleted since."""
        trials = self._study.trials()
        return halving.ranking(
            [t for t in trials if not t.run or self._runner.run_of(t).has_vectors]
        )

    def _choose_winner(self, ranked: list[Contender]) -> Contender:
        """Choose the winner so far, and mark its best run, and no other, as having won."""
        winner = halving.winner(ranked, self._beats)
        for name in self._study.run_names():
            run = Run(self._first.runs / name)
            has_won = name == winner.best.run
            if run.has_vectors and run.state.won.get(self._folder.name, False) != has_won:
                with run.lock(wait=True), run.editing() as state:
                    state.won[self._folder.name] = has_won
                self._runner.score(run)  # which tells W&B
        return winner

    def _beats(self, challenger: Contender, baseline: Contender) -> bool:
        runs = (list(map(self._runner.run_of, each.trials)) for each in (challenger, baseline))
        return self._objective.gain(*runs).low > 0

    def _study_name(self) -> str:
        """Return a digest of all that makes two commands the same search."""
        record = self._first.record
        # The first job ignores these typed keys, but another model's trial may not.
        ignored = sorted(
            override
            for override in each_key_once(self._command.typed)
            if override.startswith(("model.", "context."))
            and key_of(override) not in record.settings
        )
        parts = [record.identity, record.seed, ignored, repr(self._space), self._objective.digest]
        return f"tune-{digest(parts)[:10]}"


def _plan(config: DictConfig) -> SearchPlan:
    check_number("minutes", config.minutes, positive=True)
    check_integer("finalists", config.finalists)
    check_integer("seeds", config.seeds)
    if config.trials is not None:
        check_integer("trials", config.trials)
    seeds = range(config.seed, config.seed + config.seeds)
    return SearchPlan(60 * config.minutes, config.trials, config.finalists, seeds)


def _first_job(space: Space, command: Command) -> Job:
    """Assemble the first recipe that suits the typed keys, and parses raw text only if they do."""
    typed = command.config([])
    wants_trees = target_of(typed.context).needs != "words" or typed.corpus.get("form") == "lemma"
    for recipe in space.recipes:
        with suppress(SynvecError):
            job = pipeline.assemble(*command.invoke(recipe))
            if job.parser is None or wants_trees:
                return job
    return pipeline.assemble(*command.invoke([]))
