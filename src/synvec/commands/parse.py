"""Parse a corpus into a folder of CoNLL-U shards."""

from pathlib import Path

from omegaconf import DictConfig

from synvec.config.building import build
from synvec.config.composing import thread_count
from synvec.errors import SynvecError
from synvec.runs.directory import refuse_overwriting


def run(config: DictConfig) -> None:
    refuse_overwriting(out := Path(str(config.out)).expanduser())
    corpus, parser = build(config.corpus), build(config.parser)
    _check_outside_corpus(out, config.corpus.get("path"))
    parser.parse(corpus, out, thread_count(config), config.part, config.parts)


def _check_outside_corpus(out: Path, corpus_path: str | None) -> None:
    """The shards would change the corpus, and the parse could never be resumed."""
    if corpus_path and out.resolve().is_relative_to(Path(str(corpus_path)).expanduser().resolve()):
        raise SynvecError(f"out={out} lies inside corpus.path. Choose a folder outside the corpus.")
