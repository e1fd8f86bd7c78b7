"""A pretrained encoder, from the Hugging Face Hub or a folder. Its own code is never run."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from synvec.disk.store import digest_files
from synvec.errors import SynvecError

_TOKENS_AT_ONCE, _MOST_TOKENS_A_WORD = 2048, 64


@dataclass(frozen=True)
class Teacher:
    name: str  # on the Hub, or the folder's absolute path
    revision: str  # the Hub's commit, or a digest of the folder's files
    width: int | None
    licence: str | None

    def load(self) -> tuple[Any, Any]:
        """The tokenizer, and the encoder."""
        import transformers

        transformers.logging.set_verbosity_error()  # it would list the weights of unused heads
        transformers.logging.disable_progress_bar()
        pinned = {} if Path(self.name).is_dir() else {"revision": self.revision}
        options: dict[str, Any] = pinned | {"trust_remote_code": False}
        with _explained(self.name):
            tokenizer = transformers.AutoTokenizer.from_pretrained(self.name, **options)
            if len(tokenizer) <= len(tokenizer.all_special_ids):
                raise ValueError("its tokenizer's files are missing")
            model = transformers.AutoModel.from_pretrained(self.name, use_kernels=False, **options)
        encoder = model.get_encoder() if model.config.is_encoder_decoder else model
        return tokenizer, encoder.float().eval()

    def encode(self, texts: list[str], device: str, threads: int) -> np.ndarray:
        """For each text, the mean of its tokens' last states."""
        import torch

        torch.set_num_threads(threads)
        tokenizer, encoder = self.load()
        tokens = tokenizer(texts, truncation=True, max_length=_MOST_TOKENS_A_WORD)["input_ids"]
        encoder, rows, means = encoder.to(device), [], []
        pause = 0.2 if sys.stderr.isatty() else 30
        bar = tqdm(desc="Encoding", total=len(texts), unit=" words", mininterval=pause)
        with torch.inference_mode(), bar:
            for batch in _batches(tokens):
                ids = torch.tensor([tokens[row] for row in batch], device=device)
                with _explained(self.name):
                    states = encoder(input_ids=ids, attention_mask=torch.ones_like(ids))[0]
                rows += batch
                means.append(states.mean(dim=1).cpu().numpy())
                bar.update(len(batch))
        outputs = np.zeros((len(texts), means[0].shape[1]), np.float32)
        outputs[rows] = np.vstack(means)
        return outputs


def find_teacher(name: str, revision: str | None) -> Teacher:
    """Without loading its weights, or the library that runs it."""
    if find_spec("transformers") is None:
        raise SynvecError("A teacher needs more libraries: pip install 'synvec[distill]'")
    if not (folder := Path(name).expanduser()).is_dir():
        return _on_hub(name, revision)
    files = sorted(file for file in folder.iterdir() if file.is_file())
    if revision not in (None, found := digest_files(files)):
        raise SynvecError(f"The teacher in {name} has changed. Leave out model.revision to use it.")
    return _described(str(folder.absolute()), found, folder)


@cache
def _on_hub(name: str, revision: str | None) -> Teacher:
    from huggingface_hub import hf_hub_download

    with _explained(name):
        snapshot = Path(hf_hub_download(name, "config.json", revision=revision)).parent
    with suppress(Exception):  # a teacher need not have a card
        hf_hub_download(name, "README.md", revision=snapshot.name)
    return _described(name, snapshot.name, snapshot)


def _described(name: str, revision: str, folder: Path) -> Teacher:
    from huggingface_hub import metadata_load

    with _explained(name):
        config, card = json.loads((folder / "config.json").read_bytes()), folder / "README.md"
        licence = ((metadata_load(card) if card.exists() else None) or {}).get("license")
        widths = [config.get(key) for key in ("hidden_size", "d_model", "dim", "n_embd")]
    return Teacher(name, revision, next(filter(None, widths), None), licence and str(licence))


def _batches(tokens: list[list[int]]) -> Iterator[list[int]]:
    """Of texts with equally many tokens, which need no padding. One with none is left out."""
    by_length = defaultdict(list)
    for row, ids in enumerate(tokens):
        by_length[len(ids)].append(row)
    by_length.pop(0, None)
    for length, rows in by_length.items():
        size = _TOKENS_AT_ONCE // length
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = " ".join(str(error).split())[:400]
        raise SynvecError(
            f"The teacher {name} cannot be used ({cause}). Set model.teacher to a text encoder "
            "that needs no code of its own: a name on the Hugging Face Hub, or a folder."
        ) from None
