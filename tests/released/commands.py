"""The commands whose results each release is pinned to. They run in a copy of its folder."""

import synvec

PLACES = "data_dir=data logger=csv threads=1 trainer.enable_progress_bar=false"
SIZES = "corpus=toy corpus.size=2000 corpus.min_count=2 model.dim=8 model.hidden=8 model.epochs=2"
SIMILARITY = "task=[similarity] task.similarity.path=inputs/pairs.txt"
STORED = {
    "gsg": f"{SIZES} {PLACES} {SIMILARITY} model.subsample=0",
    "glove": f"{SIZES} {PLACES} {SIMILARITY} model=glove",
    "won": f"{SIZES} {PLACES} task=[ordering] model=won optimizer.batch_size=24",
}
EVALUATE = f"{PLACES} {SIMILARITY} task.similarity.unknown=wrong output_dir=finished"
PROSE = "corpus=text corpus.path=inputs/prose.txt corpus.min_count=1"
PARSER = "parser=spacy parser.model=tiny_parser"  # a model that is not kept
PARSE = f"{PROSE} {PARSER} out=parsed threads=1"
ON_A_PARSE = f"{PROSE} {PARSER} {PLACES} context=deps model.dim=4 model.epochs=1 task=[]"

# The defaults of the releases, under which a command still means the method that they stored.
EARLIER = "context.window=5 model.subsample=1e-4 postprocess.center=false"
FROM_RUN = "model.init_from=finished/runs/{semantic}"
OWN = f"{SIZES.partition('corpus.min_count=2')[2]} corpus.min_count=1 corpus.path=inputs/"
LATER = {
    "semantic": f"{SIZES} {SIMILARITY} experiment=semantic model.max_n=3 model.buckets=50 "
    "postprocess.center=true",
    "syntactic": f"{SIZES} experiment=syntactic model.max_n=2 model.buckets=50 "
    "model.negative_span=1",
    "subwords": f"{SIZES} model=gbow model.subwords=true model.buckets=50 {EARLIER}",
    "frozen": f"{SIZES} experiment=semantic model.max_n=3 model.buckets=50 {FROM_RUN} "
    "model.freeze=true corpus.seed=1",
    "svd": f"{SIZES} model=svd representation=bound {EARLIER}",
    "random": f"{SIZES} model=random seed=3",
    "adagrad": f"{SIZES} model=glove optimizer=adagrad optimizer.batch_size=64 {EARLIER}",
    "private": f"{SIZES} experiment=contexts_gbow context.min_pair_count=0 model.subsample=0 "
    "optimizer.private_rows=4",
    "fused": "corpus=toy corpus.size=2000 model.dim=8 model.hidden=8 model.epochs=1 "
    "experiment=won_fused",
    "stopping": f"{SIZES} model=ssg callbacks=[early_stopping] model.subsample=0 "
    "postprocess.center=false",
    "prose": f"corpus=text {OWN}prose.txt {EARLIER} model.subsample=0",
    "pairs": f"corpus=text {OWN}contexts.tsv context=pairs {EARLIER} model.subsample=0",
}
# Text that is split at spaces has vectors of version 3.
THIRD = LATER | {
    "spaces": f"corpus=text {OWN}prose.txt corpus.tokenizer=whitespace model.subsample=0"
}
COMBINATION = f"vectors=[finished/runs/{{semantic}},finished/runs/{{svd}}] dim=8 {SIMILARITY}"
COMBINATION += " postprocess.center=true"
RECORDED_IN = "/recorded"  # stands for the folder in which a release's files were made
SEARCH = f"{SIZES} {SIMILARITY} model.epochs=4 experiment=semantic model.max_n=3 model.buckets=50"
SEARCH += " postprocess.center=true"
SEARCH += (
    " space=inputs/space.yaml trials=2 finalists=1 seeds=1 task.similarity.path=inputs/rated.txt"
)


def overrides(*lines):
    """Later ones replace earlier ones of the same key."""
    given = " ".join([PLACES, "task=[]", *lines]).split()
    return list({override.partition("=")[0]: override for override in given}.values())


OWN_TASKS = [
    SIMILARITY,
    "task=[analogy] task.analogy.path=inputs/questions.txt",
    "task=[analogy] task.analogy.path=inputs/questions.txt task.analogy.method=lrcos",
    "task=[classification] task.classification.path=inputs/texts.csv",
    "task=[tagging] task.tagging.path=inputs/entities.txt",
    "task=[tagging] task.tagging.path=inputs/trees.conllu task.tagging.split=dev",
    "task=[mlp_pos] task.mlp_pos.path=inputs/trees.conllu",
    "task=[parse] task.parse.path=inputs/trees.conllu",
]


def task_digests(overrides):
    """The vectors cover nothing, so each task names its data and protocol without running."""
    given = "vectors=inputs/no_real_words.txt logger=csv output_dir=digests"
    results = synvec.evaluate(*given.split(), *overrides.split()).results
    keys = "dataset_digest", "protocol_digest", "key"
    return {task: [result[key] for key in keys] for task, result in results.items()}


def comparable(digests):
    """Classification's protocol has named the tokeniser's version since the first release."""
    texts = "classification", "mr", "cr", "subj", "rt2k", "imdb"
    return {task: own[:1] if task in texts else own for task, own in digests.items()}
