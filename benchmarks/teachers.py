"""The teacher in this processor's reduced precision beside float32: seconds and dev scores.

    python benchmarks/teachers.py --work /tmp/bench --text english.txt.xz --data DATA_DIR

The words are those of `model=distilled` on the text, without the teacher's own. Whole texts are
read in bfloat16 or not reduced at all, so STS-B is scored only on a processor with bfloat16.
"""

import argparse
import csv
import shutil
import time
from pathlib import Path
from unittest.mock import patch

from measuring import argument_parser, lower_case, print_table, tokenised, train
from scipy.stats import spearmanr

from synvec.sources.precision import precision_on
from synvec.sources.teacher import find_teacher

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
TASKS = "men", "simlex", "rw"


def words(arguments: argparse.Namespace) -> list[str]:
    folder = arguments.work / "teachers"
    shutil.rmtree(folder, ignore_errors=True)
    job = [*tokenised(lower_case(arguments, arguments.lines)), f"output_dir={folder}"]
    job += ["model=distilled", "model.teacher_words=0", f"data_dir={arguments.data}"]
    job += [f"task=[{','.join(TASKS)}]", *(f"task.{task}.split=dev" for task in TASKS)]
    run = train(arguments, *job)
    return [f"{run.state.timings['train']:.1f}", *(f"{run.scores[task]:.3f}" for task in TASKS)]


def sentences(arguments: argparse.Namespace) -> list[str]:
    with (arguments.data / "texts/stsb/stsb-en-dev.csv").open(encoding="utf-8") as file:
        firsts, seconds, ratings = zip(*csv.reader(file), strict=True)
    teacher = find_teacher(TEACHER, None)
    teacher.encode_texts(["It is loaded before the clock starts."], "cpu", arguments.threads)
    start = time.perf_counter()
    first, second = (teacher.encode_texts(x, "cpu", arguments.threads) for x in (firsts, seconds))
    taken = time.perf_counter() - start
    score = spearmanr((first * second).sum(axis=1), list(map(float, ratings))).statistic
    return [f"{taken:.1f}", f"{score:.3f}"]


def row(arguments: argparse.Namespace, precision: str) -> list[str]:
    has_bfloat16 = precision_on("cpu") == "bfloat16"
    with patch("synvec.sources.teacher.precision_on", return_value=precision):
        return [precision, *words(arguments), *(sentences(arguments) if has_bfloat16 else "--")]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the tasks' data_dir")
    parser.add_argument("--lines", type=int, default=38_000, help="of the text")
    given = parser.parse_args()
    find_teacher(TEACHER, None).encode_texts(["No row pays for the imports."], "cpu", 1)
    rows = (row(given, precision) for precision in ("float32", precision_on("cpu")))
    print_table("Precision | Words, s | MEN | SimLex | RW | Sentences, s | STS-B", rows)
