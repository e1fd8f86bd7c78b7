"""With the real client, against a stand-in server on loopback."""

import json
import re
import shlex
import sys
import time

import pytest
import wandb
import yaml

from tests.runs.stand_in import StandIn
from tests.support import command, train, wandb_runs

pytestmark = pytest.mark.slow  # W&B's client starts a process of its own

ONLINE = "logger=wandb", "model.epochs=1"
PREREQUISITE = "model.pretrain=[model=sgns,model.epochs=1]"
SUMMARY = "similarity/score"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A self-hosted server, named in W&B's settings file, to which the user has logged in."""
    wandb.teardown()
    server = StandIn()
    (tmp_path / "settings").write_text(f"[default]\nbase_url = {server.url}\n")
    (tmp_path / "netrc").write_text(
        f"machine 127.0.0.1:{server.server_port} login user password {'0' * 40}\n"
    )
    folders = {f"WANDB_{name}_DIR": tmp_path for name in ("CONFIG", "DATA", "CACHE")}
    for name, value in (server.variables() | folders | {"NETRC": tmp_path / "netrc"}).items():
        monkeypatch.setenv(name, str(value))
    for name in ("MODE", "API_KEY", "IDENTITY_TOKEN_FILE", "BASE_URL", "DIR"):
        monkeypatch.delenv(f"WANDB_{name}", raising=False)
    monkeypatch.chdir(tmp_path)
    yield server
    wandb.teardown()
    server.shutdown()
    server.server_close()
    assert not server.strays


def wandb_command(*arguments, cwd):
    done = command(*arguments, cwd=cwd, launcher=[sys.executable, "-m", "wandb"])
    assert done.returncode == 0, done.stderr


def curve(uploaded, name):
    return [row[name] for row in uploaded["history"] if name in row]


def columns(uploaded):
    return {key: entry["value"] for key, entry in json.loads(uploaded["config"]).items()}


def test_a_run_reaches_the_server_of_the_settings(tmp_path, server, similarity, caplog):
    run = train(tmp_path, *ONLINE, *similarity, "logger.tags=baseline", "score_every=0.5")
    uploaded = server.runs[run.record["id"]]
    assert (uploaded["tags"], uploaded["groupName"]) == (["baseline"], run.record["group"])
    assert (columns(uploaded)["model"], columns(uploaded)["model.dim"]) == ("gsg", 12)
    assert curve(uploaded, "val/similarity") == run.history["val/similarity"]
    assert curve(uploaded, SUMMARY) == [run.scores["similarity"]]
    assert uploaded["exit_code"] == 0 and not wandb_runs(run)
    assert curve(uploaded, "neighbors") and "W&B failed" not in caplog.text


@pytest.mark.parametrize(("switch", "kept"), [("offline", 1), ("disabled", 0)])
def test_nothing_is_uploaded_once_wandb_is_switched_off(tmp_path, server, caplog, switch, kept):
    train(tmp_path, *ONLINE, "model=random")
    assert len(server.runs) == 1
    wandb_command(switch, cwd=tmp_path)
    server.requests.clear()
    for seed, mode in enumerate(["auto", "online"]):
        run = train(
            tmp_path, *ONLINE, f"seed={seed}", f"logger.mode={mode}", "logger.artifact=true"
        )
        assert len(wandb_runs(run)) == kept
        wandb.teardown()  # so the second run reads the settings as a new process would
    assert not server.requests and "W&B failed" not in caplog.text


def test_without_a_login_a_run_is_offline(tmp_path, server):
    (tmp_path / "netrc").unlink()
    assert len(wandb_runs(train(tmp_path, *ONLINE))) == 1 and not server.requests


@pytest.mark.parametrize("runs_before", [0, 1], ids=["at the start", "at the end"])
def test_an_outage_leaves_a_run_to_sync(
    tmp_path, server, similarity, caplog, monkeypatch, runs_before
):
    monkeypatch.setattr(wandb.Api, "_HTTP_TIMEOUT", 1)  # WANDB_HTTP_TIMEOUT is read at the import
    server.is_down = lambda: len(server.runs) >= runs_before
    run = train(tmp_path, *ONLINE, *similarity, "logger.timeout=2")
    assert len(wandb_runs(run)) == 1 - runs_before
    advised = re.findall("wandb sync (.*)", caplog.text)
    wandb.teardown()
    server.is_down = lambda: False
    wandb_command("sync", *shlex.split(" ".join(advised)), cwd=tmp_path)
    assert curve(server.runs[run.record["id"]], SUMMARY) == [run.scores["similarity"]]


