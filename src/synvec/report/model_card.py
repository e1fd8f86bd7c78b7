"""A model card from a run's record. It is meant to be published, so it shows no folder's path."""

import re
import shlex
from pathlib import Path

import yaml

from synvec.report.comparison import Cell, Table
from synvec.report.rows import TEACHER_NOTE
from synvec.report.text_formats import markdown_table, plain_markdown
from synvec.runs.directory import run_at
from synvec.runs.finding import FoundRun, find_runs, titled_tests
from synvec.runs.printing import printable
from synvec.runs.replay import overrides_for
from synvec.vectors.word_vectors import WordVectors, digest_vectors

# The folders in an absolute path.
_FOLDERS = re.compile(r"""(?<=["'])/[^"']*/|(?<![\w.~-])/[^\s"',\]]*/""")
_USE = """```python
from sentence_transformers import SentenceTransformer  # or model2vec's StaticModel

vectors = SentenceTransformer("PATH_OR_NAME").encode(["A text.", "word"])
```"""


def model_card(source: Path, vectors: WordVectors) -> str:
    """Write the card of vectors that were read from `source`, a run or a file."""
    tags = ["sentence-transformers", "model2vec", "static-embeddings", "synvec"]
    header = {"library_name": "sentence-transformers", "tags": tags}
    source = source.resolve()
    parts = [
        f"---\n{yaml.safe_dump(header)}---",
        f"# {plain_markdown(source.name)}",
        f"Static vectors of {len(vectors):,} words in {vectors.dim} dimensions. "
        "A text's vector is the mean of its words' vectors.",
        _USE,
    ]
    for name, teacher in vectors.provenance.teachers.items():
        about = (
            f"The teacher is {_FOLDERS.sub('', name)}, revision {teacher['revision']}. "
            f"Its licence is {teacher['licence'] or 'not stated'}. {TEACHER_NOTE}"
        )
        parts.append(plain_markdown(about))
    if found := _found_run(source):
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
    if corpus := record.labels.get("corpus"):
        parts.append(
            f"The corpus is {plain_markdown(corpus)}, with {found.size['tokens']:,} tokens."
        )
    if overrides := [_FOLDERS.sub("", override) for override in overrides_for(record)]:
        parts.append(f"    {printable(shlex.join(['synvec', record.command, *overrides]))}")
    return parts


def _scores(found: FoundRun) -> list[str]:
    lines = []
    for test, title in titled_tests([found]).items():
        result = {"composed": 0} | found.results[test]
        if result["score"] is not None:
            figures = ("{metric}", "{score:.3f}", "{covered:,} of {total:,}", "{composed:,}")
            lines.append([Cell(title), *(Cell(text.format(**result)) for text in figures)])
    header = list(map(Cell, ["task", "metric", "score", "items covered", "of them with n-grams"]))
    note = (
        "These are the scores of the run. Where items needed n-grams for their unknown words, "
        "this folder would score otherwise, since it holds whole words only."
    )
    return ["## Scores", markdown_table(Table("Scores", "", header, lines)), note] if lines else []
