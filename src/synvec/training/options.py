"""The keywords of Lightning's Trainer that a job cannot pass on, and what to set instead."""

from typing import Any

from synvec.errors import SynvecError, check_choice, check_integer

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
    """Check the user's `trainer` keys, and return them. Only some models take mixed precision."""
    for key in sorted(given.keys() & _OUR_KEYS.keys()):
        raise SynvecError(f"trainer.{key} cannot be set. Use {_OUR_KEYS[key]}.")
    check_choice("trainer.precision", str(given["precision"]), _PRECISIONS)
    check_integer("trainer.max_steps", given.get("max_steps", -1), -1)
    return given if mixed_precision else given | {"precision": "32-true"}
