"""Tasks as the real configs make them, and small vectors to score."""

import json
from copy import deepcopy
from functools import cache
from pathlib import Path

import numpy as np
from hydra import compose, initialize_config_dir
from omegaconf import open_dict

from synvec.config.building import build
from synvec.normalize import Normalization
from synvec.vectors.word_vectors import WordVectors
from synvec.vocabulary import Vocabulary

CONF = Path(__file__).parents[2] / "conf"
PROTOCOLS = ["similarity", "analogy", "tagging", "bats", "mlp_pos", "parse", "classification"]
PROTOCOLS += ["sentence_pairs", "retrieval"]
LOWERCASE = Normalization(lowercase=True)


@cache
def _composed(names):
    with initialize_config_dir(str(CONF), version_base="1.3"):
        return compose(None, [f"+task=[{names}]", "+seed=1"])


def task_nodes(names, data_dir="no-data"):
    config = deepcopy(_composed(names))
    with open_dict(config):
        config.data_dir = str(data_dir)
    return config.task


def make_task(name, data_dir="no-data", **settings):
    node = task_nodes(name, data_dir)[name]
    for key, value in settings.items():
        assert key in node
        node[key] = str(value) if isinstance(value, Path) else value
    return build(node)


def vectors_of(rows, normalization=LOWERCASE):
    return WordVectors(Vocabulary(list(rows)), np.array(list(rows.values())), normalization)


def random_vectors(words, dim=16, seed=0, normalization=LOWERCASE):
    words = list(dict.fromkeys(words))
    matrix = np.random.default_rng(seed).standard_normal((len(words), dim))
    return WordVectors(Vocabulary(words), matrix, normalization)


def write_collection(folder, documents, queries, **qrels):
    """Write BEIR's layout. A text may be a record, and each split is a list of judgements."""
    for name, texts in (("corpus", documents), ("queries", queries)):
        records = (
            {"_id": i} | (x if isinstance(x, dict) else {"text": x}) for i, x in texts.items()
        )
        write(folder / f"{name}.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    for split, rows in qrels.items():
        lines = ["query-id\tcorpus-id\tscore", *("\t".join(map(str, row)) for row in rows)]
        write(folder / "qrels" / f"{split}.tsv", "\n".join(lines))
    return folder


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8", newline="")
    return path
