"""Store what a release makes: `PYTHONPATH=RELEASE/src python tests/released/record.py COMMIT`."""

import contextlib
import json
import os
import shutil
import signal
import sys
from pathlib import Path
from unittest.mock import patch

import commands

import synvec
from synvec.models.progress import Progress


def interrupt(overrides, step):
    def show(self, trainer, model, show=Progress._log):
        show(self, trainer, model)
        if trainer.global_step == step:
            os.kill(os.getpid(), signal.SIGTERM)

    with patch.object(Progress, "_log", show), contextlib.suppress(SystemExit):
        synvec.train(*overrides, "output_dir=interrupted")


def store():
    names = {}
    for key, line in commands.THIRD.items():
        overrides = commands.overrides(line.format(**names))
        names[key] = synvec.train(*overrides, "output_dir=finished").path.name
        if key in ("semantic", "adagrad"):
            interrupt(overrides, step=15)
    scored = f"vectors=finished/runs/{names['svd']}", commands.SIMILARITY
    synvec.evaluate(*commands.overrides(*scored), "output_dir=finished")
    joined = commands.overrides(commands.COMBINATION.format(**names))
    combination = synvec.combine(*joined, "output_dir=finished")
    names["combination"] = combination.path.name
    names["winner"] = synvec.tune(
        *commands.overrides(commands.SEARCH), "output_dir=searched"
    ).path.name
    return names


if __name__ == "__main__":
    here = Path(__file__).parent
    shutil.copytree(here / "inputs", here / sys.argv[1] / "inputs")
    os.chdir(here / sys.argv[1])
    Path("names.json").write_text(json.dumps(store(), indent=1) + "\n")
    for scratch in (Path("inputs"), *Path().glob("*/prepared"), *Path().glob("*/studies/*/locks")):
        shutil.rmtree(scratch)
    for lock in Path().rglob("*.lock"):
        lock.unlink()
    for file in (*Path().rglob("run.json"), *Path().rglob("config.yaml")):
        file.write_text(file.read_text().replace(str(Path.cwd()), commands.RECORDED_IN))
