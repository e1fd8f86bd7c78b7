"""Starting and finishing W&B runs: online where the user allows it and the server answers."""

import logging
import os
import shlex
from typing import Any

log = logging.getLogger(__name__)


def start(mode: str, **keywords: Any) -> Any:
    """Return a new run with the keywords of `_init`, offline if the server does not answer."""
    import wandb

    mode = _choose_mode(mode)
    try:
        return _init(mode, **keywords)
    except Exception as error:
        if mode != "online":
            raise
        if "deleted" in str(error) and keywords.pop("id", None):  # such an id is never free again
            return start(mode, **keywords)
        log.warning(
            f"W&B cannot be reached ({error}), so this run is offline. To save the wait, set "
            "logger.mode=offline."
        )
    if wandb.setup().most_recent_active_run is None:
        wandb.teardown()  # which frees the id of the failed start
    else:
        keywords.pop("id", None)  # since a teardown would end the user's own run
    return _init("offline", **keywords)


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


def _choose_mode(asked: str) -> str:
    """Return W&B's mode. `logger.mode` outranks WANDB_MODE, and that outranks `wandb offline`."""
    import wandb
    from wandb.sdk.lib.wbauth import read_netrc_auth

    settings = wandb.setup().settings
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


def _init(
    mode: Any, start_seconds: float, finish_seconds: float, in_sweep: bool = False, **keywords: Any
) -> Any:
    """Call `wandb.init`. Even an offline run resumes, so that `wandb sync` joins its folders."""
    import wandb

    settings = wandb.Settings(silent=True, resume="allow", finish_timeout_raises=True)
    if mode == "online":
        settings.init_timeout = start_seconds
        settings.finish_timeout = finish_seconds
    # Under an agent, W&B would give every run of the process the agent's one id.
    shared = wandb.setup().settings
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
