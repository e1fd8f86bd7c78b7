"""Train word vectors, and score them."""

from omegaconf import DictConfig, OmegaConf, open_dict

from synvec import jobs
from synvec.config import compose
from synvec.runs.directory import Run

# What a pretraining job takes over from the job that it serves.
_INHERITED = ("corpus", "logger", "output_dir", "data_dir", "seed", "threads", "checkpoint_seconds")


def run(config: DictConfig) -> Run:
    if config.model.pretrain:
        config = config.copy()
        config.model.fuse_with = str(jobs.train(_pretraining(config)).path)
    return jobs.train(config)


def _pretraining(config: DictConfig) -> DictConfig:
    """The job whose vectors `config` is fused with: the same corpus, seed and width."""
    first = compose("train", ["task=[]", *config.model.pretrain])
    first.model.dim = config.model.dim
    resolved = OmegaConf.to_container(config, resolve=True)
    assert isinstance(resolved, dict)
    with open_dict(first):
        for key in _INHERITED:
            first[key] = resolved[key]
        for key in ("accelerator", "devices", "num_nodes", "enable_progress_bar"):
            first.trainer[key] = config.trainer[key]
    return first
