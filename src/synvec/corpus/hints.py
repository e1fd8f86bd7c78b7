"""Any file can be read as text, so a wrong choice of reader would otherwise pass unseen."""

import re

_SAMPLE_CHARACTERS = 20_000
_ENOUGH_LINES = 20
_OTHER_FORMATS = {
    "CoNLL-U (try corpus=conllu)": re.compile(r"^1(\t[^\t\n]+){9}$", re.MULTILINE),
    "a Wikipedia dump (try corpus=wikipedia)": re.compile(r"\A(<\?xml.*\s*)?<mediawiki"),
    "JSON Lines (try corpus=jsonl)": re.compile(r'\A\{\s*"[^\n]*\}[ \t]*\n'),
}
_OTHER_TOKENIZERS = {  # what most lines of such a file are like
    "tokenised text (try corpus.tokenizer=whitespace)": re.compile(r".* [.!?]"),
    "wrapped paragraphs (try corpus.tokenizer=wrapped)": re.compile(r"(?=.*[A-Z,.]).{55,80}[\w,]"),
}


def hint_for(start: str, tokenizer: str) -> str | None:
    """Advice from the start of a text file, if it seems to be read the wrong way."""
    sample = start[:_SAMPLE_CHARACTERS]
    likenesses = [kind for kind, pattern in _OTHER_FORMATS.items() if pattern.search(sample)]
    lines = [line for line in map(str.strip, sample.split("\n")) if line]
    if tokenizer == "prose" and len(lines) >= _ENOUGH_LINES:
        likenesses += [kind for kind, line in _OTHER_TOKENIZERS.items() if _most(line, lines)]
    return f"Files that look like {likenesses[0]}" if likenesses else None


def _most(pattern: re.Pattern[str], lines: list[str]) -> bool:
    return 2 * sum(pattern.fullmatch(line) is not None for line in lines) > len(lines)
