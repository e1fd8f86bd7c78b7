"""The commands whose results each release is pinned to. They run in a copy of this folder."""

from functools import cache

from omegaconf import OmegaConf

import synvec
from synvec.config.composing import CONF, compose
from synvec.jobs import assembly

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

MODELS = ["gsg", "gbow", "glove", "sgns", "ssg", "cwindow", "won", "lstmlm", "random"]
PRESETS = ["contexts_gsg", "contexts_gbow", "contexts_glove", "won", "won_cwindow", "won_glove"]
PRESETS += ["won_lstmlm", "won_sgns", "won_ssg"]
OWN = "corpus.min_count=1 corpus.path=inputs/"
NAMED = [
    "corpus=wiki_sample",
    *(f"corpus=toy model={model}" for model in MODELS),
    *(f"corpus=toy experiment={preset}" for preset in PRESETS),
    *(f"corpus=toy model={model} context=deps representation=bound" for model in MODELS[:3]),
    "corpus=toy optimizer=adagrad optimizer.lr=0.1 seed=7",
    "corpus=toy optimizer=sgd model.export=sum model.negatives=2 context.window=3",
    "corpus=toy optimizer.in_flight=64 optimizer.merge=touched trainer=ddp_cpu",
    "corpus=toy +trainer.profiler=simple",
    "corpus=toy +trainer.max_steps=3",
    "corpus=toy +trainer.max_epochs=1 +trainer.gradient_clip_val=1e-6",
    "corpus=toy model=won model.scorer=additive model.patience=2 trainer.precision=bf16-mixed",
    "corpus=toy corpus.lowercase=false corpus.digits=7 corpus.unk=true corpus.max_words=30",
    f"corpus=text {OWN}tokens.txt corpus.tokenizer=whitespace",
    f"corpus=text {OWN}prose.txt",
    f"corpus=text {OWN}prose.txt corpus.tokenizer=wrapped",
    f"corpus=text {OWN}contexts.tsv context=pairs",
    f"corpus=jsonl {OWN}documents.jsonl",
    f"corpus=conllu {OWN}trees.conllu context=deps",
    "corpus=conllu corpus.min_count=1 corpus.path=parsed context=deps",
]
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
COMMANDS = ["train", "evaluate", "compare", "explain", "neighbors", "export", "order", "contexts"]
COMMANDS += ["parse", "download"]


def run_name(overrides):
    training = assembly.training(
        compose("train", [*overrides.split(), "output_dir=named", "threads=1"])
    )
    training.prepare()
    return training.run.path.name


def task_digests(overrides):
    """The vectors cover nothing, so each task names its data and protocol without running."""
    given = "vectors=inputs/no_real_words.txt logger=csv output_dir=digests"
    results = synvec.evaluate(*given.split(), *overrides.split()).results
    keys = "dataset_digest", "protocol_digest", "key"
    return {task: [result[key] for key in keys] for task, result in results.items()}


def choices():
    """Each command alone, and `train` with each option of each group."""
    options = (file.relative_to(CONF) for file in sorted(CONF.glob("*/[a-z]*.yaml")))
    lists = {"task": "[{}]"}
    chosen = (f"{o.parent}={lists.get(o.parent.name, '{}').format(o.stem)}" for o in options)
    return [*COMMANDS, *(f"train {option}" for option in chosen)]


def defaults(choice):
    """The values that a command, or one option of a group, sets. Classes are free to move."""
    command, *overrides = choice.split()
    flat, plain = _composed(command, *overrides), _composed(command) if overrides else {}
    return {key: value for key, value in flat.items() if plain.get(key, ...) != value}


@cache
def _composed(command, *overrides):
    return _flat(OmegaConf.to_container(compose(command, overrides)))


def _flat(node, prefix=""):
    if not isinstance(node, dict):
        return {prefix[:-1]: node}
    parts = (_flat(value, f"{prefix}{key}.") for key, value in node.items() if key != "_shared_")
    return {key: value for part in parts for key, value in part.items()}
