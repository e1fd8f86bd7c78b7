"""Keeping a trained WON, and opening it again to put words in order."""

from typing import Any

from synvec.files import read_json, write_json
from synvec.models.won import WON
from synvec.optim.recipes import Autograd
from synvec.optim.smorms3 import SMORMS3
from synvec.runs.directory import Run
from synvec.training.checkpoints import read_checkpoint

FORMAT_VERSION = 1
_FILE = "orderer.json"
# Decoding reads none of these, but a model cannot be made without them.
_TRAINING_SETTINGS: dict[str, Any] = {
    "feed": "gold",
    "mask_placed": False,
    "fuse_with": None,
    "fusion_weight": 0,
    "init_std": 1,
    "sparse": True,
    "validate_every": None,
    "patience": None,
    "recipe": Autograd(
        algorithm=SMORMS3, lr=1, schedule="constant", table_lr=None, clip_norm=None, weight_decay=0
    ),
}


def save_orderer(run: Run, model: WON) -> None:
    """The weights are those of the last checkpoint; this adds their shape and test sentences."""
    content = {
        "architecture": {"dim": model.dim, "hidden": model.hidden, "scorer": model.scorer_name},
        "max_length": model.data.max_length,
        "held_out": model.data.test_sentences(),
    }
    write_json(run.path / _FILE, {"format_version": FORMAT_VERSION, **content}, indent=None)


def load_orderer(run: Run) -> Any:
    """None unless the run is a trained WON."""
    if not (run.has_vectors and (run.path / _FILE).is_file()):
        return None
    saved, vectors = read_json(run.path / _FILE, FORMAT_VERSION), run.vectors
    model = WON(**saved["architecture"], **_TRAINING_SETTINGS)
    model.make_layers(vectors.vocabulary)
    model.normalization = vectors.normalization
    model.load_state_dict(read_checkpoint(run.checkpoint)["state_dict"])
    vars(model).update(max_length=saved["max_length"], held_out=saved["held_out"])
    return model
