"""Does `task=[heldout]` rank a sweep's runs as MEN and tagging do?

    python benchmarks/held_out.py --work /tmp/bench --text english.txt.xz

All scores are on dev data, and a pair of MEN with an unknown word counts as wrong, as in `tune`.
"""

from measuring import argument_parser, lower_case, print_table, tokenised, train
from scipy.stats import spearmanr

WINDOWS = [f"model=sgns context.window={window}" for window in (1, 3, 10)]
ROWS = [*WINDOWS, *(f"{row} model.epochs=3" for row in WINDOWS), "model=sgns optimizer.lr=0.08"]
ROWS += ["model=gbow", "model=gsg representation=bound context.window=2", "model=cwindow"]
ROWS += ["model=svd", "model=svd context.window=2", "model=glove model.epochs=10", "model=fasttext"]
TASKS = "task=[heldout,men,pos]", "task.heldout.split=dev", "task.men.split=dev"
TASKS += "task.men.unknown=wrong", "task.pos.split=dev", "logger=csv"

if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--lines", type=int, default=37_500, help="of the text")
    parser.add_argument("rows", nargs="*", default=ROWS, help="quoted overrides")
    given = parser.parse_args()
    corpus = tokenised(lower_case(given, given.lines))
    scores = [train(given, *corpus, *TASKS, *row.split()).scores for row in given.rows]
    held_out, *others = ([own[task] for own in scores] for task in ("heldout", "men", "pos"))
    lines = zip(given.rows, held_out, *others, strict=True)
    print_table(
        "Run | Held out | MEN | POS", ([row, *(f"{x:.3f}" for x in own)] for row, *own in lines)
    )
    correlations = (f"{spearmanr(held_out, own).statistic:.2f}" for own in others)
    print_table("Rank correlation with | MEN | POS", [["Held out", *correlations]])
