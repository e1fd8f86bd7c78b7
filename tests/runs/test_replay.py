"""A run's command is short, and means the same record in any folder."""

import shlex
from dataclasses import replace
from pathlib import Path

import pytest

import synvec
from synvec.config.composing import invoke, search_path
from synvec.jobs.pipeline import assemble
from synvec.runs import replay
from synvec.runs.replay import command_for, overrides_for


def record_of(*overrides):
    return assemble(*invoke("train", list(overrides))).record


@pytest.mark.parametrize(
    "command",
    [
        "model=ssg context.window=3 optimizer.batch_size=99 seed=4",
        "model=glove corpus=toy context=deps representation=bound optimizer=adagrad",
        "model=won data.max_length=20 ++trainer.max_steps=3",
        "model=gsg data.negatives=5 model.name=mine",
        "model=gbow trainer=ddp_cpu",
        "experiment=semantic model.dim=50 postprocess.center=false",
    ],
)
def test_the_command_is_found_again(command):
    record = record_of(*command.split(), "threads=1", "task=[men]")
    assert sorted(overrides_for(record)) == sorted(command.split())


def test_a_setting_without_effect_is_neither_listed_nor_printed(caplog):
    idle = "model.subwords=true", "model.epochs=3", "optimizer=sgd", "model.init_from=nowhere"
    padded = record_of("model=svd", *idle)
    assert padded.columns == record_of("model=svd").columns
    assert overrides_for(padded) == ["model=svd"]
    assert "model.init_from is ignored" in caplog.text


def test_a_setting_that_nobody_typed_is_printed_if_it_is_not_the_default():
    """So it is in a prerequisite run, in a sweep's file, and after a default has changed."""
    untyped = replace(record_of("corpus=toy", "context.window=3"), overrides=[])
    assert overrides_for(untyped) == ["model=gsg", "corpus=toy", "context.window=3"]


def test_a_users_own_file_is_named_and_spelt_out_but_never_read(tmp_path):
    file = tmp_path / "experiment" / "mine.yaml"
    file.parent.mkdir()
    file.write_text("# @package _global_\nmodel: {dim: 7, negatives: 2}")
    record = record_of(*search_path([str(tmp_path)]), "experiment=mine", "model.negatives=5")
    file.write_text("not: [yaml")
    replay._composed.cache_clear()
    overrides = overrides_for(record)
    file.write_text("# @package _global_\nmodel: {dim: 9, negatives: 2}")
    assert "experiment=mine" in overrides
    assert record_of(*overrides).identity == record.identity


def test_a_combinations_command_finds_it_from_another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("2_0").write_text("café 1 0\nfox 0 1\nowl 1 1\n", "cp1252")
    Path("b.txt").write_text("café 1 2\nfox 3 1\nowl 0 1\n", "cp1252")
    run = synvec.combine("vectors=[2_0,b.txt]", "encoding=cp1252", "task=[]", "logger=csv")
    path = run.path.absolute()
    _, command, *overrides = shlex.split(command_for(path, run.read()[0], []))
    monkeypatch.chdir(path)
    assert command == "combine" and synvec.combine(*overrides).path == path


def test_a_record_cannot_name_the_config_file_that_is_composed():
    assert overrides_for(replace(record_of(), command="../theirs")) == []
