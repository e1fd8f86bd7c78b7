"""The contexts study: tune each combination on dev data, and then test it with three seeds.

    python benchmarks/study/run_contexts.py parsed/

After an interruption, the same command goes on. The trials' scores are read from docs/results/;
`--trials new.csv` runs the trials as well.

Every combination exports its word table, so that GloVe's usual sum of two tables favours none.
WordSim353's parts, MTurk, WikiGold, RT-2k and our sample of IMDB are left out, because they have
too few items to rank the combinations. The recorded study used en_core_web_sm 3.8.0, and had
50,123 words.
"""

from itertools import product
from pathlib import Path

from running import SEEDS, argument_parser, choose, record, train_all

COMMON = "corpus=conllu corpus.min_count=10 context.window=2 model.export=word"
COMMON += " postprocess.center=false"
DEV = "task=[chunk,men] task.chunk.split=dev task.chunk.tol=1e-3 task.men.split=dev"
TEST = (
    "task=[pos,chunk,wnut17,simlex,rw,men,google_lrcos,msr_lrcos,bats,mr,cr,subj] "
    "task.pos.tol=1e-3 task.chunk.tol=1e-3 task.men.split=test"
)
SAMPLED = [
    f"model.epochs=4 model.subsample={subsample} optimizer.lr={rate}"
    for subsample, rate in product(("1e-4", "1e-3"), (0.05, 0.1))
]
COUNTED = [
    f"model.epochs={epochs} model.x_max={x_max}" for epochs, x_max in product((5, 15), (10, 100))
]
CANDIDATES = {
    f"model={model} context={context} representation={form}": settings
    for model, settings in (("gsg", SAMPLED), ("gbow", SAMPLED), ("glove", COUNTED))
    for context, form in product(("linear", "deps"), ("unbound", "bound"))
}

if __name__ == "__main__":
    parser = argument_parser(__doc__, "contexts")
    parser.add_argument("parsed", type=Path, help="a CoNLL-U file, or a folder of `synvec parse`")
    given = parser.parse_args()
    chosen = choose(given, given.parsed, CANDIDATES, f"{COMMON} {DEV}")
    rows = [*map(" ".join, chosen.items()), "model=random"]
    jobs = [f"{COMMON} {row} seed={seed} {TEST}" for seed in SEEDS for row in rows]
    record(given, "contexts", train_all(given, given.parsed, jobs))
