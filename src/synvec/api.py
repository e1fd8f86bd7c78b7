"""The commands as Python functions, which take the same overrides and run the same code."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from inspect import signature
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra.errors import HydraException
from omegaconf import DictConfig
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from synvec.config.composing import (
    Invocation,
    compose,
    extend_import_path,
    invoke,
    options_of,
    output_dir,
    search_path,
)
from synvec.config.multiruns import MultirunPlan, jobs_of
from synvec.config.quoting import keep_as_typed, literal
from synvec.disk.files import as_path
from synvec.errors import SynvecError
from synvec.runs.printing import show_messages

if TYPE_CHECKING:
    from pandas import DataFrame
    from pytorch_lightning import Callback

    from synvec.runs.directory import Run
    from synvec.tasks.base import Task


Folder = str | PathLike[str] | None  # of config files of the user's own, as `-cd` takes it


def train(
    *overrides: str,
    sentences: Iterable[Any] | None = None,
    callbacks: "Sequence[Callback]" = (),
    config_dir: Folder = None,
) -> "Run":
    """Run `synvec train`, as in `train("corpus=text", "corpus.path=my.txt")`.

    `sentences` is a corpus in memory: lists of tokens, strings of prose, or records (such as the
    rows of a pandas table) that hold either under `corpus.field`, beside their metadata.
    """
    return run("train", *overrides, config_dir=config_dir, sentences=sentences, callbacks=callbacks)


def grid(
    *overrides: str, sentences: Iterable[Any] | None = None, config_dir: Folder = None
) -> "list[Run]":
    """Run `synvec train -m`, as in `grid("model=gsg,gbow", "seed=1,2")`.

    A job that fails stops no other, and is reported at the end.
    """
    given = _prepared(overrides, config_dir, sentences)
    with _readable_errors("train", given):
        plan = MultirunPlan("train", given)
        distinct = dict.fromkeys(tuple(plan.own_overrides(job)) for job in jobs_of(given))
        jobs = [invoke("train", job) for job in distinct]
    runs = []
    failures = []
    for config, invocation in jobs:
        try:
            runs.append(execute("train", config, plan.mark(invocation)))
        except SynvecError as error:
            failures.append(f"{' '.join(invocation.overrides)}\n  {error}")
    if failures:
        count = f"{len(failures)} of {len(jobs)} jobs failed; synvec.results() lists the others."
        raise SynvecError("\n".join([count, *failures]))
    return runs


def tune(
    *overrides: str, sentences: Iterable[Any] | None = None, config_dir: Folder = None
) -> "Run":
    """Run `synvec tune`, as in `tune("task=[men]", "minutes=5")`. Returns the winner."""
    return run("tune", *overrides, config_dir=config_dir, sentences=sentences)


def evaluate(*overrides: str, vectors: Any = None, config_dir: Folder = None) -> "Run":
    """Run `synvec evaluate`, as in `evaluate("vectors=glove.txt", "task=[ws353]")`.

    `vectors` is an object in place of a path: `WordVectors`, gensim's vectors, or spaCy's.
    """
    if isinstance(vectors, str | PathLike):
        return evaluate(f"vectors={literal(fspath(vectors))}", *overrides, config_dir=config_dir)
    name = [] if vectors is None else [f"vectors={type(vectors).__name__}"]
    return run("evaluate", *name, *overrides, config_dir=config_dir, vectors=vectors)


def combine(*overrides: str, config_dir: Folder = None) -> "Run":
    """Run `synvec combine`, as in `combine("vectors=[best:men,glove.txt]", "weights=[1,2]")`."""
    return run("combine", *overrides, config_dir=config_dir)


def results(*overrides: str, config_dir: Folder = None) -> "DataFrame":
    """Return the table of `synvec runs`, as in `results("sort=men", "top=5")`."""
    return _answer("runs", overrides, config_dir)


def shift(*overrides: str, config_dir: Folder = None) -> "DataFrame":
    """Run `synvec shift`, as in `shift("vectors=RUN", "by=party")`."""
    return _answer("shift", overrides, config_dir)


def axis(*overrides: str, config_dir: Folder = None) -> "DataFrame":
    """Run `synvec axis`, as in `axis("vectors=RUN", "poles=[he:she]", "words=[nurse]")`."""
    return _answer("axis", overrides, config_dir)


def passages(*overrides: str, config_dir: Folder = None) -> "DataFrame":
    """Run `synvec passages`, as in `passages("vectors=RUN", "words=[security]")`."""
    return _answer("passages", overrides, config_dir)


def _answer(command: str, overrides: Sequence[str], config_dir: Folder) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(run(command, *overrides, config_dir=config_dir, prints=False))


def compare(*overrides: str, config_dir: Folder = None) -> Path:
    """Run `synvec compare`, as in `compare("out=report")`. Returns the report's folder."""
    return run("compare", *overrides, config_dir=config_dir)


