"""What a loaded parser offers, and how it is given sentences and its trees are written."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

Tokens = list[str]


class Word(NamedTuple):
    """The columns FORM to DEPREL of CoNLL-U."""

    form: str
    lemma: str | None
    upos: str | None
    xpos: str | None
    features: str | None
    head: int  # counted from 1; the root has 0
    relation: str


Tree = list[Word]


class Pipeline(Protocol):
    @property
    def model_digest(self) -> str:
        """Return a digest of the weights, so that two models never share a folder."""

    def tokenize(self, paragraphs: list[str]) -> list[Tokens]: ...

    def parse(self, sentences: list[Tokens]) -> list[Tree]:
        """Return one tree for each sentence, over exactly its tokens."""


def parse_in_batches(pipeline: Pipeline, sentences: list[Tokens], batch_words: int) -> list[Tree]:
    """Parse sentences of like length together, and return the trees in the sentences' order."""
    trees: dict[int, Tree] = {}
    for batch in batches_by_length(list(map(len, sentences)), batch_words):
        parsed = pipeline.parse([sentences[index] for index in batch])
        trees.update(zip(batch, parsed, strict=True))
    return [trees[index] for index in sorted(trees)]


def batches_by_length(lengths: list[int], batch_words: int) -> Iterator[list[int]]:
    """Yield the indexes of as many sentences as fit in `batch_words` with padding, or of one."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > batch_words:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def as_conllu(tree: Tree, sentence_id: str) -> str:
    rows = ("\t".join([str(n), *map(_field, word), "_", "_"]) for n, word in enumerate(tree, 1))
    return "\n".join([f"# sent_id = {sentence_id}", *rows, "", ""])


def _field(value: str | int | None) -> str:
    """Return a cell that is not empty, and has no tab or line end to break its row."""
    return "_" if value is None else " ".join(str(value).split()) or "_"
