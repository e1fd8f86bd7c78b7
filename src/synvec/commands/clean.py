"""Free the space of finished runs' checkpoints. Nothing else is ever deleted."""

from contextlib import suppress
from pathlib import Path

from omegaconf import DictConfig

from synvec.config.composing import as_texts
from synvec.errors import SynvecError, check_flag, counted
from synvec.runs.best import resolve_run
from synvec.runs.directory import Run
from synvec.runs.finding import run_folders
from synvec.runs.printing import aligned, printable

_WHAT_IS_LOST = (
    "Vectors, results and prepared data stay. model.init_from=RUN reads a finished run's "
    "checkpoint for its second table, and without it has only the vectors to go on from; "
    "'keep=[RUN,best:TASK]' spares such runs."
)


def run(config: DictConfig) -> list[Path]:
    """Return the checkpoints that were deleted, or would be."""
    check_flag("delete", config.delete)
    runs = list(map(Run, run_folders(as_texts(config.runs))))
    needed = _runs_built_on(runs) | dict.fromkeys(_kept(config), "keep names it")
    sizes = {run: size for run in runs if (size := _megabytes(run)) is not None}
    reasons = {run: _reason_to_keep(run, needed) for run in sizes}
    if not reasons:
        print("There are no checkpoints.")
        return []
    lines = [
        [f"{sizes[run]:.1f}", str(run.checkpoint), f"stays: {reason}" if reason else "goes"]
        for run, reason in reasons.items()
    ]
    print(aligned([["megabytes", "checkpoint", ""], *lines]), _WHAT_IS_LOST, sep="\n\n")
    spare = [run for run, reason in reasons.items() if not reason]
    if config.delete:
        spare = list(filter(_delete, spare))
    total = f"{counted(len(spare), 'checkpoint')}, {sum(sizes[run] for run in spare):,.1f} MB"
    if config.delete:
        print(f"Deleted {total}.")
    else:
        print(f"Nothing was deleted. Add delete=true to delete {total}.")
    return [run.checkpoint for run in spare]


def _kept(config: DictConfig) -> list[str]:
    paths = [resolve_run(text, config.output_dir) for text in as_texts(config.keep)]
    if unknown := [str(path) for path in paths if not (path / "run.json").is_file()]:
        raise SynvecError(f"keep must name runs, and {unknown[0]} is none.")
    return [path.resolve().name for path in paths]


def _runs_built_on(runs: list[Run]) -> dict[str, str]:
    """Name the runs that others build on. A folder's name stays when `output_dir` is moved."""
    needed = {}
    for run in runs:
        with suppress(SynvecError):
            record, _ = run.read()
            for key in record.starts:
                needed[Path(str(record.settings[key])).name] = f"{run.path.name} starts from it"
    return needed


def _reason_to_keep(run: Run, needed: dict[str, str]) -> str | None:
    try:
        use = run.state.checkpoint_use
    except SynvecError:
        return "its run.json cannot be read"
    if not run.has_vectors:
        return "training goes on from it"
    return use or needed.get(run.path.resolve().name)


def _delete(run: Run) -> bool:
    try:
        with run.lock(wait=False):
            run.checkpoint.unlink()
    except FileNotFoundError:  # another `clean` was first
        return False
    except SynvecError as error:
        print(printable(f"{run.checkpoint} stays. {error}"))
        return False
    return True


def _megabytes(run: Run) -> float | None:
    with suppress(FileNotFoundError):
        return run.checkpoint.stat().st_size / 1e6
    return None
