"""A corpus held in memory, and a plain reader of what the parsers write."""

import gzip
from dataclasses import dataclass

from synvec.corpus.parsers.shards import finished_shards
from synvec.corpus.readers.toy import toy_sentences
from synvec.disk.store import digest

GOLD = list(toy_sentences(600, seed=3))
SENTENCES = [sentence.words for sentence in GOLD]
SHARD_WORDS = 210  # cuts SENTENCES into three shards
SHARED_SETTINGS = {
    "tokenize": False,
    "max_length": 200,
    "shard_words": SHARD_WORDS,
    "batch_words": 5000,
    "workers": 1,
    "device": "cpu",
}


@dataclass
class Listed:
    passages: list

    def source_key(self, store, of_paragraphs):
        return digest(self.passages)

    def sentences(self, *how):
        return iter(self.passages)

    paragraphs = sentences


def read_trees(folder):
    """For each sentence its rows, and for each row its ten columns."""
    text = "".join(gzip.decompress(path.read_bytes()).decode() for path in finished_shards(folder))
    blocks = (block.split("\n")[1:] for block in text.split("\n\n") if block)
    return [[row.split("\t") for row in block] for block in blocks]


def read_words(folder):
    return [[row[1] for row in tree] for tree in read_trees(folder)]


def is_tree(rows):
    heads = {int(row[0]): int(row[6]) for row in rows}
    reached = list(heads)
    for _ in rows:
        reached = [heads[word] if word else 0 for word in reached]
    return list(heads.values()).count(0) == 1 and not any(reached)


def attachment_score(trees):
    """The share of the words of SENTENCES that got their true head and relation."""
    found = [(int(row[6]), row[7]) for tree in trees for row in tree]
    true = [arc for gold in GOLD for arc in zip(gold.heads, gold.relations, strict=True)]
    return sum(a == b for a, b in zip(found, true, strict=True)) / len(true)
