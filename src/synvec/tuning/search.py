"""A search from its checks to its winner."""

import time
from contextlib import suppress
from pathlib import Path

from omegaconf import DictConfig

from synvec.config.building import build
from synvec.config.composing import CONF, output_dir
from synvec.config.quoting import key_of
from synvec.corpus.encoded import EncodedCorpus
from synvec.disk.store import digest
from synvec.errors import SynvecError, check_integer, check_number
from synvec.jobs import assembly
from synvec.jobs.job import Job
from synvec.runs.directory import Run
from synvec.tuning import messages
from synvec.tuning.attempt import Attempt
from synvec.tuning.length import short_share
from synvec.tuning.objective import Objective
from synvec.tuning.schedule import Schedule, SearchPlan, ranking
from synvec.tuning.space import RECIPE, Space
from synvec.tuning.study import Study
from synvec.tuning.trials import Command, Trials

_VARIED_BESIDE = ("model.min_n", "model.max_n", "model.buckets", "model.auto_epochs", "shared_with")


class Search:
    """The constructor refuses whatever can be refused before the first trial."""

    def __init__(self, config: DictConfig, command: Command, started: float) -> None:
        self._command = command
        typed_keys = set(map(key_of, command.typed))
        self._objective = Objective(config, typed_keys)
        file = CONF / "space.yaml" if config.space is None else Path(str(config.space)).expanduser()
        space = Space.read(file).without(typed_keys)
        self._plan = _plan(config, len(space.recipes))
        space.check(command.config)
        assembly.scoring(command.config(self._objective.on_test))
        dev = assembly.scoring(command.config(self._objective.on_dev))
        first = (jobs := _jobs_of_recipes(space, command))[0]
        corpus = _corpus(config, first)
        self._objective.check(dev, corpus)
        self._space = space if corpus.has_trees else space.without_trees()

        measure = {name: dev.tasks[name].fingerprint() for name in self._objective.tasks}
        methods = [job.record.identity for job in jobs]
        typed = sorted(o for o in command.typed if key_of(o).startswith(_VARIED_BESIDE))
        name = digest(
            [
                corpus.digests,
                methods,
                typed,
                config.seed,
                repr(self._space),
                self._objective.names,
                measure,
            ]
        )
        self._study = Study(output_dir(config) / "studies" / f"tune-{name[:10]}", started)
        self._share = self._study.settled("share", short_share(first, corpus, self._plan.seconds))
        self._trials = Trials(command, self._objective, corpus, self._study)

    def run(self) -> Run:
        messages.announce(self._objective, self._study, self._plan, self._share)
        while self._step():
            pass
        attempts = self._study.attempts()
        if not (contenders := ranking(attempts)):
            causes = "\n".join(dict.fromkeys(f"  {attempt.error}" for attempt in attempts[:5]))
            raise SynvecError(f"No trial gave a score. The first ones ended so:\n{causes}")
        messages.print_ranking(contenders, attempts, self._objective)
        with self._study.deciding:
            winner = self._trials.test(contenders[0].best)
        messages.print_winner(winner, contenders[0].best, self._study)
        return winner

    def _step(self) -> bool:
        """Make one attempt, or wait for those of other processes. False when all is done."""
        study = self._study
        with study.deciding:
            schedule = Schedule(self._plan, study.attempts(), study.seconds())
            attempt, is_busy = self._next(schedule), study.is_busy()
            if attempt is not None:
                study.begin(attempt)
        if attempt is None:
            time.sleep(0.5 * is_busy)
            return is_busy
        try:
            self._trials.run(attempt, schedule.time_limit(attempt))
        except BaseException:
            study.let_go()
            raise
        study.end(attempt)
        messages.announce_attempt(attempt, study.seconds())
        return True

    def _next(self, schedule: Schedule) -> Attempt | None:
        if schedule.has_score and schedule.left <= 0:
            return None
        if abandoned := self._study.abandoned():
            return abandoned
        if not schedule.wants_short_trial():
            attempt = schedule.long_run()
            if attempt or not schedule.has_spare_time():
                return attempt
        return self._short_trial(schedule)

    def _short_trial(self, schedule: Schedule) -> Attempt:
        space, compose, seed = self._space, self._command.config, self._plan.seeds[0]
        if (index := len(schedule.short)) < len(space.recipes):
            setting = space.recipes[index]
            trial = self._study.draw(space.distributions, space.params(setting, compose), seed)
        else:
            due = schedule.recipe_due()
            trial = self._study.draw(space.distributions, {RECIPE: due} if due else {}, seed)
            setting = space.setting(trial.params, compose)
        return Attempt(setting, "short", self._share, seed, trial.params[RECIPE], trial.number)


def _plan(config: DictConfig, recipes: int) -> SearchPlan:
    check_number("minutes", config.minutes, positive=True)
    check_integer("finalists", config.finalists)
    check_integer("seeds", config.seeds)
    check_integer("seed", config.seed, 0)
    if config.trials is not None:
        check_integer("trials", config.trials)
    seeds = range(config.seed, config.seed + config.seeds)
    return SearchPlan(60 * config.minutes, config.trials, config.finalists, seeds, recipes)


def _corpus(config: DictConfig, first: Job) -> EncodedCorpus:
    """Raw text is parsed if the user asks for its trees, and never because a search space does."""
    needs = build(config.data).needs
    parser = build(config.parser) if needs == "trees" else None
    return first.corpus.prepare(first.store, needs=needs, parser=parser, threads=first.threads)


def _jobs_of_recipes(space: Space, command: Command) -> list[Job]:
    """Of those that suit what the user typed."""
    jobs = []
    for recipe in space.recipes:
        with suppress(SynvecError):
            jobs.append(command.job(recipe))
    return jobs or [command.job(space.recipes[-1])]
