"""Saving sentences from Python in a file that is named after its content."""

import hashlib
import json
import logging
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import chain, islice
from pathlib import Path
from typing import Any

import regex
from filelock import FileLock

from synvec.corpus.tokenize.words import UNSPACED
from synvec.disk.cells import join_saved_list, scalars
from synvec.disk.files import flush, scratch
from synvec.errors import SynvecError

log = logging.getLogger(__name__)

_SAMPLE_SIZE = 1000
_SEVERAL_WORDS = regex.compile(rf"\S\s+\S|[{UNSPACED}]{{5}}")
_WHOLE_SENTENCE = regex.compile(rf"\S\s+\S+\s+\S|[{UNSPACED}]{{20}}")
_EXPECTED = "sentences must be an iterable of strings, of lists of tokens or of records"

Record = dict[str, Any]  # a string or a list of tokens under `text`, and any metadata


def spool(sentences: Any, folder: Path, field: str = "text") -> tuple[str, Path]:
    """Read the iterable once, into `folder`. Return the kind of corpus, and its file.

    Records, and the rows of a pandas table, have their text under `field`.
    """
    if hasattr(type(sentences), "itertuples"):
        sentences = sentences.to_dict("records")
    _check_container(sentences)
    records = _checked_records(sentences, field)
    sample = list(islice(records, _SAMPLE_SIZE))
    _check_sample([record["text"] for record in sample])
    path = _save(chain(sample, records), folder.absolute())
    return "jsonl" if isinstance(sample[0]["text"], str) else "tokens", path


def _check_container(sentences: object) -> None:
    """Refuse what is not iterable, or would give letters or the names of columns."""
    if isinstance(sentences, str | bytes | Path):
        remedy = "For a file, set corpus=text corpus.path=FILE; put a single text in a list."
    elif isinstance(sentences, Mapping) or hasattr(type(sentences), "columns"):
        remedy = 'Give one column or split of it, such as data["text"].'
    elif isinstance(sentences, Set):
        remedy = "A set has no fixed order, so sort it."
    elif not isinstance(sentences, Iterable) and not hasattr(sentences, "__getitem__"):
        remedy = "Give a list, a generator or a column."
    else:
        return
    raise SynvecError(f"{_EXPECTED}; got the type {type(sentences).__name__}. {remedy}")


def _checked_records(sentences: Iterable[Any], field: str) -> Iterator[Record]:
    """Yield records that all hold strings or all hold lists of tokens. Skip missing values."""
    n_missing = 0
    kinds = set()
    for number, item in enumerate(sentences):
        metadata = {}
        if isinstance(item, Mapping):
            if field not in item:
                raise SynvecError(
                    f"Record {number} has no {field!r}; its keys are {list(item)!r:.200}. Set "
                    "corpus.field to the one that holds the text."
                )
            # A missing value stays as null, or tokens without any would join the last document.
            metadata = dict.fromkeys(map(str, item)) | dict(scalars(item))
            metadata.pop(field, None)
            item = item[field]
        if isinstance(item, str):
            item = join_saved_list(item)
        elif isinstance(item, Iterable) and not isinstance(item, bytes | Set):
            item = list(item)
        elif str(item) in ("None", "nan", "<NA>"):
            n_missing += 1
            continue
        kinds.add(isinstance(item, list))
        strings = item if isinstance(item, list) else [item]
        if len(kinds) > 1 or not all(isinstance(string, str) for string in strings):
            raise SynvecError(
                f"{_EXPECTED}, all of one kind and with strings as tokens; item {number} is "
                f"{item!r:.80}. Of a table, give only the column that holds the text."
            )
        yield metadata | {"text": item}
    if n_missing:
        log.warning("Missing values among the sentences, skipped: %d.", n_missing)


def _check_sample(sample: list[Any]) -> None:
    """Refuse strings that are only words, and tokens that are whole sentences."""
    if not sample:
        raise SynvecError("sentences is empty. If it is a generator, it may have been used up.")
    if isinstance(sample[0], str):
        words = [text for text in sample if text.strip() and not _SEVERAL_WORDS.search(text)]
        if len(words) >= max(10, 0.9 * len(sample)):
            raise SynvecError(
                f"{_EXPECTED}, and these are single words, such as {words[0]!r:.40}. Give each "
                "sentence as a list, or as one string."
            )
        return
    rows = [tokens for tokens in sample if any(map(_WHOLE_SENTENCE.search, tokens))]
    if 2 * len(rows) > len(sample):
        raise SynvecError(
            f"{_EXPECTED}, and these lists hold whole sentences, as a table's rows do: "
            f"{rows[0]!r:.80}. Give only the texts, as in (row[0] for row in rows). If these are "
            "your tokens, save each list as a line of JSON, for corpus=tokens."
        )


def _save(records: Iterable[Record], folder: Path) -> Path:
    content = hashlib.sha256()
    with scratch(folder / "sentences") as draft:
        with draft.open("wb") as stream:
            for record in records:
                is_bare = isinstance(record["text"], list) and len(record) == 1
                text = json.dumps(record["text"] if is_bare else record, ensure_ascii=False) + "\n"
                line = text.encode(errors="backslashreplace")
                content.update(line)
                stream.write(line)
        flush(draft)
        path = folder / f"sentences-{content.hexdigest()[:16]}" / "sentences.jsonl"
        with FileLock(folder / f".{path.parent.name}.lock"):
            if not path.exists():  # or else another job may be reading it
                path.parent.mkdir(exist_ok=True)
                draft.replace(path)
    return path
