"""A run folder may come from anyone, and nothing that it names is imported or called."""

import json
import sys
from contextlib import suppress

import pytest
import torch

import synvec
from synvec.api import run as run_command
from tests.support import train

TRAP = """
from pathlib import Path
Path(__file__).with_name("imported").touch()
def Model(*arguments, **keywords): ...
"""


def use(way, run, folder):
    place = f"output_dir={folder}"
    with suppress(synvec.SynvecError):
        if way == "order":
            run_command("order", f"run={run.path}", "text=dog", place)
        elif way == "init_from":
            train(folder, "model=won", f"model.init_from={run.path}")
        else:
            synvec.evaluate(f"vectors={run.path}", "task=[ordering]", "logger=csv", place)


@pytest.mark.parametrize("way", ["order", "init_from", "ordering"])
@pytest.mark.parametrize("named", ["trap.Model", "os.makedirs"])
def test_a_class_that_a_run_names_is_never_reached(tmp_path, monkeypatch, way, named):
    (tmp_path / "trap.py").write_text(TRAP)
    monkeypatch.syspath_prepend(tmp_path)
    run = train(tmp_path, "model=won", "model.epochs=1")
    record = run.record
    record["settings"]["model._target_"] = record["classes"]["model"] = named
    record["code"]["model"] = named
    (run.path / "run.json").write_text(json.dumps(record))
    checkpoint = torch.load(run.checkpoint)
    checkpoint["hyper_parameters"] = {"name": str(tmp_path / "called")}
    torch.save(checkpoint, run.checkpoint)
    use(way, run, tmp_path)
    assert not (tmp_path / "imported").exists() and "trap" not in sys.modules
    assert not (tmp_path / "called").exists()


def test_a_report_imports_no_package_that_a_run_names_as_a_config_folder(tmp_path, monkeypatch):
    (tmp_path / "trap.py").write_text(TRAP)
    monkeypatch.syspath_prepend(tmp_path)
    run = train(tmp_path, "model=random")
    changes = {"config_folders": ["pkg://trap"], "choices": {"hydra.searchpath": "[pkg://trap]"}}
    (run.path / "run.json").write_text(json.dumps(run.record | changes))
    synvec.compare(f"output_dir={tmp_path}", f"out={tmp_path / 'report'}")
    assert not (tmp_path / "imported").exists()
