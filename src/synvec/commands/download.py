"""Fetch the data of the chosen tasks into `data_dir`, and say under what terms it may be used."""

import logging

from omegaconf import DictConfig

from synvec.disk.files import as_path
from synvec.errors import SynvecError
from synvec.tasks.datasets.catalogue import dataset_named
from synvec.tasks.datasets.download import describe, obtain

log = logging.getLogger(__name__)


def run(config: DictConfig) -> None:
    data_dir = as_path(config.data_dir)
    names = dict.fromkeys(task.get("dataset") for task in (config.get("task") or {}).values())
    datasets = [dataset_named(name) for name in names if name is not None]
    if not datasets:
        raise SynvecError("These tasks have no data to download. Name some, such as 'task=[all]'.")
    failures = []  # one dead address should not stop the other downloads
    for dataset in datasets:
        if found := dataset.find(data_dir):
            log.info("%s\n  Already at %s", describe(dataset), found)
            continue
        try:
            log.info("  Saved at %s", obtain(dataset, data_dir))
        except SynvecError as error:
            failures.append(str(error))
    if failures:
        count = f"{len(failures)} of {len(datasets)} data sets are missing."
        raise SynvecError("\n".join([count, *failures]))
