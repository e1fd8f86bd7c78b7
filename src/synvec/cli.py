"""`synvec COMMAND ...`: each command is a Hydra app."""

import atexit
import io
import logging
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

import hydra
from hydra._internal.utils import get_args_parser
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from synvec.api import config_error, execute
from synvec.config.composing import CONF, Invocation, invoke, search_path
from synvec.config.help import command_help
from synvec.config.multiruns import MultirunPlan
from synvec.config.quoting import keep_as_typed
from synvec.errors import SynvecError, described
from synvec.muting import muted
from synvec.runs import sweep
from synvec.runs.printing import printable

COMMANDS = {
    "train": "train word vectors, and score them",
    "tune": "search for the vectors that are best at a task, within a time budget",
    "evaluate": "score the vectors of a run or a file",
    "combine": "join the vectors of some runs or files, and score the result",
    "runs": "list, filter and rank the runs",
    "compare": "report which vectors are best for each task, and whether the gap is real",
    "plot": "draw a score against a setting or the corpus's size, or a map of words",
    "shift": "rank the words that two groups of documents use differently",
    "axis": "place words between two poles, by group",
    "passages": "print the sentences that show how a word is used",
    "explain": "print the contexts that two words share most",
    "neighbors": "print the nearest neighbours of some words",
    "export": "write vectors in a format that other tools read",
    "order": "put shuffled words in order with a trained WON",
    "contexts": "print a corpus's word-context pairs",
    "parse": "parse raw text into dependency trees",
    "download": "fetch the data sets of some tasks",
    "clean": "free the space of finished runs' checkpoints",
}


def main() -> None:
    command = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if command in COMMANDS:
        try:
            sys.argv[:] = [f"synvec {command}", *keep_as_typed(sys.argv[2:])]
        except SynvecError as error:
            sys.exit(printable(f"error: {error}"))
        sys.exit(_run_app(command))
    if command == "--version":
        print(metadata.version("synvec"))
    elif command in ("-h", "--help"):
        print(_usage())
    else:
        sys.exit(f"error: there is no command {command!r}.\n\n{_usage()}")


def _usage() -> str:
    lines = "\n".join(f"  {name:<10} {summary}" for name, summary in COMMANDS.items())
    return f"usage: synvec COMMAND [-m] [key=value ...]\n\n{lines}\n\nEach has its own --help."


def _run_app(command: str) -> int:
    """Run the command as a Hydra app, and return the exit status."""
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then leaves errors to us
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for words that the locale cannot spell
    arguments = get_args_parser().parse_args()
    if arguments.help:
        print(command_help(command, COMMANDS[command]))
        return 0
    folder = arguments.config_dir and str(Path(arguments.config_dir).absolute())
    stop_signals: list[int] = []
    atexit.register(_end_by, stop_signals)  # now, so that it runs after the libraries' clean-ups
    try:
        plan = MultirunPlan(arguments.config_name or command, arguments.overrides, folder)
        place = sys.argv.index(arguments.overrides[0]) if arguments.overrides else 1
        sys.argv[place:place] = plan.declare_model_keys()  # Hydra wants all overrides together
        hydra.main(str(CONF), command, version_base="1.3")(_Job(command, plan))()
    except BrokenPipeError:  # Hydra's own output, as in `--cfg job | head`
        _discard_output()
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from what was saved.", file=sys.stderr)
        stop_signals.append(signal.SIGINT)
        return 128 + signal.SIGINT
    except SystemExit as stop:
        if type(stop) is not SystemExit:
            print(stop, file=sys.stderr)
        if hasattr(stop, "signal_number"):
            stop_signals.append(stop.signal_number)
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except Exception as error:
        if not sweep.report_multirun():
            _print_error(
                command, error, search_path([folder] if folder else []) + arguments.overrides
            )
        return 1
    return int(sweep.report_multirun())


class _Job:
    """Runs one job. It is a class so that Hydra's launchers can pickle it."""

    def __init__(self, command: str, plan: MultirunPlan) -> None:
        self._command = command
        self._plan = plan

    def __call__(self, config: DictConfig) -> float | None:
        invocation = Invocation.of(HydraConfig.get())
        if invocation.is_one_of_many:
            own = self._plan.own_overrides(invocation.overrides)
            if own != invocation.overrides:
                config, _ = invoke(invocation.config_name, search_path(invocation.folders) + own)
            return self._run_in_sweep(config, self._plan.mark(replace(invocation, overrides=own)))
        try:
            return _objective(execute(self._command, config, invocation), config)
        except BrokenPipeError:  # as in `synvec contexts | head`
            _discard_output()
            return None
        except SynvecError as error:  # Hydra would put a line of its own before ours
            _print_error(self._command, error)
            sys.exit(1)

    def _run_in_sweep(self, config: DictConfig, invocation: Invocation) -> float | None:
        if "trainer" in config and not sys.stderr.isatty():
            config.trainer.enable_progress_bar = False  # in a log, each state of it would stay
        try:
            with muted("synvec.runs", "synvec.tasks", "synvec.jobs.scoring", below=logging.WARNING):
                outcome = execute(self._command, config, invocation)
            objective = _objective(outcome, config)
        except Exception as error:
            _announce(invocation, "failed")
            _print_error(self._command, error)  # Hydra would show only the first, at the end
            sweep.record_outcome(None, described(error))
            raise SynvecError(str(error)) from None
        _announce(invocation, _scores_and_path(outcome, config))
        first_task = next(iter(config.get("task", ())), None)
        sweep.record_outcome(getattr(outcome, "path", None), None, objective, first_task)
        return objective


def _announce(invocation: Invocation, news: str) -> None:
    """Print the job's number, the values that the multirun chose for it, and the `news`."""
    name = " ".join([f"#{HydraConfig.get().job.num}", *invocation.varied])
    print(printable(f"{name}: {news}"), file=sys.stderr, flush=True)


def _scores_and_path(run: Any, config: DictConfig) -> str:
    if not hasattr(run, "scores"):
        return "done"
    scores = [(task, x) for task, x in run.scores.items() if task in config.get("task", ())]
    return ", ".join([*(f"{task} {x:.3f}" for task, x in scores if x is not None), str(run.path)])


def _objective(run: Any, config: DictConfig) -> float | None:
    """Return the figure that a sweeper optimizes."""
    if not config.get("objective"):
        return None
    from synvec.runs.summary import flat_metrics

    metrics = flat_metrics(run)
    if config.objective not in metrics:
        raise SynvecError(f"objective={config.objective} is none of: {', '.join(metrics)}.")
    return metrics[config.objective]


def _print_error(command: str, error: Exception, overrides: Sequence[str] = ()) -> None:
    if isinstance(error, HydraException | OmegaConfBaseException):
        error = config_error(command, error, overrides)
    if not isinstance(error, SynvecError | PermissionError | NotADirectoryError):
        traceback.print_exception(error)
    print(printable(f"error: {described(error)}", keep="\n"), file=sys.stderr, flush=True)


def _discard_output() -> None:
    """Send further output nowhere, or Python's flush at exit would hit the broken pipe again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _end_by(stop_signals: list[int]) -> None:
    """Die by the signal that stopped the job, since W&B's agent takes status 143 for a failure."""
    for number in stop_signals:
        with suppress(OSError):
            sys.stdout.flush()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
