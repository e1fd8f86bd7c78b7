"""The keywords of Lightning's Trainer that a job cannot pass on, and what to set instead."""

import logging
from typing import Any

from synvec.errors import SynvecError, check_choice, check_integer

log = logging.getLogger(__name__)
_PRECISIONS = ("32-true", "bf16-mixed", "16-mixed")
_VALIDATION = "score_every, or a recurrent model's model.validate_every"
_OUR_KEYS = {
    "accumulate_grad_batches": "optimizer.batch_size",
    "callbacks": "+callbacks.NAME._target_=CLASS",
    "check_val_every_n_epoch": _VALIDATION,
    "enable_checkpointing": "checkpoint_seconds",
    "gradient_clip_algorithm": "optimizer.clip_norm",
    "gradient_clip_val": "optimizer.clip_norm",
    "limit_predict_batches": "task",
    "limit_test_batches": "task",
    "limit_train_batches": "corpus.max_sentences or +trainer.max_steps",
    "limit_val_batches": "data.held_out",
    "logger": "logger=tensorboard, or logger=csv logger._target_=CLASS",
    "max_epochs": "model.epochs",
    "num_sanity_val_steps": _VALIDATION,
    "overfit_batches": "corpus.max_sentences",
    "plugins": "synvec.build with a Trainer of your own",
    "reload_dataloaders_every_n_epochs": "model.epochs, each of which draws its batches anew",
    "strategy": "trainer=ddp or trainer=ddp_cpu",
    "use_distributed_sampler": "trainer=ddp, whose ranks always share the batches",
    "val_check_interval": _VALIDATION,
}


def trainer_options(given: dict[str, Any], mixed_precision: bool) -> dict[str, Any]:
    """The keywords that Lightning gets. Each one that it does not get is named to the user."""
    for key in given.keys() & _OUR_KEYS.keys():
        remedy = f"Use {_OUR_KEYS[key]}."
        accumulates = key == "accumulate_grad_batches" and given[key] != 1
        if accumulates or (given[key] and isinstance(given[key], dict | list)):
            raise SynvecError(f"trainer.{key} cannot be set. {remedy}")
        log.warning(f"trainer.{key} is ignored. {remedy}")
    check_choice("trainer.precision", str(given["precision"]), _PRECISIONS)
    check_integer("trainer.max_steps", given.get("max_steps", -1), -1)
    options = {key: value for key, value in given.items() if key not in _OUR_KEYS}
    return options if mixed_precision else options | {"precision": "32-true"}
