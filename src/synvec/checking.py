"""A check of a user's own part, for their own tests."""

import tempfile
import warnings
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import ModelCheckpoint

from synvec import api
from synvec.config.quoting import each_key_once, literal
from synvec.errors import SynvecError, place_of
from synvec.tasks.quiet import quiet_lightning
from synvec.vectors.word_vectors import digest_vectors

_SMALL_JOB = [
    "corpus=toy",
    "corpus.max_tokens=5000",
    "corpus.min_count=2",
    "model.dim=20",
    "model.epochs=2",
    "model.hidden=16",
    "model.subsample=0.01",
    "threads=1",
    "task=[]",
    "logger=csv",
    "trainer.enable_progress_bar=false",
]
_QUIET: dict[str, Any] = {"logger": False, "enable_progress_bar": False, "accelerator": "cpu"}


def check(*overrides: str, config_dir: api.Folder = None) -> None:
    """Raise `SynvecError` unless the parts that the overrides choose work in a small job.

    It checks a loss's shape and gradients, that training resumes exactly, and the export.
    """
    with tempfile.TemporaryDirectory() as folder, quiet_lightning():
        warnings.filterwarnings("ignore", module="pytorch_lightning")
        job = each_key_once([*_SMALL_JOB, *overrides, f"output_dir={literal(folder)}"])
        build = partial(api.build, *job, config_dir=config_dir)
        model, data = build()
        if data is not None:
            _check_gradients(model, data)
            _check_resuming(build, Path(folder))
        with redirect_stdout(None):
            run = api.train(*job, config_dir=config_dir)
        matrix = run.vectors.matrix
        if not np.isfinite(matrix).all() or not np.ptp(matrix, axis=0).any():
            raise SynvecError("The exported vectors are not finite, or are all the same.")
        if unscored := [task for task, score in run.scores.items() if score is None]:
            raise SynvecError(f"{unscored[0]} gave no score. Choose a corpus that has its words.")


def _check_gradients(model: Any, data: Any) -> None:
    model.checked_loss(data.batch(0, 0)).backward()
    for name, parameter in model.named_parameters():
        is_unused_default = name in ("words", "contexts") and name not in model.exported
        if parameter.grad is None and parameter.requires_grad and not is_unused_default:
            raise SynvecError(f"{place_of(model.loss)} gives {name} no gradient.")
        if parameter.grad is not None and not parameter.grad.to_dense().isfinite().all():
            raise SynvecError(f"{place_of(model.loss)} gives {name} a gradient that is not finite.")


def _check_resuming(build: Any, folder: Path) -> None:
    """Train once in one go and once from halfway, and compare the vectors."""
    whole, data = build()
    resumed, same_data = build()
    steps = max(data.total_steps // 2, 1)
    saved = folder / "checkpoints"
    halfway = ModelCheckpoint(saved, "{step}", every_n_train_steps=steps, save_top_k=-1)
    torch.set_num_threads(1)
    trainer = Trainer(callbacks=[halfway], enable_model_summary=False, **_QUIET)
    trainer.fit(whole, data)
    trainer.save_checkpoint(saved / "last.ckpt")
    unbroken = digest_vectors(whole.word_vectors())
    further = Trainer(enable_checkpointing=False, enable_model_summary=False, **_QUIET)
    further.fit(resumed, same_data, ckpt_path=saved / f"step={steps}.ckpt")
    if digest_vectors(resumed.word_vectors()) != unbroken:
        raise SynvecError(
            "A resumed run ends with other vectors than an unbroken one. Keep what changes in "
            "training in parameters or buffers, and draw random numbers from torch alone."
        )
    loaded = type(whole).load_from_checkpoint(saved / "last.ckpt")
    if digest_vectors(loaded.word_vectors()) != unbroken:
        raise SynvecError("The model exports other vectors once it is loaded from its checkpoint.")
