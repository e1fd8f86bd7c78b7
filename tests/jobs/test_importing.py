import sys

from tests.support import command, toy_overrides

A_JOB_AND_THEN_METRICS = """
import sys
import synvec

synvec.train(*sys.argv[1:])
assert not {"torchmetrics.functional", "scipy.signal", "transformers"} & set(sys.modules)

import torch, torchmetrics
from torchmetrics.text import BLEUScore
from synvec.tasks.tally import Tally

accuracy = torchmetrics.Accuracy("binary")
assert isinstance(accuracy, torchmetrics.Metric) and issubclass(Tally, torchmetrics.Metric)
assert not hasattr(torchmetrics, "nothing") and issubclass(BLEUScore, torchmetrics.Metric)
print(accuracy(torch.tensor([1, 0]), torch.tensor([1, 1])).item())
"""


def test_a_job_leaves_torchmetrics_unloaded_and_whole_for_the_user(tmp_path):
    job = toy_overrides(tmp_path, "task=[google]")
    done = command("-c", A_JOB_AND_THEN_METRICS, *job, cwd=tmp_path, launcher=[sys.executable])
    assert done.stdout.endswith("0.5\n"), done.stderr
