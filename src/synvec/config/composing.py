"""Compose a command's config, and read the keys that all commands share."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Self

import hydra
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from joblib import effective_n_jobs
from omegaconf import DictConfig, ListConfig, OmegaConf, open_dict, read_write
from platformdirs import user_cache_dir

from synvec.config.quoting import literal
from synvec.disk.files import as_path, remove_abandoned
from synvec.disk.store import Store
from synvec.errors import as_typed, check_integer
from synvec.gpus import visible_gpus
from synvec.threads import usable_cores

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds conf/ inside the package; a checkout has it at the top.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"
# The config groups that shape vectors. An option may set the defaults of the groups after its own.
GROUPS = (
    "experiment",
    "model",
    "corpus",
    "parser",
    "context",
    "representation",
    "data",
    "optimizer",
    "trainer",
)

OmegaConf.register_new_resolver("user_cache", lambda: user_cache_dir("synvec"), replace=True)
OmegaConf.register_new_resolver("located", lambda name: literal(_located(str(name))), replace=True)
# The cache keeps the machine's count for a worker, which sees only its own GPU.
OmegaConf.register_new_resolver(
    "gpu_count", lambda: len(visible_gpus()), replace=True, use_cache=True
)


@dataclass(frozen=True)
class Invocation:
    """How a job was asked for, which its config no longer shows."""

    overrides: list[str] = field(default_factory=list)
    choices: dict[str, str] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)  # of the user's own config files
    config_name: str = "train"
    is_one_of_many: bool = False  # in a multirun or a search
    multirun: str | None = None  # the name of the multirun that asked for it
    varied: list[str] = field(default_factory=list)  # the overrides that the multirun chose for it
    is_prerequisite: bool = False  # trained only so that another job can start from it
    study: str | None = None  # the name of the search that asked for it
    trial: str | None = None  # its role there: "short trial" or "trial"
    deadline: float | None = None  # by `time.monotonic`

    @classmethod
    def of(cls, node: Any) -> Self:
        """Read the invocation from the `hydra` node of a composed config."""
        sources = [source for source in node.runtime.config_sources if source.schema == "file"]
        folders = [str(Path(source.path).absolute()) for source in sources]
        overrides: Any = OmegaConf.to_container(node.overrides.task)
        return cls(
            overrides=overrides,
            choices={group: str(x) for group, x in node.runtime.choices.items() if x is not None},
            folders=[folder for folder in folders if folder != str(CONF)],
            config_name=node.job.config_name,
            is_one_of_many=node.mode == RunMode.MULTIRUN,
        )


def invoke(command: str, overrides: Sequence[str]) -> tuple[DictConfig, Invocation]:
    """Compose a command's config, and say how it was asked for."""
    config = compose_with_hydra_node(command, overrides)
    invocation = Invocation.of(config.hydra)
    with open_dict(config), read_write(config):
        del config["hydra"]
    return config, invocation


def compose_with_hydra_node(
    command: str, overrides: Sequence[str], folder: str | None = None
) -> DictConfig:
    """Compose a config. This also works inside a job, or the user's own Hydra app.

    Unlike the folders of `search_path`, `folder` may hold the command's own file, as with `-cd`.
    """
    outer = GlobalHydra.instance().hydra
    sources = outer.config_loader.get_sources() if outer else []
    try:
        if not any(source.path == str(CONF) for source in sources):
            GlobalHydra.instance().clear()
            hydra.version.setbase("1.3")
            path = create_config_search_path(str(CONF))
            if folder:
                path.prepend("command-line", f"file://{folder}", anchor="schema")
            Hydra.create_main_hydra2("synvec", path)
        return hydra.compose(command, list(overrides), return_hydra_config=True)
    finally:
        GlobalHydra.instance().hydra = outer


def compose(command: str, overrides: Sequence[str]) -> DictConfig:
    return invoke(command, overrides)[0]


def search_path(folders: Sequence[str]) -> list[str]:
    """Return the override that does what `-cd` does, in Python too."""
    sources = [f"file://{folder}" for folder in folders]
    return [f"hydra.searchpath={literal(sources)}"] if sources else []


@cache
def options_of(group: str) -> list[str]:
    """Return the package's own options of a config group."""
    return sorted(file.stem for file in CONF.glob(f"{group}/[a-z]*.yaml"))


def resolved(config: DictConfig) -> Any:
    """Return the config as plain data, in which a `${x}` is only text."""
    return OmegaConf.to_container(config, resolve=True)


def extend_import_path(config: DictConfig) -> None:
    folders = (str(as_path(folder).absolute()) for folder in as_texts(config.import_path))
    sys.path[:0] = [folder for folder in folders if folder not in sys.path]


def as_texts(value: Any) -> list[str]:
    """Return one item or a list as a list of texts, even where Hydra read true, false or null."""
    items = value if isinstance(value, list | ListConfig) else [value]
    return list(map(as_typed, items))


def thread_count(config: DictConfig, processes: int = 1) -> int:
    """Return `threads`, or else share the cores among this machine's jobs and their ranks."""
    if config.threads is not None:
        check_integer("threads", config.threads)
        return config.threads
    jobs = HydraConfig.get().launcher.get("n_jobs", 1) if HydraConfig.initialized() else 1
    return max(1, usable_cores() // (effective_n_jobs(jobs) * processes))


def open_store(config: DictConfig) -> Store:
    for folder in ("prepared", "sentences"):
        remove_abandoned(output_dir(config) / folder)
    return Store(output_dir(config) / "prepared")


def output_dir(config: DictConfig) -> Path:
    return as_path(config.output_dir)


def _located(name: str) -> str:
    """Make a name absolute if it is a path, so that it means the same in any folder."""
    path = as_path(name)
    return str(path.absolute()) if path.exists() else name
