"""Sentences as JSON arrays of tokens, one a line. The tokens are kept exactly, spaces and all.

A file is a document. So is a line that is an object, with its array under `text` beside metadata.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from synvec.corpus.documents import FILE_NUMBER, Metadata
from synvec.corpus.encode.spans import SentenceSpans
from synvec.corpus.flaws import MAX_SENTENCE_TOKENS, MAX_TOKEN_CHARACTERS, OVERLONG_TOKEN, Flaws
from synvec.corpus.readers.base import ENCODING_KEY
from synvec.corpus.readers.records import LONE_SURROGATE
from synvec.corpus.readers.running_text import RunningText
from synvec.corpus.tokenize.passages import DIVIDED
from synvec.disk.cells import scalars
from synvec.disk.text import read_line_groups


class TokenLists(RunningText):
    suffixes = (".jsonl", ".ndjson", ".json")
    comes_tokenized = True

    def reader_settings(self) -> dict[str, Any]:
        return {"format": "tokens", "encoding": self.encoding}

    def texts(self, flaws: Flaws, threads: int) -> Iterator[str]:
        sentences = chain.from_iterable(batch.sentences() for batch in self.batches(flaws, threads))
        return (" ".join(tokens) + "\n\n" for tokens in sentences)

    def batches(self, flaws: Flaws, threads: int) -> Iterator[SentenceSpans]:
        for number, path in enumerate(self.files()):
            file = {FILE_NUMBER: str(number)}
            documents = [(0, file)]
            n_lines = 0
            for lines in read_line_groups(path, self.encoding, ENCODING_KEY):
                sentences: list[list[str]] = []
                for line in lines:
                    n_lines += 1
                    place = f"{path}, line {n_lines}"
                    try:
                        tokens, metadata = _tokens_and_metadata(line)
                    except (ValueError, TypeError, KeyError, RecursionError):
                        flaws.malformed("line", place, "the line is not a JSON array of strings")
                        continue
                    if metadata is not None:
                        documents.append((len(sentences), metadata | file))
                    sentences += _sentences(tokens, place, flaws)
                yield replace(SentenceSpans.of(sentences), documents=documents)
                documents = []


def _sentences(tokens: list[str], place: str, flaws: Flaws) -> list[list[str]]:
    """Return a line's sentences: one, unless the line is empty or must be divided."""
    n_given = len(tokens)
    tokens = [token for token in tokens if len(token) <= MAX_TOKEN_CHARACTERS]
    for _ in range(len(tokens), n_given):
        flaws.malformed("token", place, OVERLONG_TOKEN)
    starts = range(0, len(tokens), MAX_SENTENCE_TOKENS)
    flaws.note(DIVIDED, place, len(starts[1:]))
    return [tokens[start : start + MAX_SENTENCE_TOKENS] for start in starts]


def _tokens_and_metadata(line: str) -> tuple[list[str], Metadata | None]:
    array = json.loads(line.lstrip("\ufeff").strip() or "[]")
    metadata = None
    if isinstance(array, dict):
        metadata = dict(scalars(array))
        array = array["text"]
    if not isinstance(array, list):
        raise TypeError
    tokens = list(filter(None, map(str.strip, array)))
    if "\\u" in line:
        tokens = [LONE_SURROGATE.sub("\ufffd", token) for token in tokens]
    return tokens, metadata
