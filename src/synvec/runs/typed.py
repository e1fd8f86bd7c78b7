"""A stored run in the user's terms: its settings under the keys that are typed, and its command."""

import logging
import re
from functools import cache
from typing import Any

import yaml
from omegaconf import OmegaConf

from synvec.config.composing import CONF, compose
from synvec.config.quoting import literal
from synvec.runs.directory import Run

log = logging.getLogger(__name__)
Flat = dict[str, Any]  # by dotted key
_GROUPS = ("corpus", "model", "context", "representation", "optimizer", "parser")
_NODES = {*_GROUPS, "data", "trainer", "callbacks", "seed"}
_INCIDENTAL = re.compile(r".*(\._shared_|\.enable_progress_bar|\.memory_gb)|corpus\.epochs")
# A run's record lacks these keys if its model ignores them, and others if they hold their default.
_IGNORABLE = re.compile(
    r"model\.(epochs|(independent_)?negatives|noise_exponent|subsample|x_max|hidden|export)"
    r"|context\.(window|close_gaps|shrink_window|weighting|min_pair_count)"
    r"|(optimizer|trainer|parser|callbacks|vectors)\b.*"
)


def read_config(run: Run) -> Flat:
    """Each section is parsed once, since the runs of a sweep share most of them."""
    file = run.path / "config.yaml"
    try:
        sections = re.split(r"^(?=\w)", file.read_text("utf-8"), flags=re.MULTILINE)
        return {key: value for text in sections for key, value in _parsed(text).items()}
    except (OSError, ValueError, yaml.YAMLError):
        log.warning(f"{file} is missing or damaged, so the run's corpus keys are not known.")
        return {}


def typed_settings(record: dict[str, Any], config: Flat) -> Flat:
    """What shaped the run's vectors, apart from its corpus."""
    labels = {"model": record["labels"].get("vectors")} | record["labels"]  # outside vectors
    typed = {key: labels[key] for key in ("model", "context", "representation") if labels.get(key)}
    if "optimizer._target_" in record["settings"] and config:
        typed["optimizer"] = _option("optimizer", config)
    for key, value in record["settings"].items():
        if key.startswith("callbacks.") or not key.endswith(("_target_", "_partial_", ".digest")):
            source = _sources().get(key, key.replace("data.context.", "context."))
            typed[source if config.get(source, value) == value else key] = value
    if "model.init_from" in typed:  # the record has its digest
        typed["model.init_from"] = config.get("model.init_from", typed["model.init_from"])
    return typed | {"processes": record["processes"]}


def corpus_settings(record: dict[str, Any], config: Flat) -> Flat:
    if not record["labels"].get("corpus"):
        return {}
    nodes = ("corpus.", "parser.") if _is_parsed(config) else "corpus."
    keys = (key for key in config if key.startswith(nodes) and "._" not in key)
    return {"corpus": record["labels"]["corpus"]} | {key: config[key] for key in keys}


def absent_settings(keys: set[str], config: Flat) -> Flat:
    """The values of those `keys` that a run's files leave out because they hold their defaults."""
    keys = {key for key in keys if "." in key and not _IGNORABLE.fullmatch(key)}
    if not keys or not config:
        return {}
    known = dict(_inherited("", "train" if "model._target_" in config else "evaluate"))
    for group in ("corpus", "context", "model"):
        known |= _inherited(group, _option(group, config))
    known |= config
    return {key: known[key] for key in sorted(keys & known.keys())}


def overrides_for(record: dict[str, Any], config: Flat) -> list[str]:
    """What to give `synvec train` to get this run, even if a sweep's file held some of it."""
    if "model._target_" not in config:
        return []
    choices = _choices(config, _experiment(record))
    written, resolved = _defaults(choices)
    nodes = _NODES | {key.partition(".")[0] for key in record["settings"]}
    nodes -= set() if _is_parsed(config) else {"parser"}
    changes = [
        f"{'++' * (key not in written)}{key}={literal(value)}"
        for key, value in config.items()
        if key.partition(".")[0] in nodes
        and _mark(key, value) != _mark(key, _expected(key, written, resolved, config))
        and not (key == "model.fuse_with" and config.get("model.pretrain"))
    ]
    if any(key.startswith("callbacks.") for key in config):  # they may watch the tasks' scores
        changes += [o for o in record.get("overrides") or () if re.match(r"\+*(task|score_)", o)]
    return [*choices, *changes]


