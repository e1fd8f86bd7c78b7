"""The command that makes a run again, from any folder: its record, less what the defaults say."""

import re
import shlex
from functools import cache
from pathlib import Path
from typing import Any

from hydra.errors import HydraException
from omegaconf import OmegaConf

from synvec.config.building import flattened
from synvec.config.composing import GROUPS, invoke, search_path
from synvec.config.quoting import literal
from synvec.runs.record import Flat, Record


def overrides_for(record: Record, scorings: list[dict[str, Any]] | None = None) -> list[str]:
    """Empty if no command can make the run. With `scorings`, it runs those tasks and no others."""
    if record.command == "evaluate" or record.code.keys() - record.classes.keys():
        return []
    tasks = scorings or []
    folders, imports = (
        list(dict.fromkeys(x for part in [vars(record), *tasks] for x in part[key]))
        for key in ("config_folders", "import_path")
    )
    chosen = _chosen(record, tuple(search_path(folders)))
    wanted = record.settings | _targets(record.classes)
    wanted |= {} if record.seed is None else {"seed": record.seed}
    if record.processes > 1:
        wanted |= {key: record.execution[key] for key in ("trainer.devices", "trainer.num_nodes")}
    if scorings is not None:
        chosen += (f"task={literal([scoring['task'] for scoring in tasks])}",)
        for scoring in tasks:
            wanted = scoring["settings"] | _targets(scoring["classes"]) | wanted
    wanted.pop("output_dir", None)  # which a task may take; the command names the run's own
    defaults = _composed(record.command, chosen)[0]
    kind = record.code.get("model", str(record.model)).split()[0].lower()
    if record.model != (defaults.get("model.name") or kind):
        wanted["model.name"] = record.model
    changes = [
        f"{'' if key in defaults else '++'}{key}={literal(value)}"
        for key, value in (wanted | {"import_path": imports}).items()
        if not _is_default(key, value, defaults, wanted)
    ]
    return [*chosen, *changes, *(o for o in record.overrides if o.startswith("~"))]


def command_for(run: Path, record: Record, scorings: list[dict[str, Any]]) -> str:
    """For a shell. It finds the run where it lies, and shows the scores of `scorings`."""
    if not (overrides := overrides_for(record, scorings)):
        return ""
    if (logger := record.choices.get("logger", "wandb")) != "wandb":
        overrides.append(f"logger={literal(logger)}")
    place = f"output_dir={literal(str(run.absolute().parents[1]))}"
    return shlex.join(["synvec", record.command, *overrides, place])


def _chosen(record: Record, chosen: tuple[str, ...]) -> tuple[str, ...]:
    """Add the options, such as `model=gbow`, that the earlier ones do not imply."""
    for group in GROUPS:
        option = record.choices.get(group)
        is_main = group == "model" and "experiment" not in record.choices
        if option and (is_main or option != _composed(record.command, chosen)[1].get(group)):
            chosen += (f"{group}={literal(str(option))}",)
    return chosen


@cache
def _composed(command: str, overrides: tuple[str, ...]) -> tuple[Flat, dict[str, str]]:
    """Today's defaults as they are written, and the options. Nothing is resolved or imported."""
    try:
        config, invocation = invoke(command, ["task=[]", *overrides])
    except HydraException:  # a user's config folder is gone, so every setting is spelt out
        return {}, {}
    return flattened(OmegaConf.to_container(config)), invocation.choices


def _targets(classes: dict[str, str]) -> Flat:
    return {f"{key}._target_": path for key, path in classes.items()}


def _is_default(key: str, value: Any, defaults: Flat, wanted: Flat) -> bool:
    if key.endswith("._target_") and value.startswith("synvec."):  # which may have moved since
        return str(defaults.get(key)).endswith("." + value.rpartition(".")[2])
    link = re.fullmatch(r"\$\{(model\.\w+)\}", str(defaults.get(key)))
    if link and key.startswith("model."):
        return (defaults | wanted).get(link[1]) == value
    return key in defaults and defaults[key] == value
