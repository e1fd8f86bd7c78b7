"""How long `synvec runs` and `synvec compare` take on many runs, which imitate a real one.

synvec train model.epochs=3 'task=[ws353,simlex,men,google]' output_dir=/tmp/one
python benchmarks/many_runs.py /tmp/one/runs/* --work /tmp/many
"""

import argparse
import sys
from pathlib import Path

from imitations import imitate_search
from measuring import measured, print_table

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("run", type=Path, help="a finished run of model=gsg")
    parser.add_argument("--work", type=Path, required=True, help="folder for scratch files")
    parser.add_argument("--runs", type=int, default=300)
    given = parser.parse_args()
    if not (folder := given.work / str(given.runs)).exists():
        imitate_search(given.run, folder, given.runs)
    commands = {"runs": [], "compare": [f"out={folder / 'report'}"]}
    costs = {
        name: measured(sys.executable, "-m", "synvec", name, f"runs={folder}", *more)
        for name, more in commands.items()
    }
    rows = ([f"`{name}`", f"{seconds:.1f}", f"{mib:.0f}"] for name, (seconds, mib) in costs.items())
    print_table(f"Command, on {given.runs} runs | Seconds | Peak MiB", rows)
