"""Starting and finishing W&B runs: online where the user allows it and the server answers."""

import logging
import os
import shlex
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import yaml

log = logging.getLogger(__name__)
_AGENTS_SETTINGS = ("sweep_id", "sweep_param_path")
_STALLED_SECONDS = 15  # W&B gives a query up after 19
_silent_servers: set[str] = set()  # this process waits for each only once


def start(mode: str, timeout: float, *, is_agents: bool = False, **about: Any) -> Any:
    """`about` holds the keywords of `wandb.init`."""
    import wandb

    mode, place = chosen_mode(mode), nullcontext if is_agents else _outside_the_sweep
    try:
        with place():
            return _init(mode, timeout, about)
    except Exception as error:
        if mode != "online":
            raise
        if "deleted" in str(error) and about.pop("id", None):  # such an id is never free again
            return start(mode, timeout, is_agents=is_agents, **about)
        _give_up(f"W&B cannot be reached ({str(error).partition(os.linesep)[0]})")
    if wandb.setup().most_recent_active_run is None:
        wandb.teardown()  # which frees the id of the failed start
    else:
        about.pop("id", None)  # since a teardown would end the user's own run
    with place():
        return _init("offline", timeout, about)


def upload(run: Any, calls: Iterable[Callable[[], object]]) -> None:
    """Each table or artifact waits for the server anew, so none follows one that stalled."""
    for call in calls:
        started = time.monotonic()
        call()
        if not run.offline and time.monotonic() - started >= _STALLED_SECONDS:
            return


def await_upload(run: Any, patience: float) -> None:
    """For as long as it advances, since `finish` allows a fixed time for all that is left."""
    sent, advanced, idle_polls = -1, time.monotonic(), 0
    is_online = not (run.offline or run.disabled)
    while is_online and time.monotonic() - advanced < patience and idle_polls < 3:
        time.sleep(0.3)  # one upload may end a little before the next begins
        progress = run._interface.deliver_poll_exit().wait_or(timeout=patience)
        state = progress.response.poll_exit_response
        idle_polls = 0 if state.operation_stats.total_operations else idle_polls + 1
        if state.pusher_stats.uploaded_bytes > sent:
            sent, advanced = state.pusher_stats.uploaded_bytes, time.monotonic()


def finish(run: Any, succeeded: bool) -> None:
    is_kept, folder = run.offline and not run.disabled, shlex.quote(run.settings.sync_dir)
    try:
        run.finish(exit_code=0 if succeeded else 1)
    except TimeoutError:
        _give_up("W&B did not take all of this run in time")
        log.warning(f"To upload the rest: wandb sync --no-skip-online {folder}")
    if is_kept:
        log.info(f"W&B ran offline. To upload: wandb login; wandb sync {folder}")


def chosen_mode(asked: str) -> str:
    """`logger.mode` outranks WANDB_MODE, and that outranks `wandb offline` and `wandb disabled`."""
    settings = _settings()
    stored = settings.read_system_settings().all().get("mode")  # now: a notebook lives long
    own = os.environ.get("WANDB_MODE") or stored or settings.mode
    if own == "disabled" and asked != "online":
        return own
    if asked == "offline" or settings.base_url in _silent_servers:
        return "offline"
    if os.environ.get("WANDB_MODE"):
        return own if asked == "auto" else asked
    if own != "online":
        return own
    return "online" if asked == "online" or _is_logged_in(settings) else "offline"


def swept_keys() -> set[str]:
    """Those that a sweep's agent chose for this job. W&B makes columns of them by itself."""
    file = _settings().sweep_param_path
    return set(yaml.safe_load(Path(file).read_bytes())) - {"wandb_version"} if file else set()


@contextmanager
def _outside_the_sweep() -> Iterator[None]:
    """Under an agent, W&B would give every run of the process the agent's one id."""
    settings = _settings()
    kept = {name: getattr(settings, name) for name in _AGENTS_SETTINGS}
    for name in kept:
        setattr(settings, name, None)
    try:
        yield
    finally:
        for name, value in kept.items():
            setattr(settings, name, value)


def _settings() -> Any:
    import wandb

    return wandb.setup().settings


def _init(mode: Any, timeout: float, about: dict[str, Any]) -> Any:
    import wandb

    is_online = mode == "online"
    settings = wandb.Settings(
        silent=True,
        console="off",
        init_timeout=timeout if is_online else _settings().init_timeout,
        finish_timeout=timeout if is_online else 0,
        finish_timeout_raises=True,
    )
    resume: Any = "allow" if is_online else None
    run = wandb.init(**about, mode=mode, resume=resume, reinit="create_new", settings=settings)
    if is_online:
        log.info(f"W&B shows this run at {run.url}")
    return run


def _give_up(cause: str) -> None:
    log.warning(f"{cause}; this process goes on offline.")
    _silent_servers.add(_settings().base_url)


def _is_logged_in(settings: Any) -> bool:
    from wandb.sdk.lib.wbauth import read_netrc_auth

    has_key = settings.api_key or settings.identity_token_file
    return bool(has_key or read_netrc_auth(host=settings.base_url))
