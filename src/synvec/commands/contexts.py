"""Print a corpus's word-context pairs."""

import sys

import numpy as np
from omegaconf import DictConfig

from synvec.config.building import build
from synvec.config.composing import open_store, thread_count
from synvec.contexts.extractor import Extractor
from synvec.errors import check_integer


def run(config: DictConfig) -> None:
    extractor = make_extractor(config)
    words = np.array([f"{word}\t" for word in extractor.words.words], object)
    contexts = np.array([f"{context}\n" for context in extractor.contexts.words], object)
    for bags in extractor.scan(extractor.bags):
        lines = "".join(words[bags.pair_words] + contexts[bags.contexts])
        if hasattr(sys.stdout, "buffer"):  # UTF-8 whatever the locale, as pair files are read
            sys.stdout.buffer.write(lines.encode())
        else:
            sys.stdout.write(lines)
    sys.stdout.flush()


def make_extractor(config: DictConfig) -> Extractor:
    context = build(config.context)
    representation = build(config.representation)
    min_count = config.context.min_pair_count
    check_integer("context.min_pair_count", min_count, minimum=0)
    store = open_store(config)
    threads = thread_count(config)
    corpus = build(config.corpus).prepare(
        store, needs=context.needs, parser=build(config.parser), threads=threads
    )
    return Extractor(
        corpus, context, representation, min_pair_count=min_count, store=store, threads=threads
    )
