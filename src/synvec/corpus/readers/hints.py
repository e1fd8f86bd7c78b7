"""Warnings from the start of a corpus, where it seems to be read the wrong way."""

import csv
import re

import regex

from synvec.corpus.tokenize.any_script import UNSPACED

_SAMPLE_CHARACTERS = 20_000
_ENOUGH_LINES = 20
_OTHER_FORMATS = {
    "CoNLL-U (try corpus=conllu)": re.compile(r"^1(\t[^\t\n]+){9}$", re.MULTILINE),
    "a Wikipedia dump (try corpus=wikipedia)": re.compile(r"\A(<\?xml.*\s*)?<mediawiki"),
    "JSON Lines (try corpus=jsonl)": re.compile(r'\A\{\s*"[^\n]*\}[ \t]*\n'),
    "a PDF document (extract its text first)": re.compile(r"\A%PDF-"),
    "the output of wikiextractor, whose <doc> lines become words (extract with --json for "
    "corpus=jsonl, or give the dump to corpus=wikipedia)": re.compile(r"^<doc id=", re.MULTILINE),
}
_TABLE = "a table, all of whose columns become words (try corpus=table corpus.field=COLUMN)"
_TABLE_SUFFIXES = {".csv", ".tsv"}
_COLUMN_NAME = re.compile(r"(?! )[\w .:/#()-]{0,40}")
_OTHER_TOKENIZERS = {  # what most lines of such a file are like
    "tokenised text (try corpus.tokenizer=whitespace)": re.compile(r".* [.!?]"),
    "wrapped paragraphs (try corpus.tokenizer=wrapped)": re.compile(r"(?=.*[A-Z,.]).{55,80}[\w,]"),
}
_UNSPACED_LETTERS = regex.compile(rf"[{UNSPACED}]+")
_UNSPACED_CLAUSE = regex.compile(rf"[{UNSPACED}]{{16,}}|[\p{{Han}}\p{{Hiragana}}]{{6,}}")
UNSPLIT = (
    "Texts in a script without spaces, whose clauses become words (set corpus.language to such "
    "a code as zh, ja or th, with corpus.tokenizer=prose)"
)


def hint_for_file(start: str, suffixes: list[str], tokenizer: str) -> str | None:
    sample = start[:_SAMPLE_CHARACTERS]
    likenesses = [kind for kind, pattern in _OTHER_FORMATS.items() if pattern.search(sample)]
    lines = [line for line in sample.split("\n") if line.strip()]
    if _TABLE_SUFFIXES & set(map(str.lower, suffixes)) or any(_is_table(lines, d) for d in ",;\t"):
        likenesses.append(_TABLE)
    if tokenizer == "prose" and len(lines) >= _ENOUGH_LINES:
        likenesses += [kind for kind, line in _OTHER_TOKENIZERS.items() if _most(line, lines)]
    return f"Files that look like {likenesses[0]}" if likenesses else None


def seems_unsplit(start: str, is_tokenized: bool) -> bool:
    """Whether much of the text is in a script without spaces, and is not yet cut into words."""
    sample = start[:_SAMPLE_CHARACTERS]
    runs = (_UNSPACED_CLAUSE if is_tokenized else _UNSPACED_LETTERS).findall(sample)
    return 4 * sum(map(len, runs)) > sum(map(str.isalpha, sample))


def _is_table(lines: list[str], delimiter: str) -> bool:
    header, *rows = [*csv.reader(lines, delimiter=delimiter)][:_ENOUGH_LINES] or [[]]
    is_header = len(header) > 1 and all(map(_COLUMN_NAME.fullmatch, header))
    return is_header and len(rows) > 1 and all(len(row) == len(header) for row in rows[:-1])


def _most(pattern: re.Pattern[str], lines: list[str]) -> bool:
    return 2 * sum(pattern.fullmatch(line.strip()) is not None for line in lines) > len(lines)
