"""What `synvec tune` finds on MEN's dev part, how it keeps its budget, and a trial's overhead.

    python benchmarks/tuning.py --work /tmp/bench --text english.txt.xz [--minutes 5]

The default of 37,500 lines is about a million tokens. WS353 and SimLex play no part in the search.
"""

import argparse
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

import optuna
from measuring import argument_parser, lower_case, print_table, timed, tokenised
from optuna.storages.journal import JournalFileBackend, JournalStorage

import synvec

UNSEEN = ("ws353", "simlex")


def search(arguments: argparse.Namespace, folder: Path) -> tuple[float, list[str]]:
    """The seconds of the whole command, and what it printed."""
    shutil.rmtree(folder, ignore_errors=True)
    overrides = [*tokenised(lower_case(arguments, arguments.lines)), f"output_dir={folder}"]
    overrides += ["task=[men]", f"minutes={arguments.minutes}", f"threads={arguments.threads}"]
    printed = arguments.work / "tuning.out"
    seconds = timed(sys.executable, "-m", "synvec", "tune", *overrides, stdout=printed)
    return seconds, printed.read_text("utf-8").splitlines()


def overheads(folder: Path) -> tuple[float, float]:
    """A trial's median seconds outside training and scoring: in all, and less counting contexts."""
    (journal,) = folder.glob("studies/*/journal.log")
    storage = JournalStorage(JournalFileBackend(str(journal)))
    trials = optuna.load_study(study_name="short", storage=storage).trials
    firsts = {t.user_attrs["attempt"]["run"]: t for t in reversed(trials) if t.value is not None}
    outside, counting = [], []
    for name, trial in firsts.items():
        timings = synvec.Run(folder / "runs" / name).record["timings"]
        outside.append(trial.duration.total_seconds() - timings["train"] - timings["evaluate"])
        counting.append(timings["prepare"])
    return median(outside), median(a - b for a, b in zip(outside, counting, strict=True))


def scores(vectors: synvec.WordVectors) -> list[str]:
    found = [synvec.task(name, vectors).run(vectors).score for name in UNSEEN]
    return [f"{score:.3f}" for score in (*found, fmean(found))]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--lines", type=int, default=37_500)
    arguments = parser.parse_args()
    seconds, lines = search(arguments, folder := arguments.work / "tuning")
    print(*lines, sep="\n")
    times = [f"{figure:.2f}" for figure in (60 * arguments.minutes, seconds, *overheads(folder))]
    print_table("Budget, s | Took | A trial's overhead | Without counting contexts", [times])
    vectors = synvec.Run(lines[-2].partition("The winner is ")[2]).vectors
    known_only = replace(vectors, subwords=None)
    print_table(
        "Pairs | WS353 | SimLex | Mean",
        [["of the vocabulary's words", *scores(known_only)], ["composed too", *scores(vectors)]],
    )
