"""A rank above 0, as `Cluster` starts it: `python -m synvec.rank config.yaml`."""

import sys
from contextlib import suppress
from typing import cast

from omegaconf import DictConfig, OmegaConf

from synvec import assembly
from synvec.errors import SynvecError
from synvec.training.cluster import exit_with_rank_zero

if __name__ == "__main__":
    exit_with_rank_zero()
    training = assembly.training(cast(DictConfig, OmegaConf.load(sys.argv[1])))
    training.prepare()
    training.prepare_data()
    with suppress(SynvecError):  # rank 0 meets the same error, and reports it
        training.fit()
