"""Print the contexts that two words share most."""

import logging

from omegaconf import DictConfig

from synvec.commands.contexts import make_extractor
from synvec.config.composing import as_texts
from synvec.contexts.overlap import SharedContext, shared_contexts
from synvec.errors import SynvecError, check_integer

log = logging.getLogger(__name__)


def run(config: DictConfig) -> list[SharedContext]:
    check_integer("count", config.count)
    given = as_texts(config.words)
    if len(given) != 2:
        raise SynvecError("Give two words, as in 'words=[turing,hamming]'.")
    extractor = make_extractor(config)
    words = [extractor.corpus.normalization(word) for word in given]
    if unknown := [word for word in words if word not in extractor.words]:
        raise SynvecError(
            f"The vocabulary does not have: {', '.join(unknown)}. Lower corpus.min_count."
        )
    shared = shared_contexts(extractor, extractor.words.ids(words).tolist())[: config.count]
    print("context", *words, "weight", sep="\t")
    for context in shared:
        print(context.name, *context.counts, f"{context.weight:.4f}", sep="\t")
    if not shared:
        log.info("The two words share no context.")
    return shared
