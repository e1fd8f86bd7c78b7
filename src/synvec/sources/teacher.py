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

_SNIPPETS_AT_ONCE = 20_000
_TOKENS_AT_ONCE = 2048
_MOST_CHARACTERS_A_WORD = 50
_MOST_TOKENS_A_SNIPPET = 256
_NO_WORD = -1


@dataclass(frozen=True)
class Teacher:
    name: str  # on the Hub, or the folder's absolute path
    revision: str  # the Hub's commit, or a digest of the folder's files
    width: int | None
    licence: str | None

    def load(self) -> tuple[Any, Any]:
        """Return the tokenizer and the encoder."""
        import transformers

        transformers.logging.set_verbosity_error()  # it would list the weights of unused heads
        transformers.logging.disable_progress_bar()
        pinned = {} if Path(self.name).is_dir() else {"revision": self.revision}
        options: dict[str, Any] = pinned | {"trust_remote_code": False}
        with _blaming_teacher(self.name):
            tokenizer = transformers.AutoTokenizer.from_pretrained(self.name, **options)
            if len(tokenizer) <= len(tokenizer.all_special_ids):
                raise ValueError("its tokenizer's files are missing")
            model = transformers.AutoModel.from_pretrained(self.name, use_kernels=False, **options)
        encoder = model.get_encoder() if model.config.is_encoder_decoder else model
        return tokenizer, encoder.float().eval()

    def encode(
        self, words: list[str], snippets: list[np.ndarray], device: str, threads: int
    ) -> np.ndarray:
        """Return for each word the mean of its tokens' last states, over its snippets."""
        import torch

        torch.set_num_threads(threads)
        tokenizer, encoder = self.load()
        encoder = encoder.to(device)
        sums = None
        counts = torch.zeros(len(words), 1, device=device)
        pause = 0.2 if sys.stderr.isatty() else 30
        bar = tqdm(desc="Encoding", total=len(snippets), unit=" snippets", mininterval=pause)
        with torch.inference_mode(), bar, _blaming_teacher(self.name):
            for batch in _batches(tokenizer, words, snippets):
                ids, owners = (torch.from_numpy(array).to(device) for array in batch)
                states = encoder(input_ids=ids, attention_mask=torch.ones_like(ids))[0]
                if sums is None:
                    sums = states.new_zeros(len(words), states.shape[-1])
                is_word = owners != _NO_WORD
                owners = owners[is_word]
                states = states[is_word]
                sums.index_add_(0, owners, states)
                counts.index_add_(0, owners, states.new_ones(len(owners), 1))
                bar.update(len(ids))
            if sums is None:
                raise ValueError("its tokenizer finds nothing in the corpus's words")
            return sums.div_(counts.clamp(min=1)).cpu().numpy()


def find_teacher(name: str, revision: str | None) -> Teacher:
    """Find a teacher's revision, width and licence, without loading its weights."""
    if find_spec("transformers") is None:
        raise SynvecError(
            "A teacher needs more libraries. In synvec's folder, run: pip install '.[distill]'"
        )
    folder = Path(name).expanduser()
    if not folder.is_dir():
        return _on_hub(name, revision)
    files = sorted(file for file in folder.iterdir() if file.is_file())
    found = digest_files(files)
    if revision not in (None, found):
        raise SynvecError(f"The teacher in {name} has changed. Leave out model.revision to use it.")
    return _described(str(folder.absolute()), found, folder)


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


def _batches(tokenizer: Any, words: list[str], snippets: list[np.ndarray]) -> Iterator[np.ndarray]:
    """Yield the tokens of equally long snippets, which need no padding, and each token's word."""
    words = [word[:_MOST_CHARACTERS_A_WORD] for word in words]
    widths = np.array([len(word) + 1 for word in words])
    options = {"truncation": True, "max_length": _MOST_TOKENS_A_SNIPPET}
    for first in range(0, len(snippets), _SNIPPETS_AT_ONCE):
        some = snippets[first : first + _SNIPPETS_AT_ONCE]
        by_length = defaultdict(list)
        texts = [" ".join(words[word] for word in snippet) for snippet in some]
        found = tokenizer(texts, return_offsets_mapping=True, **options)
        for snippet, ids, spans in zip(some, found.input_ids, found.offset_mapping, strict=True):
            ends = np.array([end for _, end in spans], int)  # 0 for the teacher's own marks
            owners = snippet[np.searchsorted(widths[snippet].cumsum(), ends, side="right")]
            by_length[len(ids)].append((ids, np.where(ends > 0, owners, _NO_WORD)))
        by_length.pop(0, None)
        for length, rows in by_length.items():
            size = _TOKENS_AT_ONCE // length
            for start in range(0, len(rows), size):
                yield np.array(rows[start : start + size], np.int64).swapaxes(0, 1)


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