def _experiment(record: dict[str, Any]) -> tuple[str, ...]:
    """The preset that was typed, if it is one of ours."""
    ours = {f"experiment={option}" for option in _options("experiment")}
    return tuple(override for override in record.get("overrides") or () if override in ours)[-1:]


def _choices(config: Flat, choices: tuple[str, ...]) -> tuple[str, ...]:
    """Add the options, such as `model=gbow`, in which the config differs from those so far."""
    is_preset = bool(choices)
    for group in _GROUPS if _is_parsed(config) else _GROUPS[:-1]:
        option, is_named = _option(group, config), group == "model" and not is_preset
        if option and (is_named or option != _option(group, _defaults(choices)[0])):
            choices = (*choices, f"{group}={option}")
    return choices


def _option(group: str, config: Flat) -> str | None:
    """The option of a group whose name, or else whose classes, the config has."""
    fitting = {
        option: (f"{group}.name" in marks, f"{group}._target_" not in marks)
        for option, marks in _options(group).items()
        if marks and all(_mark(key, config.get(key)) == mark for key, mark in marks.items())
    }
    return max(fitting, key=fitting.__getitem__, default=None)


def _expected(key: str, written: Flat, resolved: Flat, config: Flat) -> Any:
    """A key's value if nobody typed it: its default, or that of the key that it follows."""
    node, _, name = key.rpartition(".")
    if source := _source(written.get(key)):
        return config.get(source)
    if source := _source(written.get(node)):
        return config.get(f"{source}.{name}")
    return resolved.get(key, ...)


def _is_parsed(config: Flat) -> bool:
    return config.get("data.context.name") == "deps" and "corpus.tokenizer" in config


def _mark(key: str, value: Any) -> Any:
    """A class is known by its name, since its module may have moved."""
    return str(value).rpartition(".")[2] if key.endswith("._target_") else value


def _source(value: Any) -> str | None:
    return found[1] if (found := re.fullmatch(r"\$\{([\w.]+)\}", str(value))) else None


@cache
def _defaults(choices: tuple[str, ...]) -> tuple[Flat, Flat]:
    """Today's config for these options: as it is written, and resolved."""
    config = compose("train", ["task=[]", *choices])
    return _flat(OmegaConf.to_container(config)), _flat(
        OmegaConf.to_container(config, resolve=True)
    )


@cache
def _options(group: str) -> dict[str, Flat]:
    """For each option of a group, the name and the classes that its own file gives."""
    telling = re.compile(rf"{group}\.(name|(.+\.)?_target_)")
    return {
        option: {key: _mark(key, value) for key, value in keys.items() if telling.fullmatch(key)}
        for option, keys in _files(group).items()
        if not option.startswith("_")
    }


@cache
def _inherited(group: str, option: str | None) -> Flat:
    """What an option's file and its parents say. Hydra would take a tenth of a second for it."""
    own = _files(group).get(option, {}) if option else {}
    parents = own.get("defaults") or own.get(f"{group}.defaults", ())
    parts = (_inherited(group, parent) for parent in parents if isinstance(parent, str))
    return {key: value for part in parts for key, value in part.items()} | own


@cache
def _sources() -> dict[str, str]:
    """The keys of `data` follow others, as in `epochs: ${model.epochs}`."""
    files = [*_files("data").values(), *_files("model").values()]
    links = ((key, _source(value)) for keys in files for key, value in keys.items())
    return {key: source for key, source in links if source and key.startswith("data.")}


@cache
def _files(group: str) -> dict[str, Flat]:
    texts = {file.stem: file.read_text("utf-8") for file in sorted((CONF / group).glob("*.yaml"))}
    return {
        option: _parsed(text, f"{group}." if group and "@package _global_" not in text else "")
        for option, text in texts.items()
    }


@cache
def _parsed(text: str, prefix: str = "") -> Flat:
    tree = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}
    return _flat(dict(tree), prefix)


def _flat(tree: Any, prefix: str = "") -> Flat:
    flat: Flat = {}
    for name, value in tree.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{name}.")
        elif not _INCIDENTAL.fullmatch(f"{prefix}{name}"):
            flat[f"{prefix}{name}"] = value
    return flat
