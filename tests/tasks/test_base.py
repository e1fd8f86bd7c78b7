"""What holds for every protocol."""

import json
import logging
import os
import signal

import numpy as np
import pytest
import torch

from synvec.config.building import build
from synvec.errors import SynvecError
from tests.tasks.making import CONF, PROTOCOLS, make_task, random_vectors, task_nodes, write

CLUSTER = {"SLURM_NTASKS": "4", "SLURM_JOB_NAME": "job", "SLURM_PROCID": "1", "SLURM_LOCALID": "1"}
CLUSTER |= {"TORCHELASTIC_RUN_ID": "x", "WORLD_SIZE": "4", "RANK": "1", "LOCAL_RANK": "1"}


@pytest.mark.parametrize("name", PROTOCOLS)
@pytest.mark.filterwarnings("error")
def test_repeats_exactly_and_leaves_no_trace(
    name, settings, learnt, tmp_path, monkeypatch, capfd, caplog
):
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO)
    matrix, words, rng = learnt.matrix.copy(), list(learnt.words), torch.get_rng_state()
    task = make_task(name, **settings[name])
    first = task.run(learnt).to_json()
    for variable, value in CLUSTER.items():
        monkeypatch.setenv(variable, value)
    assert (
        task.run(learnt).to_json()
        == first
        == make_task(name, **settings[name]).run(learnt).to_json()
    )
    assert json.loads(json.dumps(first, allow_nan=False)) == first
    assert first["interval"][0] <= first["score"] <= first["interval"][1]
    assert task.fingerprint().items() <= first.items()
    assert (np.array_equal(learnt.matrix, matrix), learnt.words) == (True, words)
    assert torch.get_rng_state().equal(rng)
    assert CLUSTER.items() <= dict(os.environ).items()
    assert (list(tmp_path.iterdir()), tuple(capfd.readouterr()), caplog.text) == ([], ("", ""), "")


@pytest.mark.parametrize("name", PROTOCOLS)
def test_no_covered_item_gives_no_score(name, settings, learnt):
    task = make_task(name, **settings[name])
    for result in (task.run(random_vectors(["zzz"])), task.run(learnt, shared=[])):
        assert (result.score, result.interval, result.covered) == (None, None, 0)
        assert result.total > 0


@pytest.mark.parametrize("name", ["mlp_pos", "parse", "classification"])
def test_another_seed_gives_other_outcomes(name, settings, learnt):
    first, second = (make_task(name, seed=n, **settings[name]).run(learnt) for n in (1, 2))
    assert first.items != second.items


@pytest.mark.parametrize("name", PROTOCOLS)
def test_every_setting_but_the_seed_changes_the_protocol_digest(name, settings):
    others = {"unknown": "skip", "method": "3cosmul", "split": "dev", "vocabulary": "closed"}
    others |= {"language": "de", "solver": "lbfgs"}
    original = make_task(name, **settings[name]).fingerprint()
    for key, value in (dict(task_nodes(name)[name]) | settings[name]).items():
        if key in others or isinstance(value, int | float):
            found = make_task(
                name, **settings[name] | {key: others.get(key) or nudged(value)}
            ).fingerprint()
            assert (found["protocol_digest"] == original["protocol_digest"]) == (key == "seed"), key
            if (name, key) != ("retrieval", "split"):  # its data are the split's own judgements
                assert found["dataset_digest"] == original["dataset_digest"], key


def nudged(value):
    if isinstance(value, bool):
        return not value
    return value + 1 if isinstance(value, int) else value / 2


def test_the_dataset_digest_follows_the_items_and_not_the_bytes(tmp_path):
    files = {
        "a": "x y 1\nx z 2.5\n",
        "b": "One;Two;Score\r\nx;y;1,0\r\nx;z;2,5",
        "c": "x y 1\nx z 3",
    }
    tasks = [make_task("similarity", path=write(tmp_path / n, text)) for n, text in files.items()]
    first, second, third = (task.fingerprint()["dataset_digest"] for task in tasks)
    assert first == second != third


def test_sigterm_keeps_its_handler_while_a_task_trains(settings, learnt):
    task, handlers = make_task("mlp_pos", **settings["mlp_pos"]), set()
    predict = task.predict
    task.predict = lambda split: handlers.add(signal.getsignal(signal.SIGTERM)) or predict(split)
    task.run(learnt)
    assert handlers == {signal.getsignal(signal.SIGTERM)}


def test_every_config_builds_and_suites_may_overlap():
    names = sorted(path.stem for path in (CONF / "task").glob("*.yaml"))
    nodes = task_nodes(",".join(names))
    assert set(names) - set(nodes) == {"all", "intrinsic", "syntax", "paper_contexts", "paper_won"}
    assert set(task_nodes("paper_contexts,paper_won,intrinsic,syntax")) == set(task_nodes("all"))
    for name, node in nodes.items():
        if node._target_.startswith("synvec.tasks.") and name != "heldout":  # it needs a corpus
            assert build(node).key == f"task.{name}"


@pytest.mark.parametrize(
    ("name", "setting", "message"),
    [
        ("similarity", {}, "Add task.similarity.path=FILE"),
        ("tagging", {"path": "nowhere"}, "nowhere does not exist. Check task.tagging.path"),
        ("conll2003", {}, r"cannot be downloaded.*eng.train.*no-data/tagging/conll2003"),
        ("google", {"method": "cosine"}, "task.google.method must be one of"),
        ("pos", {"column": 0}, "task.pos.column must be"),
        ("men", {"words": [1]}, "task.men.words must be two columns"),
        ("mr", {"language": "German"}, "task.mr.language must be a code"),
        ("mr", {"folds": 1}, "task.mr.folds must be"),
        ("parse", {"dropout": 1}, "task.parse.dropout must be below 1"),
        ("parse", {"gold_tags": False}, "has gold tags"),
        (
            "parse_ptb",
            {"sections": {"train": [2, 22], "dev": [22, 22], "test": [23, 23]}},
            "overlap",
        ),
    ],
)
def test_a_mistake_is_named_before_any_training(name, setting, message):
    with pytest.raises(SynvecError, match=message):
        make_task(name, **setting).prepare()
