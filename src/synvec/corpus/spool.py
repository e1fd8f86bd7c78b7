"""Sentences from Python, written to a file that is named by its content."""

import hashlib
import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import chain, islice
from pathlib import Path
from typing import Any

import regex
from filelock import FileLock

from synvec.corpus.tokenize.any_script import UNSPACED
from synvec.disk.files import scratch
from synvec.errors import SynvecError

log = logging.getLogger(__name__)

_SAMPLE = 1000
_UNSPACED = regex.compile(rf"[{UNSPACED}]{{5}}")
_WANTED = "sentences must be an iterable of strings, or of lists of tokens"


def spool(sentences: Iterable[Any], folder: Path) -> tuple[str, Path]:
    """Read the iterable once, into `folder`. Returns the kind of corpus, and its file."""
    _check_container(sentences)
    items = _items(sentences)
    if (first := next(items, None)) is None:
        raise SynvecError("sentences is empty. If it is a generator, it may have been used up.")
    is_prose = isinstance(first[1], str)
    start = [first, *islice(items, _SAMPLE)]
    if sum(_is_one_word(item) for _, item in start) >= max(10, 0.9 * len(start)):
        raise SynvecError(
            f"{_WANTED}, and these are single words, such as {first[1]!r:.40}. Give each "
            "sentence as a list, or as one string."
        )
    path = _store((_line(*item, is_prose) for item in chain(start, items)), folder.absolute())
    return "jsonl" if is_prose else "tokens", path


def _is_one_word(item: object) -> bool:
    return isinstance(item, str) and len(item.split()) == 1 and not _UNSPACED.search(item)


def _check_container(sentences: object) -> None:
    """Python would iterate over most of these, and give letters or the names of columns."""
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
    raise SynvecError(f"{_WANTED}; got the type {type(sentences).__name__}. {remedy}")


def _items(sentences: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    """Numbered, and without missing values. A record, as of a data set, gives its `text`."""
    n_missing = 0
    for number, item in enumerate(sentences):
        if isinstance(item, Mapping):
            item = _text_of(item)
        if not isinstance(item, Iterable) and str(item) in ("None", "nan", "<NA>"):
            n_missing += 1
        else:
            yield number, item
    if n_missing:
        log.warning("Missing values among the sentences, skipped: %d.", n_missing)


def _text_of(record: Mapping[Any, Any]) -> Any:
    if "text" not in record:
        keys = ", ".join(map(repr, record))[:200]
        raise SynvecError(
            f"{_WANTED}; got records without 'text' (their keys are {keys}). Give one column, "
            "as in (record[KEY] for record in sentences)."
        )
    return record["text"]


def _line(number: int, item: Any, is_prose: bool) -> bytes:
    is_list = isinstance(item, Iterable) and not isinstance(item, str | bytes | Set)
    tokens = list(item) if is_list else None
    if is_prose and isinstance(item, str):
        content: Any = {"text": item}
    elif not is_prose and tokens is not None and all(isinstance(token, str) for token in tokens):
        content = tokens
    else:
        raise SynvecError(
            f"{_WANTED}, all of one kind and with strings as tokens; item {number} is {item!r:.80}."
        )
    return json.dumps(content, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def _store(lines: Iterable[bytes], folder: Path) -> Path:
    """A file that is there already is left alone, since another job may be reading it."""
    content = hashlib.sha256()
    with scratch(folder / "sentences") as draft:
        with draft.open("wb") as stream:
            for line in lines:
                content.update(line)
                stream.write(line)
            stream.flush()
            os.fsync(stream.fileno())
        path = folder / f"sentences-{content.hexdigest()[:16]}" / "sentences.jsonl"
        with FileLock(folder / f".{path.parent.name}.lock"):
            if not path.exists():
                path.parent.mkdir(exist_ok=True)
                draft.replace(path)
    return path
