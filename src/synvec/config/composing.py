"""From Hydra's config to plain settings and objects."""

import inspect
import json
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import InstantiationException
from omegaconf import DictConfig, ListConfig, OmegaConf
from platformdirs import user_cache_dir

from synvec.disk.store import Store
from synvec.errors import SynvecError, check_integer
from synvec.threads import usable_cores

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds conf/ inside the package; a checkout has it at the top.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"
# Users' own YAML files may name a class by the module that it had in an earlier release.
_MOVED = {
    "synvec.corpus.conllu": "synvec.corpus.readers.conllu",
    "synvec.corpus.jsonl": "synvec.corpus.readers.jsonl",
    "synvec.corpus.parsing.spacy_parser": "synvec.corpus.parsers.spacy_parser",
    "synvec.corpus.parsing.stanza_parser": "synvec.corpus.parsers.stanza_parser",
    "synvec.corpus.plain": "synvec.corpus.readers.plain",
    "synvec.corpus.toy": "synvec.corpus.readers.toy",
    "synvec.corpus.wikipedia": "synvec.corpus.readers.wikipedia",
    "synvec.datasets.download": "synvec.tasks.datasets.download",
    "synvec.tasks.analogy": "synvec.tasks.analogy.task",
    "synvec.tasks.linear_tagger": "synvec.tasks.tagging.linear_tagger",
    "synvec.tasks.mlp_tagger": "synvec.tasks.tagging.mlp_tagger",
    "synvec.tasks.parsing.parser": "synvec.tasks.parsing.task",
}

OmegaConf.register_new_resolver("user_cache", lambda: user_cache_dir("synvec"), replace=True)


def compose(command: str, overrides: Sequence[str]) -> DictConfig:
    """A command's config, also from within a job of ours or of the user's own Hydra app."""
    outer = GlobalHydra.instance().hydra
    is_ours = outer is not None and any(
        source.path == str(CONF) for source in outer.config_loader.get_sources()
    )
    if not is_ours:
        GlobalHydra.instance().clear()
    try:
        with (
            nullcontext() if is_ours else hydra.initialize_config_dir(str(CONF), version_base="1.3")
        ):
            return hydra.compose(command, list(overrides))
    finally:
        GlobalHydra.instance().hydra = outer


def settings(node: Any) -> Any:
    """A node as plain data, without the `_shared_` keys that its `_target_` does not take."""
    if OmegaConf.is_config(node):
        node = OmegaConf.to_container(node, resolve=True, throw_on_missing=True)
    if not isinstance(node, dict):
        return node
    if "_target_" in node:
        module, dot, name = str(node["_target_"]).rpartition(".")
        node = node | {"_target_": _MOVED.get(module, module) + dot + name}
    unused = {"_shared_", *node.get("_shared_", ())}
    if "_shared_" in node:
        unused -= keywords_of(node["_target_"])
    return {key: settings(value) for key, value in node.items() if key not in unused}


def build(node: Any, **extra: Any) -> Any:
    """Call the node's `_target_` with its settings and `extra`."""
    try:
        construct = hydra.utils.instantiate(settings(node), _partial_=True, _convert_="all")
    except InstantiationException as error:
        cause = error.__cause__
        raise (cause if isinstance(cause, SynvecError) else SynvecError(str(error))) from None
    try:
        return construct(**extra)
    except TypeError as error:
        if "keyword" not in str(error):
            raise
        raise SynvecError(f"The settings do not suit {node['_target_']}: {error}.") from error


def as_texts(value: Any) -> list[str]:
    """One item or a list, as it was typed: Hydra reads the words true, false and null as values."""
    items = value if isinstance(value, ListConfig) else [value]
    return [json.dumps(x) if x is None or isinstance(x, bool) else str(x) for x in items]


def thread_count(config: DictConfig, processes: int = 1) -> int:
    """`threads`, or else a share of the cores among this machine's jobs and their processes."""
    if config.threads is not None:
        check_integer("threads", config.threads)
        return config.threads
    return max(1, usable_cores() // (_parallel_jobs() * processes))


def open_store(config: DictConfig) -> Store:
    return Store(output_dir(config) / "prepared")


def output_dir(config: DictConfig) -> Path:
    return Path(str(config.output_dir)).expanduser()


def _parallel_jobs() -> int:
    """How many jobs the joblib launcher runs at once; -1 is one a core, -2 one fewer."""
    jobs = HydraConfig.get().launcher.get("n_jobs", 1) if HydraConfig.initialized() else 1
    return jobs if jobs > 0 else max(1, usable_cores() + 1 + jobs)


def keywords_of(target: str) -> set[str]:
    """The keywords of a class, and of the ancestors to which it passes others on."""
    try:
        found = hydra.utils.get_object(target)
    except (ImportError, ValueError) as error:
        raise SynvecError(f"Cannot import _target_ {target}. Is it on PYTHONPATH?") from error
    lineage, names = getattr(found, "__mro__", None), set[str]()
    for function in [found] if lineage is None else [kind.__init__ for kind in lineage]:
        parameters = inspect.signature(function).parameters
        names.update(parameters)
        if not any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
            break
    return names
