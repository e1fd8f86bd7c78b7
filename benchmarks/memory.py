"""Does a process grow with the calls of `synvec.train`, as a notebook's or a search's would?

    python benchmarks/memory.py --work /tmp/bench --text english.txt.xz [OVERRIDE ...]

It reads the resident memory and the threads from /proc, and so needs Linux.
"""

import argparse
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from measuring import argument_parser, lower_case, print_table, tokenised, train


def rows(arguments: argparse.Namespace) -> Iterator[list[int]]:
    job = *tokenised(lower_case(arguments, arguments.lines)), "model.epochs=1", *arguments.set
    for call in range(1, arguments.calls + 1):
        shutil.rmtree(train(arguments, *job, f"seed={call}").path)
        status = dict(re.findall(r"(\w+):\s+(\d+)", Path("/proc/self/status").read_text()))
        if call in (1, 5) or call % 10 == 0:
            yield [call, int(status["VmRSS"]) // 1024, int(status["Threads"])]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--calls", type=int, default=50)
    parser.add_argument("--lines", type=int, default=10_000, help="of the text")
    parser.add_argument("set", nargs="*", help="further overrides, such as model=fasttext")
    print_table("Calls | MiB | Threads", rows(parser.parse_args()))
