"""A run's command is short, and means the same record in any folder."""

import pytest

from synvec.config.composing import invoke, search_path
from synvec.jobs.steps import assemble
from synvec.runs.replay import overrides_for


def record_of(*overrides):
    return assemble(*invoke("train", list(overrides))).record


@pytest.mark.parametrize(
    "command",
    [
        "model=gsg",
        "model=ssg context.window=3 optimizer.batch_size=99 seed=4",
        "model=glove corpus=toy context=deps representation=bound optimizer=adagrad",
        "model=won data.max_length=20 ++trainer.max_steps=3",
        "model=gsg data.negatives=5 model.name=mine",
        "model=svd context.window=2",
        "model=gbow trainer=ddp_cpu",
        "experiment=semantic model.dim=50 postprocess.center=false",
    ],
)
def test_the_command_is_found_again(command):
    record = record_of(*command.split(), "threads=1", "task=[men]")
    assert sorted(overrides_for(record)) == sorted(command.split())


@pytest.mark.parametrize(
    ("command", "idle"),
    [
        ("model=svd", "model.subwords=true model.epochs=3 optimizer=sgd model.init_from=nowhere"),
        ("experiment=semantic", "representation=bound"),
        ("model=won", "context=deps parser=spacy model.negatives=2"),
    ],
)
def test_a_setting_without_effect_is_neither_listed_nor_printed(command, idle, caplog):
    plain, padded = record_of(command), record_of(command, *idle.split())
    assert padded.columns == plain.columns and overrides_for(padded) == [command]
    assert ("model.init_from is ignored" in caplog.text) == ("init_from" in idle)
    assert not any(key.endswith(("data.epochs", "_target_")) for key in padded.columns)


def test_what_a_users_own_file_holds_is_spelt_out(tmp_path):
    (tmp_path / "experiment").mkdir()
    (file := tmp_path / "experiment" / "mine.yaml").write_text(
        "# @package _global_\nmodel: {dim: 7}"
    )
    record = record_of(*search_path([str(tmp_path)]), "experiment=mine")
    file.write_text("# @package _global_\nmodel: {dim: 9}")
    assert record_of(*overrides_for(record)).identity == record.identity
