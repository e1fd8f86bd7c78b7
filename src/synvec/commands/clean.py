"""Free the space of finished runs' checkpoints. Nothing else is ever deleted."""

from pathlib import Path

from omegaconf import DictConfig

from synvec.config.composing import as_texts
from synvec.errors import SynvecError, check_flag, counted
from synvec.runs.directory import Run
from synvec.runs.finding import run_folders
from synvec.runs.listing import resolve_run
from synvec.runs.printing import aligned, printable
from synvec.runs.typed import read_config

_PRICE = (
    "Vectors, results and prepared data stay. model.init_from=RUN reads a finished run's "
    "checkpoint for its second table, and without it has only the vectors to go on from; "
    "'keep=[RUN,best:TASK]' spares such runs."
)


def run(config: DictConfig) -> list[Path]:
    """Returns the checkpoints that it deleted, or would delete."""
    check_flag("delete", config.delete)
    runs = [
        Run(folder) for folder in run_folders(Path(p).expanduser() for p in as_texts(config.runs))
    ]
    needed = _starting_points(runs) | dict.fromkeys(_kept(config), "keep names it")
    reasons = {run: _reason_to_keep(run, needed) for run in runs if run.checkpoint.is_file()}
    if not reasons:
        print("There are no checkpoints.")
        return []
    lines = [
        [f"{_megabytes(run):.1f}", str(run.checkpoint), f"stays: {reason}" if reason else "goes"]
        for run, reason in reasons.items()
    ]
    print(aligned([["megabytes", "checkpoint", ""], *lines]), _PRICE, sep="\n\n")
    spare = [run for run, reason in reasons.items() if not reason]
    if config.delete:
        freed = {run: size for run in spare if (size := _delete(run)) is not None}
        print(f"Deleted {counted(len(freed), 'checkpoint')}: {sum(freed.values()):,.1f} MB.")
        return [run.checkpoint for run in freed]
    total = f"{counted(len(spare), 'checkpoint')}, {sum(map(_megabytes, spare)):,.1f} MB"
    print(f"Nothing was deleted. Add delete=true to delete {total}.")
    return [run.checkpoint for run in spare]


def _kept(config: DictConfig) -> list[Path]:
    paths = [resolve_run(text, config.output_dir) for text in as_texts(config.keep)]
    if unknown := [str(path) for path in paths if not (path / "run.json").is_file()]:
        raise SynvecError(f"keep must name runs, and {unknown[0]} is none.")
    return [path.resolve() for path in paths]


def _starting_points(runs: list[Run]) -> dict[Path, str]:
    """By name, since a relative path was typed in a folder that is not recorded."""
    starts = {run: Path(str(read_config(run).get("model.init_from"))) for run in runs}
    users = {part: run for run, start in starts.items() for part in start.parts[-2:]}
    return {
        run.path.resolve(): f"{users[run.path.name].path.name} starts from it"
        for run in runs
        if run.path.name in users
    }


def _reason_to_keep(run: Run, needed: dict[Path, str]) -> str | None:
    try:
        _ = run.record  # reading it is the check
    except SynvecError:
        return "its run.json cannot be read"
    if not run.has_vectors:
        return "training goes on from it"
    if (run.path / "orderer.json").exists():
        return "`order` and task=[ordering] read it"
    return needed.get(run.path.resolve())


def _delete(run: Run) -> float | None:
    try:
        with run.lock(wait=False):
            size = _megabytes(run)
            run.checkpoint.unlink()
    except SynvecError as error:
        print(printable(f"{run.checkpoint} stays. {error}"))
        return None
    return size


def _megabytes(run: Run) -> float:
    return run.checkpoint.stat().st_size / 1e6
