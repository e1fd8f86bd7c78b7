"""Starting and finishing W&B runs: online where the user allows it and the server answers."""

import logging
import os
import shlex
from pathlib import Path
from typing import Any

import yaml
from pytorch_lightning.loggers import WandbLogger

log = logging.getLogger(__name__)


def start(
    mode: str, timeouts: dict[str, float], in_sweep: bool = False, **keywords: Any
) -> WandbLogger:
    """Start a new run with the keywords of `wandb.init`, offline if the server does not answer.

    `timeouts` has W&B's `init_timeout` and `finish_timeout`. The logger is given its run, since
    on its own it would take over a run that the user has open.
    """
    import wandb

    mode = _choose_mode(mode)
    try:
        return WandbLogger(experiment=_init(mode, timeouts, in_sweep, keywords))
    except Exception as error:
        if mode != "online":
            raise
        if "deleted" in str(error) and keywords.pop("id", None):  # such an id is never free again
            return start(mode, timeouts, in_sweep, **keywords)
        log.warning(
            f"W&B cannot be reached ({error}), so this run is offline. To save the wait, set "
            "logger.mode=offline."
        )
    if wandb.setup().most_recent_active_run is None:
        wandb.teardown()  # which frees the id of the failed start
    else:
        keywords.pop("id", None)  # since a teardown would end the user's own run
    return WandbLogger(experiment=_init("offline", timeouts, in_sweep, keywords))


def finish(run: Any, succeeded: bool) -> None:
    """Finish the run, and name the command that uploads whatever the server lacks."""
    folder = shlex.quote(run.settings.sync_dir)
    if run.offline and not run.disabled:
        log.info(f"W&B ran offline. To upload: wandb login; wandb sync {folder}")
    try:
        run.finish(exit_code=0 if succeeded else 1)
    except TimeoutError:
        log.warning(
            "W&B did not take all of this run within logger.timeout. To upload the rest: "
            f"wandb sync --no-skip-online {folder}"
        )


def swept_keys() -> set[str]:
    """Return the keys that a sweep's agent chose for this job."""
    file = _settings().sweep_param_path
    return set(yaml.safe_load(Path(file).read_bytes())) - {"wandb_version"} if file else set()


def _choose_mode(asked: str) -> str:
    """Return W&B's mode. `logger.mode` outranks WANDB_MODE, and that outranks `wandb offline`."""
    from wandb.sdk.lib.wbauth import read_netrc_auth

    settings = _settings()
    variable = os.environ.get("WANDB_MODE")
    # The file is read again, since a notebook may have been started before `wandb offline`.
    configured = variable or settings.read_system_settings().all().get("mode") or settings.mode
    if asked == "offline" and configured != "disabled":
        return asked
    if variable:
        return asked if asked == "online" else variable
    if configured != "online" or asked == "online":
        return configured
    has_key = settings.api_key or settings.identity_token_file
    return "online" if has_key or read_netrc_auth(host=settings.base_url) else "offline"


def _init(mode: Any, timeouts: dict[str, Any], in_sweep: bool, keywords: dict[str, Any]) -> Any:
    import wandb

    settings = {"silent": True, "console": "off", "finish_timeout_raises": True}
    if mode == "online":
        settings |= timeouts | {"resume": "allow"}
    # Under an agent, W&B would give every run of the process the agent's one id.
    shared = _settings()
    sweep = shared.sweep_id, shared.sweep_param_path
    if not in_sweep:
        shared.sweep_id = shared.sweep_param_path = None
    try:
        run = wandb.init(**keywords, mode=mode, reinit="create_new", settings=settings)
    finally:
        shared.sweep_id, shared.sweep_param_path = sweep
    if mode == "online":
        log.info(f"W&B shows this run at {run.url}")
    return run


def _settings() -> Any:
    import wandb

    return wandb.setup().settings
