"""A rank above 0, as `Cluster` starts it: `python -m synvec.training.rank config.yaml`."""

import sys
from contextlib import suppress
from typing import cast

from omegaconf import DictConfig, OmegaConf

from synvec.errors import SynvecError
from synvec.training.cluster import exit_with_rank_zero
from synvec.training.fit import Training

if __name__ == "__main__":
    exit_with_rank_zero()
    training = Training(cast(DictConfig, OmegaConf.load(sys.argv[1])))
    training.prepare()
    with suppress(SynvecError):  # rank 0 meets the same error, and reports it
        training.fit(None)
