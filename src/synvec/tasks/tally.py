"""A ratio of counts that remembers each item's share: accuracy, attachment scores and F1."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from synvec.tasks.bootstrap import ratio_interval


class Tally(Metric):
    """The sum of hits over the sum of trials. An item that was skipped has no trials."""

    full_state_update = False
    hits: list[Tensor]
    trials: list[Tensor]

    def __init__(self) -> None:
        super().__init__(sync_on_compute=False)  # a task runs on one rank, even under DDP
        self.add_state("hits", default=[], dist_reduce_fx="cat")
        self.add_state("trials", default=[], dist_reduce_fx="cat")

    def update(self, hits: ArrayLike, trials: ArrayLike) -> None:
        self.hits.append(torch.from_numpy(np.array(hits, np.int64)))
        self.trials.append(torch.from_numpy(np.array(trials, np.int64)))

    def compute(self) -> Tensor:
        return dim_zero_cat(self.hits).sum().double() / dim_zero_cat(self.trials).sum().cpu()

    def counts(self) -> tuple[np.ndarray, np.ndarray]:
        return dim_zero_cat(self.hits).cpu().numpy(), dim_zero_cat(self.trials).cpu().numpy()

    def summary(self, unit: str, clusters: np.ndarray | None = None) -> dict[str, Any]:
        """The score, interval and items of a result. Items of one cluster are resampled as one."""
        hits, trials = self.counts()
        items = {"statistic": "ratio", "unit": unit, "hits": hits, "trials": trials}
        if clusters is not None:
            items["clusters"] = clusters
            hits, trials = np.bincount(clusters, hits), np.bincount(clusters, trials)
        return {
            "score": float(self.compute()) if trials.any() else None,
            "interval": ratio_interval(hits, trials),
            "items": {key: np.asarray(value).tolist() for key, value in items.items()},
        }


def ratio(hits: np.ndarray, trials: np.ndarray) -> float | None:
    return float(hits.sum() / trials.sum()) if trials.any() else None