def test_one_sync_joins_all_of_a_runs_offline_folders(tmp_path, server, similarity):
    train(tmp_path, *ONLINE, "logger.mode=offline")
    time.sleep(1)  # W&B names an offline folder by the second
    run = train(tmp_path, *ONLINE, *similarity, "logger.mode=offline")
    first, second = run.path.glob("wandb/offline-run-*")
    wandb_command("sync", first, second, cwd=tmp_path)
    (uploaded,) = server.runs.values()
    assert set(curve(uploaded, "train/loss")) == set(run.history["train/loss"])
    assert curve(uploaded, SUMMARY) == [run.scores["similarity"]]
    assert server.resumed == [run.record["id"]] * 2  # or the second would overwrite the first


@pytest.fixture
def agent(tmp_path, server, monkeypatch):
    """Trains as the process that a sweep's agent starts."""

    def run(run_id, chosen, *overrides):
        wandb.teardown()
        values = {key: {"value": value} for key, value in chosen.items()}
        (file := tmp_path / "chosen.yaml").write_text(yaml.safe_dump({"wandb_version": 1} | values))
        for name, value in {"SWEEP_ID": "abc", "RUN_ID": run_id, "SWEEP_PARAM_PATH": file}.items():
            monkeypatch.setenv(f"WANDB_{name}", str(value))
        return train(tmp_path, *ONLINE, *overrides, *(f"{k}={x}" for k, x in chosen.items()))

    return run


def test_an_agent_gets_clean_columns_and_a_curve_even_from_a_finished_run(
    server, agent, similarity
):
    for run_id in ("new", "repeated"):
        run = agent(run_id, {"context.window": 3}, *similarity, "score_every=0.5")
        config = columns(server.runs[run_id])
        assert (config["context.window"], config["context"]) == (3, "linear")
        assert config["model"] == "gsg" and not any("/" in key for key in config)
        assert len(run.history["val/similarity"]) == 2
        assert curve(server.runs[run_id], "val/similarity") == run.history["val/similarity"]


def test_under_an_agent_a_prerequisite_has_its_own_run(server, agent, similarity):
    run = agent("agents", {"optimizer.lr": 0.002}, "model=won_fused", PREREQUISITE, *similarity)
    fused, (first,) = server.runs.pop("agents"), server.runs.values()
    assert (columns(first)["model"], columns(fused)["model"]) == ("sgns", "won_fused")
    assert fused["sweep"] == "abc" and not first.get("sweep")
    assert columns(first)["optimizer.lr"] == 0.025
    assert curve(fused, SUMMARY) == [run.scores["similarity"]]


def test_a_run_that_was_deleted_on_the_server_gets_a_new_id(tmp_path, server, similarity):
    server.deleted.add(train(tmp_path, *ONLINE).record["id"])
    run = train(tmp_path, *ONLINE, *similarity)
    uploaded = server.runs[run.record["wandb"]["id"]]
    assert run.record["wandb"]["id"] not in server.deleted and not wandb_runs(run)
    assert curve(uploaded, SUMMARY) == [run.scores["similarity"]]
    assert columns(uploaded)["corpus.min_count"] == 2


def test_the_users_own_run_is_left_open_and_gets_nothing(tmp_path, server, similarity):
    with wandb.init(id="mine", dir=tmp_path, settings={"silent": True, "console": "off"}) as mine:
        run = train(tmp_path, *ONLINE, *similarity)
        mine.log({"after": 1})
    assert curve(server.runs[run.record["id"]], SUMMARY) == [run.scores["similarity"]]
    assert (curve(server.runs["mine"], "after"), curve(server.runs["mine"], SUMMARY)) == ([1], [])
