"""Parse a corpus into a folder of CoNLL-U shards."""

from omegaconf import DictConfig

from synvec.config.building import build
from synvec.config.composing import thread_count
from synvec.disk.files import as_path
from synvec.errors import SynvecError
from synvec.runs.directory import refuse_overwriting


def run(config: DictConfig) -> None:
    out = as_path(config.out)
    refuse_overwriting(out)
    corpus = build(config.corpus)
    source = config.corpus.get("path")
    # The shards would change the corpus, and the parse could never be resumed.
    if source and out.resolve().is_relative_to(as_path(source).resolve()):
        raise SynvecError(f"out={out} lies inside corpus.path. Choose a folder outside the corpus.")
    build(config.parser).parse(corpus, out, thread_count(config), config.part, config.parts)
