"""From a run's record to the overrides that make the run again, from any folder.

The typed overrides alone would not do. They lack what a prerequisite run inherited and what a
sweep's file set, and they mean another run once a default has changed. So a command also has each
recorded setting that differs from today's default.

A run may be a stranger's, so only the package's own config files are composed here.
"""

import re
import shlex
from functools import cache
from pathlib import Path
from typing import Any

from synvec.config.building import flattened
from synvec.config.composing import GROUPS, invoke, options_of, resolved, search_path
from synvec.config.quoting import key_of, literal
from synvec.runs.record import Flat, Record


def command_for(run: Path, record: Record, scorings: list[Flat]) -> str:
    """Return the shell command that finds a run where it lies, and scores it as `scorings` did."""
    overrides = overrides_for(record, [scoring for scoring in scorings if "task" in scoring])
    if not overrides:
        return ""
    if record.choices.get("logger", "wandb") != "wandb":
        overrides.append(f"logger={literal(record.choices['logger'])}")
    overrides.append(f"output_dir={literal(str(run.absolute().parents[1]))}")
    return shlex.join(["synvec", record.command, *overrides])


def overrides_for(record: Record, scorings: list[Flat] | None = None) -> list[str]:
    """Return the overrides that make a run, or none if no command can make it.

    With `scorings`, the command runs those tasks in place of the default ones.
    """
    if record.command not in ("train", "combine") or record.code.keys() - record.classes.keys():
        return []
    typed = set(map(key_of, record.overrides))
    options: Flat = {}
    for group in GROUPS:
        implied = _defaults(record.command, options).get(group)
        option = record.choices.get(group)
        is_main = group == "model" and "experiment" not in options
        if option and (is_main or group in typed or option != implied):
            options[group] = option
    if scorings is not None:
        options["task"] = [scoring["task"] for scoring in scorings]

    wanted: Flat = {}
    folders = []
    import_path = []
    for part in [vars(record), *(scorings or [])]:
        targets = {f"{key}._target_": path for key, path in part["classes"].items()}
        for key, value in (part["settings"] | targets).items():
            wanted.setdefault(key, value)
        folders += part["config_folders"]
        import_path += part["import_path"]
    wanted.pop("output_dir", None)  # a task may take it, but a command names the run's own
    wanted["import_path"] = list(dict.fromkeys(import_path))
    if record.seed is not None:
        wanted["seed"] = record.seed
    if record.processes > 1:
        wanted |= {key: record.execution[key] for key in ("trainer.devices", "trainer.num_nodes")}
    defaults = _defaults(record.command, options)
    unnamed = record.code.get("model", str(record.model)).split()[0].lower()
    if record.model != (defaults.get("model.name") or unnamed):
        wanted["model.name"] = record.model

    overrides = search_path(list(dict.fromkeys(folders)))
    overrides += [f"{group}={literal(option)}" for group, option in options.items()]
    for key, value in wanted.items():
        if key not in defaults:
            overrides.append(f"++{key}={literal(value)}")
        elif key in typed or not _is_same(key, value, defaults[key]):
            overrides.append(f"{key}={literal(value)}")
    unrecorded = ("~", "encoding=", "lenient=")  # deleted keys, and how a vector file is read
    return overrides + [
        override for override in record.overrides if override.startswith(unrecorded)
    ]


def corpus_overrides(record: Record) -> list[str]:
    """Return the overrides that read a run's corpus, or none if it is not one of the package's.

    They are safe to apply, since they hold only plain values of the package's own keys.
    """
    options = {group: record.choices.get(group) for group in ("corpus", "parser")}
    if options["corpus"] not in options_of("corpus"):
        return []
    defaults = _defaults("train", options)
    overrides = [f"{group}={defaults[group]}" for group in options]
    for key, value in record.settings.items():
        is_corpus_key = re.fullmatch(r"(corpus|parser)(\.[a-z]\w*)+", key)  # and so no `_target_`
        if is_corpus_key and _is_plain(value) and value != defaults.get(key, value):
            overrides.append(f"{key}={literal(value)}")
    return overrides


def _defaults(command: str, options: Flat) -> Flat:
    """Return each key's value, and each group's option, under those `options` that are ours."""
    own = {group: option for group, option in options.items() if option in options_of(group)}
    own["task"] = [task for task in options.get("task", []) if task in options_of("task")]
    return _composed(command, *(f"{group}={literal(option)}" for group, option in own.items()))


@cache
def _composed(command: str, *overrides: str) -> Flat:
    config, invocation = invoke(command, overrides)
    return flattened(resolved(config)) | invocation.choices


def _is_same(key: str, value: Any, default: Any) -> bool:
    if key.endswith("._target_") and value.startswith("synvec."):  # the class may have moved since
        return value.rpartition(".")[2] == default.rpartition(".")[2]
    return value == default


def _is_plain(value: Any) -> bool:
    return all(map(_is_plain, value)) if isinstance(value, list) else not isinstance(value, dict)
