"""What a loaded parser offers, and the trees that it gives."""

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
        """Changes with the weights, so that two models never share a folder."""

    def tokenize(self, paragraphs: list[str]) -> list[Tokens]: ...

    def parse(self, sentences: list[Tokens]) -> list[Tree]:
        """One tree for each sentence, over exactly its tokens."""


def as_conllu(tree: Tree, sentence_id: str) -> str:
    rows = ("\t".join([str(n), *map(_field, word), "_", "_"]) for n, word in enumerate(tree, 1))
    return "\n".join([f"# sent_id = {sentence_id}", *rows, "", ""])


def _field(value: str | int | None) -> str:
    """Never empty, and free of the tabs and line ends that would break the row."""
    return "_" if value is None else " ".join(str(value).split()) or "_"