def build(
    *overrides: str, sentences: Iterable[Any] | None = None, config_dir: Folder = None
) -> tuple[Any, Any]:
    """Return the model and the prepared data of a `train` command, for a Trainer of your own.

    A model that takes no steps has no data module, and only its `word_vectors()` to call.
    """
    from synvec.jobs.pipeline import assemble

    with _readable_errors("train"):
        config, invocation = invoke("train", _prepared(overrides, config_dir, sentences))
        extend_import_path(config)
        job = assemble(config, invocation)
    job.read_corpus()
    job.prepare_source()
    return job.source.model_and_data()


def task(name: str, vectors: Any, *overrides: str, config_dir: Folder = None) -> "Task":
    """Return a task on some vectors, for `Trainer.test`, as in `task("ws353", vectors)`."""
    from synvec.jobs.scoring import Scoring
    from synvec.vectors.loading import as_word_vectors

    with _readable_errors("evaluate"):
        config = compose("evaluate", [f"task=[{name}]", *_prepared(overrides, config_dir)])
        extend_import_path(config)
        tasks = Scoring(config).tasks
    if len(tasks) != 1:
        raise SynvecError(f"{name} is a list of tasks. Give one of them: {', '.join(tasks)}.")
    return next(iter(tasks.values())).bind(as_word_vectors(vectors))


def run(
    command: str,
    /,
    *given: str,
    config_dir: Folder = None,
    sentences: Iterable[Any] | None = None,
    **objects: Any,
) -> Any:
    """Compose a command's config from overrides, and run the command."""
    overrides = _prepared(given, config_dir, sentences)
    with _readable_errors(command, overrides):
        config, invocation = invoke(command, overrides)
    return execute(command, config, invocation, **objects)


def execute(command: str, config: DictConfig, invocation: Invocation, **objects: Any) -> Any:
    """Call `run` in the command's module. `objects` are the arguments that no key can hold."""
    with _readable_errors(command):
        extend_import_path(config)
        run_command = import_module(f"synvec.commands.{command}").run
        if "invocation" in signature(run_command).parameters:
            objects["invocation"] = invocation
        return run_command(config, **objects)


def _prepared(
    overrides: Sequence[object], config_dir: Folder, sentences: Iterable[Any] | None = None
) -> list[str]:
    """Return the overrides as Hydra needs them, with those for `config_dir` and `sentences`."""
    folders = [] if config_dir is None else [as_path(config_dir).absolute()]
    if folders and not folders[0].is_dir():
        raise SynvecError(f"config_dir must be a folder; there is none at {folders[0]}.")
    for override in overrides:
        if not isinstance(override, str):
            raise SynvecError(
                f'An override is a string such as "model=gbow"; got a {type(override).__name__}. '
                "Give a corpus as sentences=..., and vectors as vectors=..."
            )
    given = [*search_path(list(map(str, folders))), *keep_as_typed(map(str, overrides))]
    return given if sentences is None else _with_corpus(given, sentences)


def _with_corpus(given: list[str], sentences: Iterable[Any]) -> list[str]:
    """Write the sentences to a file that is named by its content, and make that the corpus."""
    from synvec.corpus.spool import spool

    if any(override.startswith(("corpus=", "corpus.path=")) for override in given):
        raise SynvecError("Give either sentences or a corpus, and not both.")
    with _readable_errors("train"):
        place = compose("base", [o for o in given if o.startswith("output_dir=")])
    fields = [o.partition("=")[2].strip("\"'") for o in given if o.startswith("corpus.field=")]
    given = [o for o in given if not o.startswith("corpus.field=")]  # the file's field is `text`
    kind, path = spool(sentences, output_dir(place) / "sentences", *fields[-1:])
    return [f"corpus={kind}", f"corpus.path={literal(str(path))}", *given]


@contextmanager
def _readable_errors(command: str, overrides: Sequence[str] = ()) -> Iterator[None]:
    """Turn Hydra's errors into `SynvecError`, and have the package's messages printed."""
    show_messages()
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        raise config_error(command, error, overrides) from error


def config_error(command: str, error: Exception, overrides: Sequence[str]) -> SynvecError:
    """Shorten one of Hydra's errors to its cause, and add advice."""
    if isinstance(error, MissingMandatoryValue):
        return SynvecError(f"`synvec {command}` needs {error.full_key}=...")
    cause = str(error).partition("Config search path:")[0].partition("To append to your")[0]
    cause = cause.strip() or str(error.__cause__)
    advice = f"`synvec {command} --help` lists the choices and the keys."
    return SynvecError(f"{cause}\n{_suggestion(command, cause, overrides)}{advice}")


def _suggestion(command: str, cause: str, overrides: Sequence[str]) -> str:
    """Suggest the nearest name, if the cause is a key or a task that does not exist."""
    named = re.match(r"(?:In .*: )?Could not (?:override|load|find) '([\w./]+)'", cause)
    if named is None:
        return ""
    key = named[1]
    if key == "corpus.path":
        return "Say what the file holds, as in corpus=text or corpus=table. "
    if key.startswith("task/"):
        key = key.removeprefix("task/")
        known = options_of("task")
    else:
        known = MultirunPlan(command, overrides).known_keys()
    elsewhere = [own for own in known if own.endswith("." + key.rpartition(".")[2])]
    alike = elsewhere or get_close_matches(key, known, 1, 0.8)
    return f"Did you mean {alike[0]}? " if alike else ""
