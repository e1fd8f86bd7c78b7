"""Universal Dependencies trees from stanza."""

import logging
import pickle
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from synvec.corpus.parsers.base import TreeParser
from synvec.corpus.parsers.pipeline import Tokens, Tree, Word
from synvec.disk.files import as_path
from synvec.disk.store import digest_files
from synvec.errors import SynvecError, check_flag

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 5


@dataclass(frozen=True, kw_only=True)
class StanzaParser(TreeParser):
    language: str
    package: str
    model_dir: str | None
    download: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        check_flag("parser.download", self.download)
        for key in ("language", "package"):
            value = getattr(self, key)
            if not isinstance(value, str) or not value:
                raise SynvecError(f"parser.{key} must be a name that stanza knows; got {value!r}.")

    def model_settings(self) -> dict[str, Any]:
        return {"language": self.language, "package": self.package, "model_dir": self._chosen_dir}

    def load(self) -> "StanzaPipeline":
        self._check_device()
        try:
            return StanzaPipeline(self._open_or_download())
        except SynvecError:
            raise
        except Exception as error:  # stanza and torch have no one type for a bad model
            raise SynvecError(
                f"stanza cannot load a parser for parser.language={self.language} and "
                f"parser.package={self.package} from {self._dir} ({error!r}). Check "
                "those settings; if the files are damaged, delete them."
            ) from error

    @property
    def _chosen_dir(self) -> str | None:
        return str(as_path(self.model_dir).resolve()) if self.model_dir else None

    @property
    def _dir(self) -> str:
        from stanza.resources.common import DEFAULT_MODEL_DIR

        return self._chosen_dir or DEFAULT_MODEL_DIR

    def _open_or_download(self) -> Any:
        from stanza.pipeline.core import UnsupportedProcessorError

        try:
            return self._open(download_method=None, logging_level="ERROR")
        except UnsupportedProcessorError:
            raise  # the language has no such model, so a download would not help
        except (FileNotFoundError, pickle.UnpicklingError):  # stanza saves error pages as models
            return self._download()

    def _download(self) -> Any:
        from stanza.resources.common import DEFAULT_RESOURCES_URL as url

        if not self.download:
            raise self._no_models("parser.download is false")
        try:
            _check_reachable(url)
            log.info("Downloading stanza's models for %r to %s", self.language, self._dir)
            return self._open(download_method="reuse_resources", resources_url=url)
        except OSError as error:
            raise self._no_models(f"the download failed ({error})") from error

    def _open(self, **options: Any) -> Any:
        import stanza

        return stanza.Pipeline(
            self.language,
            dir=self._dir,
            package=self.package,
            processors="tokenize,pos,lemma,depparse",
            tokenize_pretokenized=not self.tokenize,
            device=None if self.device == "auto" else self.device,
            **options,
        )

    def _check_device(self) -> None:
        import torch

        kind, _, number = self.device.partition(":")
        if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
            raise SynvecError(f"torch finds no GPU {self.device}. Set parser.device=cpu.")

    def _no_models(self, reason: str) -> SynvecError:
        return SynvecError(
            f"The text has to be parsed, but stanza's models for {self.language!r} are missing or "
            f"damaged in {self._dir}, and {reason}. Do one of these:\n"
            f"  - on a machine with a network, run stanza.download({self.language!r}, "
            "model_dir=DIR) in Python, copy DIR here and set parser.model_dir=DIR;\n"
            "  - set parser=spacy, if spaCy and one of its models are installed;\n"
            "  - give text that is parsed already, with corpus=conllu."
        )


@dataclass(frozen=True)
class StanzaPipeline:
    stanza: Any

    @property
    def model_digest(self) -> str:
        config = self.stanza.config
        paths = (config.get(f"{step}_model_path") for step in ("pos", "lemma", "depparse"))
        return digest_files(Path(path) for path in paths if path)

    def tokenize(self, paragraphs: list[str]) -> list[Tokens]:
        # stanza adds the step that splits multiword tokens where the language has one.
        document = self.stanza("\n\n".join(paragraphs), processors="tokenize")
        return [[word.text for word in sentence.words] for sentence in document.sentences]

    def parse(self, sentences: list[Tokens]) -> list[Tree]:
        from stanza import Document

        words = [[{"id": n, "text": form} for n, form in enumerate(s, 1)] for s in sentences]
        document = self.stanza(Document(words), processors="pos,lemma,depparse")
        return [
            [Word(w.text, w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel) for w in s.words]
            for s in document.sentences
        ]


def _check_reachable(url: str) -> None:
    """Fail soon without a network. stanza would wait for minutes behind a silent firewall."""
    try:
        urllib.request.urlopen(url, timeout=_PATIENCE_SECONDS).close()
    except urllib.error.HTTPError as answer:
        answer.close()  # any answer will do
