"""Pin a release: check it out, and run `python -m tests.released.record COMMIT REAL_DATA`."""

import contextlib
import json
import os
import shutil
import signal
import sys
from pathlib import Path
from unittest.mock import patch

import synvec
from synvec.models.progress import Progress
from tests.corpus.parsers import tiny_models
from tests.released import commands
from tests.support import command


def interrupt(overrides, step):
    def show(self, trainer, model, show=Progress._log):
        show(self, trainer, model)
        if trainer.global_step == step:
            os.kill(os.getpid(), signal.SIGTERM)

    with patch.object(Progress, "_log", show), contextlib.suppress(SystemExit):
        synvec.train(*overrides.split(), "output_dir=interrupted")


def store_runs():
    runs = {}
    for name, overrides in commands.STORED.items():
        runs[name] = synvec.train(*overrides.split(), "output_dir=finished")
        interrupt(overrides, step=15)
    synvec.evaluate(f"vectors={runs['gsg'].path}", *commands.EVALUATE.split())
    shutil.copytree(tiny_models.cached("spacy"), "tiny_parser")
    assert command("parse", *commands.PARSE.split(), cwd=".").returncode == 0
    synvec.train(*commands.ON_A_PARSE.split(), "output_dir=finished")


def pins(real_data):
    def digests(overrides):
        shutil.rmtree("digests", ignore_errors=True)
        return commands.task_digests(overrides)

    return {
        "names": {overrides: commands.run_name(overrides) for overrides in commands.NAMED},
        "own_tasks": {overrides: digests(overrides) for overrides in commands.OWN_TASKS},
        "public_tasks": digests(f"task=[all] data_dir={real_data}"),
        "defaults": {choice: commands.defaults(choice) for choice in commands.choices()},
    }


if __name__ == "__main__":
    here, real_data = Path(__file__).parent, Path(sys.argv[2]).resolve()
    shutil.copytree(here / "inputs", here / sys.argv[1] / "inputs")
    os.chdir(here / sys.argv[1])
    store_runs()
    Path("pins.json").write_text(json.dumps(pins(real_data), indent=1) + "\n")
    for scratch in ("inputs", "tiny_parser", "named", "digests", "interrupted/prepared"):
        shutil.rmtree(scratch)
    for lock in Path().rglob("*.lock"):
        lock.unlink()
