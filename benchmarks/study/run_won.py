"""The word-ordering study: tune WON and SSG on dev data, and then test them with three seeds.

    python benchmarks/study/run_won.py english.txt german.txt german_treebank/

The two texts are tokenised, with a sentence on each line. After an interruption, the same command
goes on. The trials' scores are read from docs/results/; `--trials new.csv` runs the trials as well.

The recorded study's German text is novels from 1840 to 1920 (ELTeC-deu). Its tasks train on 719
sentences of UD German GSD's dev set, validate on the other 80, and test on its test set. MC and RG
are left out, because they have too few pairs to rank anything.
"""

from pathlib import Path

from running import SEEDS, argument_parser, choose, record, train_all

COMMON = "corpus=text corpus.tokenizer=whitespace postprocess.center=false"
# The epochs halve from one size to the next, and are the same for both models.
SIZES = {
    "1M": "corpus.max_sentences=37500 model.epochs=8",
    "5M": "corpus.max_sentences=187500 model.epochs=4",
    "20M": "model.epochs=2",
}
TAGGER = "task.mlp_pos.epochs=5"
DEV = f"task=[mlp_pos] {TAGGER} task.mlp_pos.split=dev"
TAGGING = f"task=[mlp_pos] {TAGGER}"
MEANING = "task=[google,ws353]"
EVERY_TASK = f"task=[mlp_pos,parse_frozen,google,ws353] {TAGGER} task.parse_frozen.steps=1500"
GERMAN = (
    "corpus.language=de model.epochs=4 task=[mlp_pos,parse_frozen] task.mlp_pos.epochs=30 "
    "task.parse_frozen.steps=500 task.parse_frozen.check_every=100"
)

SUBWORDS = "model.subwords=true model.min_n=2 model.max_n=5"
# The defaults would hide up to a fifth of the tokens from the LSTMs, while their rivals see all.
WHOLE_TEXT = "data.max_length=80 data.held_out=300"
WON_TRIALS = [
    f"model.hidden={hidden} optimizer.lr={rate} optimizer.table_lr={table_rate}"
    for hidden, rate, table_rate in (
        (64, 0.003, 0.02),
        (128, 0.003, 0.02),
        (64, 0.01, 0.02),
        (64, 0.003, 0.01),
        (64, 0.003, 0.04),
    )
]
SSG_TRIALS = [
    f"context.window={window} model.subsample={subsample} optimizer.lr={rate}"
    for window, subsample, rate in (
        (2, "1e-3", 0.05),
        (1, "1e-3", 0.05),
        (2, "1e-2", 0.05),
        (2, "1e-3", 0.025),
        (2, "1e-3", 0.1),
    )
]
CANDIDATES = {
    f"model=won model.name=won_subwords {WHOLE_TEXT} {SUBWORDS}": WON_TRIALS,
    f"model=won {WHOLE_TEXT}": WON_TRIALS,
    f"model=ssg model.name=ssg_subwords {SUBWORDS}": SSG_TRIALS,
    "model=ssg": SSG_TRIALS,
}
# What the contexts study chose for skip-gram and bag-of-words.
SAMPLED = "model.epochs=4 model.subsample=1e-3 optimizer.lr=0.1"
SGNS = f"model=sgns {SAMPLED} context.window=5 postprocess.center=false"
BASELINES = [
    f"model=lstmlm {WHOLE_TEXT} model.hidden=64 model.epochs=2",  # an epoch costs three of WON's
    SGNS,
    f"model=cwindow {SAMPLED}",
    "model=glove model.epochs=15 context.window=5 context.weighting=harmonic "
    "context.close_gaps=true",
    "model=random",
]


def tables(chosen: dict[str, str], treebank: Path) -> dict[str, list[str]]:
    tuned = [" ".join(row) for row in chosen.items()]
    pretraining = ",".join(f"'{setting}'" for setting in SGNS.split())
    won = f"{WHOLE_TEXT} {chosen[f'model=won {WHOLE_TEXT}']}"
    fused = f"model=won_fused {won} model.pretrain=[{pretraining}] {MEANING}"
    paths = " ".join(f"task.{task}.path='{treebank}'" for task in ("mlp_pos", "parse_frozen"))
    at_5m = [*(f"{row} {EVERY_TASK}" for row in tuned + BASELINES), fused]
    return {
        "1M": [f"{SIZES['1M']} {row} {TAGGING}" for row in tuned],
        "5M": [f"{SIZES['5M']} {job}" for job in at_5m],
        "German": [f"{GERMAN} {paths} {row}" for row in tuned],
        "20M": [f"{SIZES['20M']} {row} {TAGGING}" for row in tuned],
    }


if __name__ == "__main__":
    parser = argument_parser(__doc__, "won")
    parser.add_argument("english", type=Path)
    parser.add_argument("german", type=Path)
    parser.add_argument("treebank", type=Path, help="a folder of German train and test trees")
    given = parser.parse_args()
    # A gap in the fourth decimal place is noise, and not worth an LSTM that takes twice as long.
    chosen = choose(given, given.english, CANDIDATES, f"{COMMON} {SIZES['1M']} {DEV}", digits=3)
    for name, rows in tables(chosen, given.treebank).items():
        jobs = [f"{COMMON} {row} seed={seed}" for row in rows for seed in SEEDS]
        corpus = given.german if name == "German" else given.english
        record(given, name, train_all(given, corpus, jobs))
