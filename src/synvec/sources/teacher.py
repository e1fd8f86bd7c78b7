"""A pretrained encoder, from the Hugging Face Hub or a folder. Its own code is never run."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from synvec.disk.files import as_path
from synvec.disk.store import digest_files
from synvec.errors import SynvecError
from synvec.sources.precision import precision_on, reduced
from synvec.sources.snippets import token_batches
from synvec.vectors.provenance import Provenance
from synvec.vocabulary import UNKNOWN

_SAMPLE = "In 1905 the old harbour froze, and fishermen hauled their unsold herring over the ice."
# These overrule a teacher's own files, which could otherwise name a kernel to download and run, or
# have their weights unpickled.
_WEIGHT_OPTIONS = {
    "attn_implementation": None,
    "use_kernels": False,
    "weights_only": True,
    "dtype": torch.float32,
}


@dataclass
class Teacher:
    """Loads its files when they are first needed, and keeps them for further calls."""

    name: str  # on the Hub, or the folder's absolute path
    revision: str  # the Hub's commit, or a digest of the folder's files
    width: int | None  # of its tokens' states; a text's vector may have another
    licence: str | None

    @property
    def provenance(self) -> Provenance:
        return Provenance({self.name: {"revision": self.revision, "licence": self.licence}})

    @property
    def settings(self) -> dict[str, Any]:
        """Return the values of `model.teacher` and `model.revision`, for a run's record."""
        return {"teacher": self.name, "revision": self.revision}

    @cached_property
    def tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        with _blaming_teacher(self.name):
            tokenizer = AutoTokenizer.from_pretrained(self.name, **self._options)
            if len(tokenizer) <= len(tokenizer.all_special_ids):
                raise ValueError("its tokenizer's files are missing")
        return tokenizer

    def whole_words(self, tokens: int | None = None) -> list[str]:
        """Return the tokens that make a word alone, spelt as in a text, in the teacher's order.

        That order mostly follows frequency. `tokens` keeps to so many of the first.
        """
        tokenizer = self.tokenizer
        ids = sorted(set(range(len(tokenizer))[:tokens]) - tokenizer.added_tokens_decoder.keys())
        words = [tokenizer.decode([id]).strip() for id in ids]
        # Each kind of tokenizer marks a word's start in its own way, so try each in running text.
        start, *found = self._token_ids(["the", *(f"the {word}" for word in words)])
        return [
            w for w, id, own in zip(words, ids, found, strict=True) if w and own == [*start, id]
        ]

    def can_spell(self, words: Sequence[str]) -> np.ndarray:
        """Say for each word whether its tokens keep all of its characters.

        A tokenizer replaces what it does not know by one token, or drops it, so that different
        words look alike. If that happens to most of the words, the teacher is refused.
        """
        spellings = self.tokenizer.decode(self._token_ids(words), skip_special_tokens=True)
        is_spelt = np.array(list(map(_letters, spellings))) >= list(map(_letters, words))
        if is_spelt.mean() < 0.5:
            raise SynvecError(
                f"The teacher {self.name} cannot spell most of the corpus's words, such as "
                f"{words[int(is_spelt.argmin())]!r}. Choose one that knows the language, such as "
                "model.teacher=sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2."
            )
        return is_spelt

    def encode_texts(self, texts: Sequence[str], device: str, threads: int) -> np.ndarray:
        """Return each text's vector, with the teacher's own prompt, pooling and dense layers.

        A plain encoder gives the mean of its tokens' last states. A long text is cut off.
        Texts are never read in int8, where a vector would depend on the others in its batch.
        """
        torch.set_num_threads(threads)
        with _blaming_teacher(self.name):
            if precision_on(device) == "bfloat16":
                self._text_encoder.bfloat16()
            return self._text_encoder.encode(
                list(texts), device=device, show_progress_bar=sys.stderr.isatty()
            )

    def encode(
        self, words: list[str], snippets: list[np.ndarray], device: str, threads: int
    ) -> np.ndarray:
        """Return for each word the mean of its tokens' last states, over its snippets."""
        torch.set_num_threads(threads)
        sample = torch.tensor([self.tokenizer.encode(_SAMPLE)])
        pause = 0.2 if sys.stderr.isatty() else 30
        bar = tqdm(desc="Encoding", total=len(snippets), unit=" snippets", mininterval=pause)
        with torch.inference_mode(), bar, _blaming_teacher(self.name):
            encoder = reduced(self._load_encoder(), precision_on(device), sample)
            sums = torch.zeros(len(words), encoder(sample)[0].shape[-1])
            counts = torch.zeros(len(words), 1)
            encoder.to(device)
            for batch in token_batches(self.tokenizer, words, snippets):
                ids, owners = torch.from_numpy(batch)
                is_word = owners != UNKNOWN
                states = encoder(ids.to(device))[0].cpu().float()[is_word]
                sums.index_add_(0, owners[is_word], states)
                counts.index_add_(0, owners[is_word], torch.ones(len(states), 1))
                bar.update(len(ids))
            return sums.div_(counts.clamp(min=1)).numpy()

    @property
    def _options(self) -> dict[str, Any]:
        return {"revision": self.revision, "trust_remote_code": False}  # a folder ignores the first

    def _token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        return self.tokenizer(list(texts), add_special_tokens=False).input_ids

    def _load_encoder(self) -> Any:
        """Return the network from tokens to their states. Refuse one that lacks any weights."""
        import transformers

        transformers.logging.set_verbosity_error()  # it would list the weights of unused heads
        transformers.logging.disable_progress_bar()
        # Given only .bin weights, transformers would ask a server to convert them.
        os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
        config = transformers.AutoConfig.from_pretrained(self.name, **self._options)
        loader: Any = transformers.AutoModel
        if type(config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING:  # as T5 without a decoder
            loader = transformers.AutoModelForTextEncoding
        model, report = loader.from_pretrained(
            self.name, output_loading_info=True, **self._options, **_WEIGHT_OPTIONS
        )
        missing = [key for key in report["missing_keys"] if "pooler" not in key]
        if missing:  # transformers has made them up at random
            raise ValueError(f"its weights do not match its class, and lack {min(missing)}")
        return model.get_encoder() if model.config.is_encoder_decoder else model

    @cached_property
    def _text_encoder(self) -> Any:
        from sentence_transformers import SentenceTransformer

        self._load_encoder()  # for its check, which sentence-transformers does not make
        model = SentenceTransformer(
            self.name, device="cpu", model_kwargs=dict(_WEIGHT_OPTIONS), **self._options
        )
        if model.tokenizer.pad_token is None:  # as for GPT-2
            model.tokenizer.pad_token = model.tokenizer.eos_token
        return model


def find_teacher(name: str, revision: str | None) -> Teacher:
    """Find a teacher's revision, width and licence, without loading its weights."""
    if find_spec("sentence_transformers") is None:
        raise SynvecError(
            "A teacher needs more libraries. In synvec's folder, run: pip install '.[distill]'"
        )
    folder = as_path(name)
    if not folder.is_dir():
        return replace(_on_hub(name, revision))  # a copy, so that the cache holds no weights
    files = [*folder.glob("*"), *folder.glob("[0-9]*/*")]  # pooling is in a folder like 1_Pooling
    files = sorted(filter(Path.is_file, files))
    found = digest_files(files)
    if revision not in (None, found):
        raise SynvecError(f"The teacher in {name} has changed. Leave out model.revision to use it.")
    return _described(str(folder.absolute()), found, folder)


def teacher_device(accelerator: str, devices: Any) -> str:
    """Return the device for a job's teacher: the CPU, or the first of the job's GPUs."""
    gpu = devices[0] if isinstance(devices, list) else 0
    return f"cuda:{gpu}" if accelerator == "gpu" else "cpu"


def with_spaces(words: list[str]) -> list[str]:
    """Write each phrase with spaces, as a teacher knows it."""
    return [word.replace("_", " ").strip() or word for word in words]


@cache
def _on_hub(name: str, revision: str | None) -> Teacher:
    from huggingface_hub import hf_hub_download

    with _blaming_teacher(name):
        snapshot = Path(hf_hub_download(name, "config.json", revision=revision)).parent
    with suppress(Exception):  # a teacher need not have a card
        hf_hub_download(name, "README.md", revision=snapshot.name)
    return _described(name, snapshot.name, snapshot)


def _described(name: str, revision: str, folder: Path) -> Teacher:
    from huggingface_hub import metadata_load

    with _blaming_teacher(name):
        config = json.loads((folder / "config.json").read_bytes())
        card = folder / "README.md"
        metadata = metadata_load(card) if card.exists() else None
        licence = (metadata or {}).get("license")
        widths = [config.get(key) for key in ("hidden_size", "d_model", "dim", "n_embd")]
    return Teacher(name, revision, next(filter(None, widths), None), licence and str(licence))


def _letters(word: str) -> int:
    """Count the characters that show, which leaves out spaces and joiners."""
    return sum(map(str.isprintable, word)) - word.count(" ")


@contextmanager
def _blaming_teacher(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = " ".join(str(error).split())[:400]
        raise SynvecError(
            f"The teacher {name} cannot be used ({cause}). Set model.teacher to a text encoder "
            "that needs no code of its own: a name on the Hugging Face Hub, or a folder."
        ) from None
