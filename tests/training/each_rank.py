"""Run by torchrun: trains several models, and saves each rank's own view of each."""

import sys
from contextlib import nullcontext
from pathlib import Path

import torch

from synvec import Run
from tests.support import assembled

folder, jobs = Path(sys.argv[1]), sys.argv[2:]
for number, line in enumerate(jobs):
    job = assembled(folder, *line.split())
    job.prepare_source()
    training = job.source
    data, rank = training.data, training.cluster.rank
    training.build_model()
    before = {key: value.clone() for key, value in training.model.state_dict().items()}
    with training.cluster.job():
        run = Run(job.runs / job.record.name)
        with run.writing(job.record, job.config, wait=False) if rank == 0 else nullcontext():
            training.train(run)
    seen = set()
    for batch in data.batches(rank=rank):
        for ids in (getattr(batch, name, None) for name in ("rows", "words", "contexts")):
            seen.update([] if ids is None else ids.tolist())
    view = {"before": before, "after": training.model.state_dict(), "seen": sorted(seen)}
    torch.save(view, folder / f"{number}-{rank}.pt")
