"""A run's command, worked out from its files, must give its config again."""

import pytest
from omegaconf import OmegaConf

from synvec import Run
from synvec.config.composing import compose
from synvec.runs.typed import overrides_for, read_config


def stored(folder, overrides):
    (folder / "config.yaml").write_text(
        OmegaConf.to_yaml(compose("train", overrides), resolve=True)
    )
    return read_config(Run(folder))


@pytest.mark.parametrize(
    "command",
    [
        "model=gsg",
        "model=ssg context.window=3 optimizer.batch_size=99 seed=4",
        "corpus=ewt model=glove context=deps representation=bound optimizer=adagrad",
        'corpus=text model=gbow context=deps parser=spacy corpus.path="甲=2.txt" corpus.digits="7"',
        "model=won_fused data.max_length=20 ++trainer.max_steps=3",
        "experiment=semantic model.dim=50 postprocess.center=false",
    ],
)
def test_the_command_is_found_again(tmp_path, command):
    typed = command.split()
    record = {"settings": {"postprocess.center": True}, "overrides": typed}
    found = overrides_for(record, stored(tmp_path, [*typed, "threads=1", "task=[men]"]))
    assert sorted(found) == sorted(typed)


def test_a_preset_that_was_not_recorded_is_spelt_out(tmp_path):
    config = stored(tmp_path, ["experiment=contexts_gsg", "task=[]"])
    found = overrides_for({"settings": {}}, config)
    assert "model.dim=500" in found and stored(tmp_path, [*found, "task=[]"]) == config


def test_a_released_runs_classes_are_known_though_they_moved(released):
    run = Run(next(released.glob("runs/gsg-deps*")))
    found = overrides_for(run.record, read_config(run))
    assert found[:4] == ["corpus=text", "model=gsg", "context=deps", "parser=spacy"]
    assert "corpus.path=inputs/prose.txt" in found and "_target_" not in " ".join(found)
