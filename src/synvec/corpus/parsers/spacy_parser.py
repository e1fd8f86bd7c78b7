"""Trees from spaCy, which is many times faster than stanza on a CPU."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from synvec.corpus.parsers.base import TreeParser
from synvec.corpus.parsers.pipeline import Tokens, Tree, Word
from synvec.disk.files import as_path
from synvec.disk.store import digest_files
from synvec.errors import SynvecError


@dataclass(frozen=True, kw_only=True)
class SpacyParser(TreeParser):
    model: str

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.model, str) or not self.model:
            raise SynvecError(f"parser.model must be a name or a folder; got {self.model!r}.")

    def model_settings(self) -> dict[str, Any]:
        is_name = self.model.isidentifier()
        return {"model": self.model if is_name else str(as_path(self.model).resolve())}

    def load(self) -> "SpacyPipeline":
        try:
            import spacy
        except ImportError as error:
            raise SynvecError(
                "parser=spacy needs spaCy and a model. Run `pip install 'spacy>=3.8'` and "
                "`python -m spacy download en_core_web_sm`."
            ) from error
        self._choose_device(spacy)
        try:
            nlp = spacy.load(self._name_or_folder(), exclude=["ner"])
        except Exception as error:  # spaCy has no one type for a missing or damaged model
            raise SynvecError(
                f"spaCy cannot load parser.model={self.model} ({str(error).strip()}). Install a "
                "model, as with `python -m spacy download en_core_web_sm`, or give its folder."
            ) from error
        if not any("token.head" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
            raise SynvecError(
                f"parser.model={self.model} has no dependency parser. Choose another."
            )
        return SpacyPipeline(nlp)

    def _name_or_folder(self) -> str | Path:
        """Return what spaCy is to load. An unpacked model package keeps that one folder down."""
        folder = as_path(self.model)
        configs = [*folder.glob("config.cfg"), *sorted(folder.glob("*/config.cfg"))]
        return configs[0].parent if configs else self.model

    def _choose_device(self, spacy: Any) -> None:
        kind, _, number = self.device.partition(":")
        if kind == "cpu":
            from thinc.api import get_current_ops

            spacy.require_cpu()
            # On processors that it does not know, spaCy's BLAS has a quarter of NumPy's speed.
            get_current_ops().use_blis = False  # type: ignore[attr-defined]
        elif not spacy.prefer_gpu(int(number or 0)) and kind == "cuda":
            raise SynvecError("spaCy finds no GPU. Install CuPy, or set parser.device=cpu.")


@dataclass(frozen=True)
class SpacyPipeline:
    """A loaded spaCy model. It works in a `memory_zone`, or it would remember every word."""

    nlp: Any

    @property
    def model_digest(self) -> str:
        return digest_files(sorted(self.nlp.path.glob("*/model")))  # each component's weights

    def tokenize(self, paragraphs: list[str]) -> list[Tokens]:
        from spacy.pipeline import Sentencizer

        documents = Sentencizer().pipe(map(self.nlp.tokenizer, paragraphs))
        spans = (span for document in documents for span in document.sents)
        sentences = ([token.text for token in span if not token.is_space] for span in spans)
        with self.nlp.memory_zone():
            return [sentence for sentence in sentences if sentence]

    def parse(self, sentences: list[Tokens]) -> list[Tree]:
        from spacy.tokens import Doc

        documents = (
            # With the bounds fixed, the parser cannot split the sentence in two.
            Doc(self.nlp.vocab, words, sent_starts=[place == 0 for place in range(len(words))])
            for words in sentences
        )
        with self.nlp.memory_zone():
            return [_tree(doc) for doc in self.nlp.pipe(documents, batch_size=len(sentences))]


def _tree(document: Any) -> Tree:
    root = next(token.i for token in document if token.head.i == token.i)
    return [
        Word(token.text, token.lemma_, token.pos_, token.tag_, str(token.morph), *_arc(token, root))
        for token in document
    ]


def _arc(token: Any, root: int) -> tuple[int, str]:
    """Return a word's head and relation. CoNLL-U allows one root, so loose words hang from it."""
    if token.head.i != token.i:
        return token.head.i + 1, token.dep_
    return (0, "root") if token.i == root else (root + 1, "dep")
