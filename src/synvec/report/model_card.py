"""A model card. It is meant to be published, so it shows no path and no text from a setting."""

import re
from pathlib import Path

import yaml

from synvec.normalize import language_of
from synvec.report.comparison import Cell, Table
from synvec.report.rows import TEACHER_NOTE
from synvec.report.text_formats import markdown_table, plain_markdown
from synvec.runs.directory import run_at
from synvec.runs.finding import FoundRun, find_runs, titled_tests
from synvec.runs.replay import overrides_for
from synvec.vectors.word_vectors import WordVectors, digest_vectors

# A main choice, or a setting that is a number or a flag. Any other may name a file or quote data.
_PUBLIC = re.compile(
    r"(experiment|model|corpus|parser|context|representation|optimizer)=\w+"
    r"|[+\w.]+=(-?[\d.]+(e[-+]?\d+)?|true|false|null)"
)
_USE = """```python
from sentence_transformers import SentenceTransformer  # or model2vec's StaticModel

vectors = SentenceTransformer("PATH_OR_NAME").encode(["A text.", "word"])
```"""


def model_card(source: Path, vectors: WordVectors) -> str:
    """Write the card of vectors that were read from `source`, a run or a file."""
    found = _found_run(source.resolve())
    teachers = vectors.provenance.without_folders().teachers
    licences = {teacher["licence"] or "unknown" for teacher in teachers.values()} or {"unknown"}
    settings = found.record.settings if found else {}
    header = {
        "library_name": "sentence-transformers",
        "tags": ["sentence-transformers", "model2vec", "static-embeddings", "synvec"],
        "language": language_of(settings.get("corpus.language", vectors.normalization.language)),
        "license": licences.pop() if len(licences) == 1 else "other",
    }
    parts = [
        f"---\n{yaml.safe_dump(header)}---",
        "# Static word vectors",
        f"Static vectors of {len(vectors):,} words in {vectors.dim} dimensions. "
        "A text's vector is the mean of its words' vectors.",
        _USE,
    ]
    for name, teacher in teachers.items():
        about = (
            f"The teacher is {name}, revision {teacher['revision']}. "
            f"Its licence is {teacher['licence'] or 'not stated'}. {TEACHER_NOTE}"
        )
        parts.append(plain_markdown(about))
    if found:
        parts += _origin(found)
        is_unchanged = digest_vectors(vectors) == found.state.vectors_digest
        parts += _scores(found) if is_unchanged else ["They were changed in the export."]
    return "\n\n".join(parts) + "\n"


def _found_run(source: Path) -> FoundRun | None:
    """Return the run at `source`, with the results of later evaluations, which lie beside it."""
    run = run_at(source)
    if run is None:
        return None
    return next((f for f in find_runs([run.path.parent]) if f.run.path == run.path), None)


def _origin(found: FoundRun) -> list[str]:
    record = found.record
    parts = ["## How they were made"]
    if record.has_corpus:
        parts.append(f"The corpus has {found.size['tokens']:,} tokens.")
    if overrides := list(filter(_PUBLIC.fullmatch, overrides_for(record))):
        parts.append("This was the command, without its paths and other settings that are text:")
        parts.append(f"    synvec {record.command} {' '.join(overrides)}")
    return parts


def _scores(found: FoundRun) -> list[str]:
    lines = []
    for test in titled_tests([found]):  # a title may quote the settings that set its test apart
        result = {"composed": 0} | found.results[test]
        if result["score"] is not None:
            is_dev = found.results[test]["protocol"].get("split") == "dev"
            figures = ("{metric}", "{score:.3f}", "{covered:,} of {total:,}", "{composed:,}")
            title = Cell(f"{test.task} (dev)" if is_dev else test.task)
            lines.append([title, *(Cell(text.format(**result)) for text in figures)])
    header = list(map(Cell, ["task", "metric", "score", "items covered", "of them with n-grams"]))
    note = (
        "These are the run's scores, in float32. Where items needed n-grams for their unknown "
        "words, this folder would score otherwise, since it holds whole words only."
    )
    return ["## Scores", markdown_table(Table("Scores", "", header, lines)), note] if lines else []
